"""A withdrawn book is offered nowhere, and stays with the readers who have it."""

import pytest

from catalog.books import writes
from catalog.books.models import Book
from catalog.ratings.writes import rate
from catalog.search import books as searching
from catalog.search.indexing import reindex
from tests.recommender.serving.test_offers import NAMES, every_list, ids  # noqa: F401
from tests.support.data import book, books_file, code, import_files, ratings_file, rebuild, titles


def withdraw(names, is_withdrawn=True):
    for name in names:
        found = book(name)
        found.is_withdrawn = is_withdrawn
        writes.save_edited_book(found)


def test_every_list_drops_them_at_once_and_still_fills(ids, reader, reader_client, api_as):  # noqa: F811
    api = api_as(reader)
    before = every_list(ids, reader_client, api)
    gone = {name for names in before.values() for name in names[:2]}
    withdraw(gone)
    for _ in ("at once", "after a rebuild"):
        after = every_list(ids, reader_client, api)
        assert [key for key in after if gone & set(after[key])] == []
        assert [key for key in after if len(set(after[key])) < min(len(before[key]), 12)] == []
        sitemap = reader_client.get("/sitemap.xml").text
        assert {name for name in NAMES if book(name).get_absolute_url() not in sitemap} == gone
        rebuild()
    assert api.get("/api/v1/genres/").json()["results"][0]["book_count"] == 70 - len(gone)


def test_it_stays_on_a_shelf_and_still_leads_to_other_books(shop, reader, reader_client, api_as):
    rate(reader, book("Emma"), 10)
    withdraw(["Emma"])
    rebuild()
    [first, *_] = api_as(reader).get("/api/v1/me/recommendations/").json()["results"]
    assert first["book"]["title"] in ("Persuasion", "Jane Eyre") and "Emma" in first["reason"]
    assert "Emma" in reader_client.get("/my-books/").text


@pytest.mark.parametrize("is_indexed", [False, True])
def test_search_drops_it_until_it_is_back(shop, api, operator, is_indexed):
    withdraw(["Emma"])
    if is_indexed:
        reindex()
    assert titles(api.get("/api/v1/books/?q=austen")) == ["Persuasion"]
    assert titles(api.get(f"/api/v1/books/?q={code(3)}")) == []
    assert "Emma" in operator.get("/admin/books/book/?q=austen").text
    withdraw(["Emma"], False)
    assert titles(api.get("/api/v1/books/?q=emma")) == ["Emma"]


def test_search_drops_more_than_it_indexes_in_memory(shop, api, monkeypatch):
    monkeypatch.setattr(searching, "MOST_RECENT_BOOKS", 1)
    withdraw(["Emma", "Foundation"])
    monkeypatch.setattr(searching, "_changed_since", lambda _: [(book("Foundation").id, 0, False)])
    assert titles(api.get("/api/v1/books/?q=austen")) == ["Persuasion"]


def test_a_complete_import_withdraws_from_lists_and_search(site, api):
    books = [(name, "Ann Author") for name in NAMES[:5]]
    import_files(books_file(*books), ratings_file(*[(0, at, 8) for at in range(5)]), rebuild=True)
    import_files(books_file(*books[:4]), options=["--complete"])
    for path in ("popular/?order=read", "books/?q=author"):
        assert sorted(titles(api.get(f"/api/v1/{path}"))) == NAMES[:4]


def test_the_newest_drop_it_before_any_build(site, reader, api_as):
    import_files(books_file(("Kept", "Ann Author"), ("Gone", "Bo Writer")))
    withdraw(["Gone"])
    for path in ("popular", "starter-books", "me/recommendations"):
        assert titles(api_as(reader).get(f"/api/v1/{path}/")) == ["Kept"]
    assert Book.objects.count() == 2
