"""How "For you" behaves, both with simple scoring and with a trained ranker."""

import io
from collections import Counter

import numpy as np
import pytest
from django.core.cache import cache
from django.core.management import CommandError, call_command

from catalog.books.models import Book
from catalog.readers.models import Reader
from catalog.workflows.deleting import delete_books
from recommender.engine.personal import training
from recommender.models import Build
from tests.support.data import (
    USERS,
    account,
    book,
    books_file,
    import_files,
    ratings_file,
    rebuild,
    table,
    titles,
)

GENRES = ["Space", "Crime", "Garden"]
WORDS = ["Alpha", "Bravo", "Cedar", "Delta", "Ember", "Fjord"]
FOR_ME = "/api/v1/me/recommendations/"
# Four authors a genre, with six books each. The first author's are a series.
BOOKS = [
    (
        f"{genre} {word}{author}" + f" ({genre} Saga, Book {at + 1})" * (author == 0),
        f"Ann {genre}{author}",
    )
    for genre in GENRES
    for author in range(4)
    for at, word in enumerate(WORDS)
]


@pytest.fixture(params=["simple", "learned"])
def town(request, site, monkeypatch):
    """Sixty readers of each genre. Gardeners are Irish, and the others are not."""
    monkeypatch.setattr(training, "FEWEST_LISTS", 100 if request.param == "learned" else 10**9)
    rng = np.random.default_rng(0)
    ratings = [
        (reader, reader % 3 * 24 + at, rng.choice([0, 8, 9]))
        for reader in range(180)
        for at in rng.choice(24, 7, replace=False)
    ]
    users = [(reader, "cork, ireland" if reader % 3 == 2 else "usa", 30) for reader in range(180)]
    import_files(books_file(*BOOKS), table(USERS, *users), ratings_file(*ratings), rebuild=True)
    learned = Build.objects.published("personal").get().sizes["lists learned from"]
    assert bool(learned) == (request.param == "learned")
    return request.param


@pytest.fixture
def me(town, api_as):
    client = api_as(account("ann"))
    client.rate = lambda title, score: client.put(
        f"/api/v1/me/ratings/{book(title).id}/", {"score": score}
    )
    client.entries = lambda limit=10: client.get(FOR_ME, {"limit": limit}).json()["results"]
    client.titles = lambda limit=10: titles(client.get(FOR_ME, {"limit": limit}))
    return client


def genres(found):
    return Counter(title.split()[0] for title in found)


def test_each_rating_changes_the_next_response_and_is_its_reason(me):
    assert {each["reason"] for each in me.entries()} == {"Popular with readers here"}
    me.rate("Crime Bravo1", 10)
    assert genres(me.titles(8)) == {"Crime": 8}
    for entry in me.entries(8):
        assert entry["reason"].startswith("Because you gave Crime Bravo1 five stars")
        assert entry["because_of"] == book("Crime Bravo1").id
        assert (entry["basis"] == "author") == (entry["book"]["author"] == "Ann Crime1")
    me.rate("Space Bravo1", None)
    reasons = {each["book"]["title"]: each["reason"] for each in me.entries(40)}
    assert reasons["Space Cedar1"] == "Because you read Space Bravo1 · same author"


def test_a_list_is_varied_descends_and_holds_nothing_read_or_deleted(me):
    for word in WORDS[:2]:
        me.rate(f"Crime {word}1", 9)
    delete_books(Book.objects.filter(title="Crime Cedar1"))
    entries = me.entries(30)
    found, authors = ([each["book"][field] for each in entries] for field in ("title", "author"))
    assert len(set(found)) == 30
    assert not {"Crime Alpha1", "Crime Bravo1", "Crime Cedar1"} & set(found)
    assert max(Counter(authors[:10]).values()) <= 3
    assert [each["score"] for each in entries] == sorted(
        (e["score"] for e in entries), reverse=True
    )


def test_a_low_score_pushes_similar_books_down_and_is_never_a_reason(me):
    def place(author):
        return [each["book"]["author"] for each in me.entries(100)].index(author)

    me.rate("Crime Bravo1", 9)
    before = place("Ann Crime2")
    me.rate("Crime Bravo2", 1)
    me.rate("Space Bravo2", 5)
    assert place("Ann Crime2") > max(before, 6)
    assert {each["because_of"] for each in me.entries(100)} <= {book("Crime Bravo1").id, None}


