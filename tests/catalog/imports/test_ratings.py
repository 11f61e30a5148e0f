import pytest
from django.core.files.base import ContentFile
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.core import bulk, frames
from catalog.imports.models import import_payload
from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.ratings.models import Rating
from catalog.readers.models import Reader
from tests.support.data import (
    USERS,
    account,
    books_file,
    catalog_rows,
    import_files,
    import_paths,
    outcomes,
    ratings_file,
    table,
)

# Two editions of Emma, then Dune.
CATALOG = books_file(
    ("Emma", "Jane Austen"), ("Emma (Dover)", "Jane Austen"), ("Dune", "F Herbert")
)
TITLES = ["Emma", "Emma", "Dune"]
USERS_FILE = table(USERS, (1, "porto, portugal", 17), (2, "NULL", "NULL"), (3, "a\nb", 244))


def votes():
    rows = Rating.objects.votes().values_list("reader__external_id", "book__title", "score")
    return {(int(reader), title): score for reader, title, score in rows}


def visibilities():
    return dict(Reader.objects.values_list("external_id", "visibility"))


rating_rows = st.tuples(st.integers(1, 2), st.integers(0, 2), st.sampled_from([0, 3, 8]))


@settings(max_examples=30)
@given(st.lists(st.lists(rating_rows, min_size=1, max_size=6), min_size=1, max_size=4))
def test_the_vote_is_the_highest_score_in_the_latest_import_that_has_one(site, imports):
    import_files(CATALOG)
    Rating.objects.all().delete()
    expected = {}
    for rows in imports:
        import_files(ratings_file(*rows))
        for key in {(reader, TITLES[book]) for reader, book, _ in rows}:
            best = max(score for reader, book, score in rows if (reader, TITLES[book]) == key)
            expected[key] = best or expected.get(key)
        assert votes() == expected
    before = catalog_rows()
    assert import_files(ratings_file(*rows))[0]["unchanged"] == len(rows)
    assert catalog_rows() == before


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (2, 0, 1)])
def test_files_may_come_in_any_order(site, order):
    files = [CATALOG, USERS_FILE, ratings_file((1, 0, 8), (1, 1, 0), (2, 2, 0), (2, 7, 9))]
    for at in order:
        import_files(files[at])
    assert votes() == {(1, "Emma"): 8, (2, "Dune"): None}
    assert Rating.objects.count() == 4
    assert dict(Reader.objects.values_list("external_id", "age")) == {"1": 17, "2": None, "3": None}


def test_importing_twice_changes_nothing(site):
    files = [ratings_file((1, 0, 8), (1, 1, 3), (1, 0, 2), (5, 9, 0)), USERS_FILE, CATALOG]
    assert list(map(outcomes, import_files(*files))) == [(3, 0, 1, 0), (3, 0, 0, 0), (3, 0, 0, 0)]
    before = catalog_rows()
    assert list(map(outcomes, import_files(*files))) == [(0, 0, 4, 0), (0, 0, 3, 0), (0, 0, 3, 0)]
    assert catalog_rows() == before


def test_imported_readers_are_private_and_apart_from_accounts_and_other_sources(site):
    account("1")
    import_files(CATALOG, ratings_file((1, 0, 8)), public=False)
    import_files(ratings_file((1, 0, 2)), public=False, options=["--source", "loans"])
    imported = Reader.objects.exclude(source=None)
    assert [(each.visibility, each.has_usable_password()) for each in imported] == [
        ("private", False)
    ] * 2
    assert not Reader.objects.get(username="1").ratings.exists()
    assert sorted(Rating.objects.votes().values_list("score", flat=True)) == [2, 8]


def test_a_reader_is_public_only_if_all_of_their_ratings_were_declared_public(site):
    import_files(CATALOG, ratings_file((1, 0, 8), (2, 0, 8), (2, 2, 8)), public=False)
    import_files(ratings_file((1, 0, 8), (2, 0, 8), (3, 0, 8)), public=True)
    assert visibilities() == {"1": "public", "2": "private", "3": "public"}
    import_files(ratings_file((1, 2, 5), (3, 0, 8)), public=False)
    assert visibilities() == {"1": "private", "2": "private", "3": "public"}


def test_an_import_that_is_cut_short_ends_the_same_when_run_again(site, monkeypatch):
    monkeypatch.setattr(frames, "CHUNK_ROWS", 2)
    insert = bulk.insert

    def insert_until_stopped(model, columns, rows):
        if model is Rating and (rows := list(rows)) and len(votes()) == 2:
            raise SystemExit
        insert(model, columns, rows)

    monkeypatch.setattr(bulk, "insert", insert_until_stopped)
    with pytest.raises(SystemExit):
        import_files(
            CATALOG, ratings_file(*[(r, book, 5 + book) for r in range(5) for book in (0, 1)])
        )
    assert len(votes()) == 2
    monkeypatch.undo()
    queue.run(Job.objects.get().id)
    assert votes() == {(reader, "Emma"): 6 for reader in range(5)}
    assert Job.objects.get().status == "done"


def test_the_published_cases(site, shared, api):
    cases = shared / "cases"
    assert outcomes(*import_paths(cases / "books-original-dialect.csv")) == (8, 0, 1, 0)
    books = api.get("/api/v1/books/").json()["results"]
    assert sorted((each["title"], each["year"]) for each in books if each["year"]) == [
        ("Jane Eyre", 2003),
        ("Les Misérables", 1982),
        ("Planet Ladder (Volume 1)", 2002),
        ("Planet Ladder (Volume 4)", 2003),
        ("Selected Poems", 1985),
        ('The "Last" Word; or, Salt & Pepper "Again"', 1999),
    ]
    assert [each["author"] for each in books if not each["year"]] == ["Emily Dickinson"]

    assert outcomes(*import_paths(cases / "ratings-odd-values.csv", "--public-readers")) == (
        6,
        0,
        1,
        3,
    )
    [jane] = api.get("/api/v1/books/?isbn=9780486424491").json()["results"]
    assert (jane["rating_count"], jane["rating_mean"], jane["reader_count"]) == (3, 8, 4)
    assert Rating.objects.get(book=None).score == 9

    assert outcomes(*import_paths(cases / "books-shifted-row.csv")) == (4, 0, 0, 0)
    added = [api.get(f"/api/v1/books/?isbn=B00000000{n}").json()["results"][0] for n in (5, 6, 7)]
    assert [(each["title"], each["author"], each["year"]) for each in added] == [
        ("A Field Guide", "Anonymous", 2000),
        ("NA", "None", 2001),
        ("1984", "George Orwell", 1949),
    ]


def test_an_interrupted_import_ends_before_the_next_begins(site):
    waiting = import_payload([ContentFile(ratings_file((1, 0, 3)).encode(), "old.csv")])
    queue.enqueue("import", waiting)
    import_files(CATALOG, ratings_file((1, 0, 9)))
    assert votes() == {(1, "Emma"): 9} and not Job.objects.unfinished().exists()
