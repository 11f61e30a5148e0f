import pytest
from django.contrib.auth.models import Permission

from catalog.books.models import Author, Book, Contribution, Edition, Merge
from catalog.ratings.models import Rating
from catalog.ratings.writes import rate
from catalog.readers.models import Reader
from catalog.workflows.deleting import delete_authors, delete_books
from catalog.workflows.merging import merge_books, undo_merge
from tests.support.data import book, import_files, table, titles
from tests.support.facts import (
    HEADER,
    MAREE,
    ROWS,
    SPARE,
    TIDE,
    TIDE_AGAIN,
    credits,
    facts,
    import_library,
)
from tests.support.forms import Tab

BOOKS = "/admin/books/book/"


@pytest.fixture
def tide(site):
    import_library()
    return book("The Salt Tide")


def form_of(operator, book):
    return Tab(operator, f"{BOOKS}{book.id}/change/")


def act(operator, action, *books, **more):
    chosen = {"action": action, "_selected_action": [each.id for each in books]}
    return operator.post(BOOKS, chosen | more, follow=True)


def stored():
    return (
        [each | {"revision": 0} for each in Book.objects.order_by("id").values()],
        set(Contribution.objects.values_list("book", "author", "role", "position")),
        set(Edition.objects.values_list("code", "book")),
    )


def test_saving_an_untouched_form_changes_nothing(operator, tide):
    Book.objects.filter(id=tide.id).update(other_titles="Salzflut\nSaltflod")
    before = stored()
    for each in Book.objects.all():
        assert form_of(operator, each).save().status_code == 302
    assert stored() == before


def test_every_fact_is_edited_and_outlasts_an_import(operator, api, tide):
    form_of(operator, tide).save(
        role="editor",
        contributors="Lind, Bo [narrator]\r\n\r\nIvo Marsh [illustrator]",
        isbns=f"{TIDE_AGAIN}\r\n978-0-14-044913-6",
        other_titles=" Brine \r\nSalt",
        language="German",
        pages="",
        audience="adults",
        format="audio",
        call_number="X 1",
        is_available="true",
    )
    assert book("The Salt Tide").revision > tide.revision
    expected = {"isbns": [TIDE_AGAIN, SPARE], "other_titles": ["Brine", "Salt"], "language": "de"}
    expected |= {"pages": None, "audience": "adults", "format": "audio", "call_number": "X 1"}
    people = [("Nora Quill", "editor"), ("Bo Lind", "narrator"), ("Ivo Marsh", "illustrator")]
    for _ in range(2):
        assert facts(api, tide).items() >= (expected | {"is_available": True}).items()
        assert credits(api, tide) == people and Book.objects.count() == 3
        import_library()
    assert titles(api.get("/api/v1/books/?q=lind")) == ["The Salt Tide"]

    form_of(operator, tide).save(is_available="unknown")
    assert facts(api, tide)["is_available"] is False
    act(operator, "follow_imports", tide)
    import_library()
    assert (facts(api, tide)["pages"], facts(api, tide)["language"]) == (1312, "en")