def test_a_series_opens_at_its_start_and_goes_on_in_order(me):
    def volumes():
        found = me.entries(100)
        return sorted(e["book"]["volume"] for e in found if e["book"]["series"] == "Crime Saga")

    me.rate("Crime Bravo1", 9)
    assert volumes() == [1]
    me.rate("Crime Alpha0", 9)
    assert volumes() == [2]
    me.rate("Crime Bravo0", 9)
    assert volumes() == [3]


def test_not_interested_do_not_use_and_new_authors_only(me):
    me.rate("Crime Bravo1", 9)
    before = me.titles()
    dismissed = f"/api/v1/me/dismissed/{book(before[0]).id}/"
    assert [me.put(dismissed).status_code for _ in range(2)] == [204, 204]
    assert before[0] not in me.titles(100)
    assert titles(me.get("/api/v1/me/dismissed/")) == before[:1]
    me.delete(dismissed)
    assert me.titles() == before

    me.rate("Space Bravo1", 10)
    ignored = f"/api/v1/me/ignored/{book('Space Bravo1').id}/"
    me.put(ignored)
    assert me.titles(8) == before[:8] and "Space Bravo1" not in me.titles(100)
    assert me.get("/api/v1/me/ratings/").json()["results"][0]["is_ignored"]
    me.delete(ignored)
    assert "Space" in genres(me.titles())
    assert me.put(f"/api/v1/me/ignored/{book('Space Cedar1').id}/").status_code == 404

    me.patch("/api/v1/me/", {"new_authors_only": True})
    assert not {"Ann Crime1", "Ann Space1"} & {each["book"]["author"] for each in me.entries(100)}


def test_paging_repeats_and_skips_nothing_while_the_reader_rates(me, api_as):
    me.rate("Crime Bravo1", 9)
    whole, paged, address = me.titles(100), [], f"{FOR_ME}?limit=7"
    second = me.get(address).json()["next"]
    while address:
        response = me.get(address)
        paged += titles(response)
        address = response.json()["next"]
        me.rate(paged[-1], 10)
        me.rate(whole[20], 2)
    assert paged == whole[:20] + whole[21:]
    assert api_as(account("bob")).get(second).status_code == 404
    cache.clear()
    assert me.get(second).status_code == 404


def test_hints_count_only_in_large_groups(me, town):
    plain = me.titles()
    me.patch("/api/v1/me/", {"country": "IS", "age_band": "55+"})
    assert me.titles() == plain
    assert me.patch("/api/v1/me/", {"country": "IE"}).json()["age_band"] == "55+"
    if town == "learned":
        assert genres(me.titles(8)) == {"Garden": 8}
        assert me.entries()[0]["reason"] == "Popular with readers in your country"


def test_a_hidden_readers_book_is_not_passed_on(me, town):
    import_files(books_file(*BOOKS, ("Secret", "Bo Writer"), ("Rarity", "Cy Scribe")))
    secrets = ratings_file((1, len(BOOKS), 10), (1, len(BOOKS) + 1, 10))
    import_files(secrets, public=False, rebuild=True, options=["--source", "loans"])
    me.rate("Rarity", 10)
    assert not [e for e in me.entries(100) if e["book"]["title"] == "Secret" and e["because_of"]]
    assert "Secret" not in me.titles(30)


def on_home_page(client):
    rows = [row for row in client.get("/").context["rows"] if row.kind in ("for-you", "looked-at")]
    return [card.book.title for row in rows for card in row.cards]


def test_the_page_the_api_and_the_command_agree(town, client, api_as, tmp_path):
    (tmp_path / "readers.txt").write_text('User-ID\n\n"4"\n999\n')
    output, errors = io.StringIO(), io.StringIO()
    call_command(
        "recommend", readers=tmp_path / "readers.txt", top=12, stdout=output, stderr=errors
    )
    header, *rows = output.getvalue().splitlines()
    assert header == "User-ID,Rank,ISBN,Title,Author,Score,Reason"
    assert "999" in errors.getvalue()
    reader = Reader.objects.get(external_id="4")
    client.force_login(reader)
    on_page = on_home_page(client)
    in_api = titles(api_as(reader).get(FOR_ME, {"limit": 12}))
    assert [row.split(",")[3] for row in rows] == on_page == in_api
    with pytest.raises(CommandError, match="book-crossing"):
        call_command("recommend", readers=tmp_path / "readers.txt", source="other")


