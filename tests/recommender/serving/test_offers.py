"""A book that a reader is not interested in stays out of every list that offers them books."""

import html
import re

import pytest

from catalog.books.models import Book
from catalog.collections import writes as collections
from catalog.ratings.writes import rate, set_dismissed
from catalog.readers import follows
from tests.support.data import (
    account,
    book,
    code,
    import_files,
    ratings_file,
    table,
    titles,
)

NAMES = [f"{first}{last}" for first in ("Ka", "Lo", "Mu", "Ne", "Pi") for last in "bcdfghjklmnprs"]
API_LISTS = [
    "popular/?",
    "popular/?order=read&genre=Sea&",
    "books/{book}/similar/?",
    "collections/{collection}/suggestions/?",
    "me/recommendations/following/?",
]


@pytest.fixture
def ids(site, reader):
    """Seventy books by as many authors, all much read. Ann follows one of their readers."""
    header = ["ISBN", "Title", "Author", "Subjects"]
    books = [(code(at), name, f"Ann {name}son", "Sea") for at, name in enumerate(NAMES)]
    ratings = [(who, at, 8 + (who + at) % 3) for at in range(70) for who in range(20 + at // 4)]
    import_files(table(header, *books), ratings_file(*ratings), rebuild=True)
    bob = account("bob", "public")
    follows.follow(reader, bob)
    for each in Book.objects.all():
        rate(bob, each, 9)
    shelf = collections.create_collection(bob, "Shelf")
    collections.put_book(shelf, book(NAMES[0]))
    return {"book": book(NAMES[0]).id, "collection": shelf.id}


def dismiss(reader, names):
    for name in names:
        set_dismissed(reader, book(name), True)


def shown(cards):
    return [card.book.title for card in cards]


def link(page, relation):
    found = re.search(rf'rel="{relation}" href="([^"]+)"', page.text)
    return found and page.request["PATH_INFO"] + html.unescape(found[1])


def every_list(ids, reader_client, api):
    paths = [*API_LISTS, "starter-books/", "suggestions/?books={book}", "me/recommendations/"]
    found = {path: titles(api.get("/api/v1/" + path.format(**ids))) for path in paths}
    for row in api.get("/api/v1/home/").json()["rows"]:
        found["api", row["kind"]] = [each["book"]["title"] for each in row["results"]]
    similar = api.get(f"/api/v1/books/{ids['book']}/").json()["similar"]
    found["api", "book"] = [each["book"]["title"] for each in similar]
    for row in reader_client.get("/").context["rows"]:
        found[row.kind] = shown(row.cards)
    for path, name in {
        "/popular/": "cards",
        "/popular/?genre=Sea": "cards",
        "/welcome/": "cards",
        "/following/": "books",
        "/books/{book}/": "similar",
        "/collections/{collection}/": "fitting",
    }.items():
        found[path] = shown(reader_client.get(path.format(**ids)).context[name])
    [(_, covers)] = reader_client.get("/genres/").context["tiles"]
    return found | {"genres": [each.title for each in covers]}


def test_every_list_leaves_them_out_and_still_fills(ids, reader, reader_client, api_as):
    api = api_as(reader)

    before = every_list(ids, reader_client, api)
    unwanted = {name for names in before.values() for name in names[:2]}
    dismiss(reader, unwanted)
    after = every_list(ids, reader_client, api)
    assert [key for key in after if unwanted & set(after[key])] == []
    assert [key for key in after if len(set(after[key])) != len(before[key])] == []


@pytest.mark.parametrize("path", API_LISTS)
def test_the_api_skips_nothing_when_one_is_dismissed_between_pages(ids, reader, api_as, path):
    api, address = api_as(reader), "/api/v1/" + path.format(**ids)
    whole = titles(api.get(f"{address}limit=21"))
    dismiss(reader, [whole.pop(12)])
    first = api.get(f"{address}limit=10")
    dismiss(reader, titles(first)[:3])
    assert titles(first) + titles(api.get(first.json()["next"])) == whole


@pytest.mark.parametrize("address", ["/popular/", "/following/books/"])
def test_pages_skip_nothing_either(ids, reader, reader_client, address):
    def read_on(page):
        names = shown(page.context["cards"])
        return names + (read_on(reader_client.get(after)) if (after := link(page, "next")) else [])

    whole = read_on(reader_client.get(address))
    assert sorted(whole) == NAMES
    dismiss(reader, [whole.pop(30)])
    first = reader_client.get(address)
    dismiss(reader, whole[:3])
    assert read_on(first) == whole
    assert shown(reader_client.get(f"{address}?page=2").context["cards"]) == whole[27:51]


def test_they_stay_in_search_series_and_author_pages(shop, reader, reader_client, api_as):
    dismiss(reader, ["Dune Messiah", "The Santaroga Barrier"])
    dune = reader_client.get(book("Dune").get_absolute_url()).context
    assert shown(dune["similar"]) == ["Foundation", "Children of Dune"]
    assert "Dune Messiah" in shown(dune["in_series"]) and not dune["by_author"]
    author = reader_client.get(book("Dune").author.get_absolute_url()).context
    assert {"Dune Messiah", "The Santaroga Barrier"} <= set(shown(author["cards"]))
    assert titles(api_as(reader).get("/api/v1/books/?q=santaroga")) == ["The Santaroga Barrier"]


def test_a_list_that_they_have_emptied_says_so(shop, reader, reader_client):
    dismiss(reader, Book.objects.values_list("title", flat=True))
    assert "Nothing more to offer here" in reader_client.get("/popular/").text


def test_another_by_the_same_author_takes_the_place(site, reader, reader_client):
    books = [(code(at), name, "Ann Author") for at, name in enumerate(NAMES[:20])]
    ratings = [(who, at, 8) for who in range(5) for at in range(20)]
    import_files(table(["ISBN", "Title", "Author"], *books), ratings_file(*ratings), rebuild=True)

    def rows():
        page = reader_client.get(book(NAMES[0]).get_absolute_url()).context
        return shown(page["similar"]), shown(page["by_author"])

    similar, by_author = rows()
    dismiss(reader, unwanted := {*similar[:2], *by_author[:2]})
    similar, by_author = rows()
    assert (len(similar), len(by_author)) == (3, 12) and not unwanted & {*similar, *by_author}