def test_a_book_is_added_with_its_facts(operator, api):
    typed = {"title": "Rooks", "contributors": "Ada Fenn\nBo Lind", "isbns": SPARE}
    assert Tab(operator, f"{BOOKS}add/").save(**typed).status_code == 302
    rooks = facts(api, book("Rooks"))
    assert (rooks["author"], rooks["authors"][1], rooks["isbn"]) == ("Ada Fenn", "Bo Lind", SPARE)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"isbns": "0441172718"}, "not a valid ISBN"),
        ({"isbns": MAREE}, "belongs to “Marée amère”"),
        ({"language": "Gibberish"}, "code of a language"),
        ({"contributors": "???"}, "is not a name"),
        ({"pages": "99999"}, "less than or equal"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_saved(operator, tide, typed, message):
    before = stored()
    assert message in form_of(operator, tide).save(title="Other", **typed).text
    assert stored() == before


def test_ratings_come_and_go_with_an_isbn_that_moves_to_another_book(operator, tide):
    import_library(f"User-ID,ISBN,Book-Rating\n1,{TIDE},8\n2,{SPARE},6")
    voices = book("Harbour Voices")
    form_of(operator, tide).save(isbns=TIDE_AGAIN)
    assert not Rating.objects.votes().exists()
    form_of(operator, voices).save(isbns=f"{TIDE}; {SPARE}")
    for _ in range(2):
        assert sorted(voices.ratings.votes().values_list("score", flat=True)) == [6, 8]
        assert (book("Harbour Voices").pages, book("The Salt Tide").isbn) == (None, TIDE_AGAIN)
        import_library()


def test_a_form_left_open_undoes_no_later_import(operator, api, tide):
    tab = form_of(operator, tide)
    row = (1, f"{TIDE}; {SPARE}", *ROWS[0][2:-1], 3)
    import_files(table(HEADER, row), options=["--source", "town"])
    tab.save(call_number="X 1")
    now = facts(api, tide)
    assert (now["call_number"], now["is_available"], len(now["isbns"])) == ("X 1", True, 3)


def test_a_renamed_contributor_stays_one_person(operator, api, tide):
    marsh = Author.objects.get(name="Ivo Marsh")
    operator.post(f"/admin/books/author/{marsh.id}/change/", {"name": "Ivor March"})
    assert book("The Salt Tide").revision > tide.revision
    form_of(operator, tide).save(contributors="Ivor March [translator]\nAda Fenn")
    assert facts(api, tide)["contributors"][1]["author_id"] == marsh.id


def test_withdrawing_and_bringing_back_outlast_imports(operator, api, tide):
    maree = book("Marée amère")
    act(operator, "withdraw", maree)
    import_library()
    assert (facts(api, maree)["is_withdrawn"], facts(api, maree)["is_available"]) == (True, False)
    for query, expected in {"is_withdrawn__exact=1": maree, "language=en": tide}.items():
        assert list(operator.get(f"{BOOKS}?{query}").context["cl"].result_list) == [expected]
    form_of(operator, maree).save(is_withdrawn=None)
    assert (facts(api, maree)["is_withdrawn"], facts(api, maree)["is_available"]) == (False, True)
    assert not book("Marée amère").is_edited


def test_staff_who_may_only_look_can_open_a_book(reader_client, reader, tide):
    Reader.objects.filter(id=reader.id).update(is_staff=True)
    reader.user_permissions.add(Permission.objects.get(codename="view_book"))
    assert "F QUI" in reader_client.get(f"{BOOKS}{tide.id}/change/").text
    act(reader_client, "withdraw", tide)
    assert not book("The Salt Tide").is_withdrawn


def test_a_merge_keeps_both_books_facts_and_an_undo_parts_them(operator, api, tide):
    before, maree = stored(), book("Marée amère")
    act(operator, "merge", maree, tide, heir=maree.id)
    expected = {"other_titles": ["The Salt Tide", "Salzflut"], "pages": 280, "audience": "teens"}
    for _ in range(2):
        assert facts(api, maree).items() >= (expected | {"is_available": True}).items()
        names = [name for name, _ in credits(api, maree)]
        assert names == ["Nora Quil", "Yves Roux", "Ada Fenn", "Ivo Marsh"]
        import_library()
    undo_merge(Merge.objects.get())
    assert stored() == before


def test_a_withdrawn_book_comes_back_with_one_that_is_merged_into_it(operator, tide):
    act(operator, "withdraw", tide)
    before = stored()
    merge = merge_books(book("Marée amère"), tide, by_staff=True)
    assert (book("The Salt Tide").is_withdrawn, book("The Salt Tide").is_available) == (False, True)
    undo_merge(merge)
    assert stored() == before


def test_an_undo_leaves_the_titles_and_people_added_since(operator, api, tide):
    merge = merge_books(book("Marée amère"), tide, by_staff=True)
    people = "Yves Roux [illustrator]\nBo Lind"
    form_of(operator, tide).save(other_titles="Marée amère\nBrine", contributors=people)
    undo_merge(merge)
    assert facts(api, tide)["other_titles"] == ["Brine"]
    assert facts(api, tide)["authors"] == ["Nora Quill", "Bo Lind"] and len(credits(api, tide)) == 2


def test_a_merge_that_recorded_only_texts_is_undone(api, tide):
    merge = merge_books(book("Marée amère"), tide, by_staff=True)
    names = "description subjects year series volume cover_url isbn title author_id is_edited"
    merge.heir_before = {name: merge.heir_before[name] for name in names.split()}
    merge.heir_after = {name: merge.heir_after[name] for name in names.split()}
    undo_merge(merge)
    assert (book("The Salt Tide").subjects, book("The Salt Tide").pages) == (tide.subjects, 1312)
    assert credits(api, book("Marée amère"))[1] == ("Yves Roux", "illustrator")


def test_a_split_takes_a_records_isbns_copies_and_people(operator, api, tide):
    maree, people = book("Marée amère"), credits(api, tide)
    merge_books(tide, maree, by_staff=True)
    operator.post(f"{BOOKS}split/{Edition.objects.get(code=TIDE_AGAIN).id}/")
    new, old = facts(api, book("The Salt Tide")), facts(api, maree)
    assert (set(new["isbns"]), new["language"]) == ({TIDE, TIDE_AGAIN}, "en")
    assert (new["is_available"], old["is_available"]) == (False, True)
    assert Edition.objects.get(code__endswith="B100").book_id == new["id"]
    assert credits(api, book("The Salt Tide")) == people
    assert "The Salt Tide" not in old["other_titles"] and len(old["contributors"]) == 2


def test_a_deleted_book_keeps_its_credits_for_its_holders(operator, api_as, reader, tide):
    api, fenn = api_as(reader), Author.objects.filter(name="Ada Fenn")
    page = operator.post(f"/admin/books/author/{fenn.get().id}/delete/", {"post": "yes"})
    assert "The Salt Tide" in page.text and fenn.exists()
    people = credits(api, tide)
    rate(reader, tide, 8)
    delete_books(Book.objects.all())
    assert credits(api, tide) == people and facts(api, tide)["is_available"] is None
    delete_authors(fenn)
    assert credits(api, tide) == [people[0], people[2]]
    delete_authors(Author.objects.all())
    assert credits(api, tide) == [people[0]]