def test_a_visitor_gets_suggestions_from_what_they_viewed_or_searched_for(town, client):
    def suggested():
        return on_home_page(client)

    assert suggested() == []
    client.get(book("Crime Bravo1").get_absolute_url())
    assert genres(suggested()[:8]) == {"Crime": 8}
    assert "Because you looked at Crime Bravo1" in client.get("/").text
    client.get("/search/?q=garden+bravo2")
    assert "Garden" in genres(suggested())
    in_api = titles(client.get(f"/api/v1/suggestions/?books={book('Space Bravo1').id},999999"))
    assert genres(in_api[:8]) == {"Space": 8}


def test_the_wall_is_varied(town, api):
    wall = api.get("/api/v1/starter-books/").json()["results"]
    assert len({each["author"] for each in wall}) == len(wall) == 12
    assert len(genres(each["title"] for each in wall[:4])) == 3
    assert {each["volume"] for each in wall} == {1, None}


def test_a_failed_second_stage_holds_nothing_else_back(me, monkeypatch):
    me.rate("Crime Bravo1", 9)
    before = me.titles()
    monkeypatch.setattr("recommender.building.personal.fit_personal_stage", lambda *_: 1 / 0)
    for _ in range(3):
        with pytest.raises(CommandError):
            rebuild()
    assert Build.objects.published("similar").count() == 4
    assert me.titles() == before


def test_a_site_with_no_build_or_no_ratings_still_answers(site, api_as, reader):
    client = api_as(reader)
    assert titles(client.get(FOR_ME)) == []
    import_files(books_file(*BOOKS[6:9], ("Other", "Bo Writer")))
    client.put(f"/api/v1/me/ratings/{book('Space Alpha1').id}/", {"score": 9})
    assert titles(client.get(FOR_ME)) == ["Other", "Space Cedar1", "Space Bravo1"]
    rebuild()
    assert [each["basis"] for each in client.get(FOR_ME).json()["results"]] == [
        "author",
        "author",
        "new",
    ]


def test_the_operator_evaluates_on_the_sites_own_data(town, operator):
    output = io.StringIO()
    call_command("evaluate", "ranking", stdout=output)
    rows = [line.split() for line in output.getvalue().splitlines()[1:]]
    ndcg = {method: float(figures[1]) for group, method, *figures in rows if group == "all"}
    assert ndcg["for-you"] > 1.5 * ndcg["popularity"] > 0 and ndcg["cosine"] > ndcg["popularity"]
    assert f"{ndcg['for-you']:.4f}" in operator.get("/admin/recommender/evaluation/").text
    assert (
        "Waiting for a worker" in operator.post("/admin/recommender/evaluation/", follow=True).text
    )


def test_no_omnibus_of_a_series_that_the_reader_has_begun(me):
    bundles = [("The Crime Saga", "Ann Crime0"), ("Ann's Boxed Set", "Ann Crime0")]
    import_files(books_file(*BOOKS, *bundles), rebuild=True)
    assert {title for title, _ in bundles} <= set(me.titles(100))
    me.rate("Crime Alpha0", 9)
    assert not {title for title, _ in bundles} & set(me.titles(100))


def test_giving_up_ends_a_series_and_a_dismissal_covers_a_misspelt_edition(me):
    import_files(books_file(*BOOKS, ("Crime Cedar1", "Una Crime1")), rebuild=True)
    me.rate("Crime Bravo1", 9)
    me.patch(f"/api/v1/me/books/{book('Crime Alpha0').id}/", {"shelf": "did-not-finish"})
    me.put(f"/api/v1/me/dismissed/{Book.objects.filter(title='Crime Cedar1')[0].id}/")
    assert not {"Crime Bravo0", "Crime Cedar1"} & set(me.titles(100))
