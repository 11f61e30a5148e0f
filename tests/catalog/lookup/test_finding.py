"""A reader looks for a missing book, and adds it."""

import re
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from django.core.cache import cache
from django.db import connection
from django.test import Client

from bookrec.presenters import open_library as presenter
from catalog.books.models import Book
from catalog.lookup import finding, open_library
from catalog.lookup.open_library import OpenLibrary
from catalog.site.models import Site
from catalog.workflows.adding import add_book, cite
from catalog.workflows.setup import issue_setup_token
from tests.support.data import PASSWORD, account, import_files, table
from tests.support.open_library import (
    DESCRIPTION,
    DRIP,
    HANG,
    SALT,
    SALT_FRENCH_ISBN,
    SALT_ISBN,
    Reply,
    as_json,
)
from tests.support.services import wait_until

LOOK, ADD, API = "/search/open-library/", "/search/open-library/add/", "/api/v1/open-library/"


def keys_on(page):
    return re.findall(r'name="key" value="(\w+)"', page.text)


def in_threads(*calls):
    def run(call):
        try:
            return call()
        finally:
            connection.close()

    pool = ThreadPoolExecutor(len(calls))
    futures = [pool.submit(run, call) for call in calls]
    pool.shutdown(wait=False)
    return futures


@pytest.mark.parametrize("answer", [{}, {"use_open_library": "on"}])
def test_first_start_offers_it(site, client, answer):
    link = f"/setup/{issue_setup_token()}/"
    box = re.search(r'<input[^>]*"use_open_library"[^>]*>', client.get(link).text)[0]
    assert "checked" not in box and "required" not in box
    client.post(link, {"username": "op", "password1": PASSWORD, "password2": PASSWORD} | answer)
    assert Site.load().use_open_library == bool(answer)


def test_nothing_is_asked_while_it_is_off_or_by_a_visitor(server, reader, client, api, api_as):
    assert "Log in to look" in client.get("/search/?q=salt").text
    assert client.get(LOOK, {"q": "salt"}).status_code == 302
    assert api.get(API, {"q": "salt"}).status_code == 401
    Site.objects.update(use_open_library=False)
    client.force_login(reader)
    assert "Open Library" not in client.get("/search/?q=salt").text
    assert client.get(LOOK, {"q": "salt"}).status_code == 404
    assert client.post(ADD, {"key": SALT_ISBN}).status_code == 404
    assert api_as(reader).post(API, {"key": SALT_ISBN}).status_code == 404
    assert server.asked == []


@pytest.mark.parametrize("query", ["Salt: Meridian!", SALT_ISBN, "ISBN 0-00-000101-5"])
@pytest.mark.parametrize("is_remembered", [True, False])
def test_one_tap_adds_a_book_with_its_facts(server, reader_client, query, is_remembered):
    [key] = keys_on(reader_client.get(LOOK, {"q": query}))
    if not is_remembered:
        cache.clear()
    address = reader_client.post(ADD, {"key": key, "title": "Words of my own"}).url
    assert reader_client.post(ADD, {"key": key}).url == address

    book = Book.objects.get()
    assert (book.title, book.year, book.pages) == ("The Salt Meridian", 1994, 312)
    assert (book.language, book.subjects) == ("en", "Lighthouses; Maps")
    assert (book.description, book.is_added, book.added_by) == (DESCRIPTION, False, None)
    assert [each.author.name for each in book.contributions.all()] == SALT["author_name"]
    page = Client().get(address).text
    assert DESCRIPTION in page and "openlibrary.org/works/OL1W" in page
    assert address in Client().get("/search/", {"q": SALT_ISBN}).text
    assert "Here already" in reader_client.get(LOOK, {"q": query}).text


def test_the_api_finds_and_adds_what_the_page_does(server, reader, reader_client, api_as):
    api = api_as(reader)
    [found] = api.get(API, {"q": "salt"}).json()["results"]
    assert [found["key"]] == keys_on(reader_client.get(LOOK, {"q": "salt"}))
    assert (found["authors"], found["book_id"]) == (SALT["author_name"], None)
    first, second = (api.post(API, {"key": found["key"]}) for _ in range(2))
    assert (first.status_code, second.status_code) == (201, 200)
    assert first.json()["cover_url"].startswith("http://testserver/covers/")
    assert reader_client.post(ADD, {"key": found["key"]}).url == f"/books/{first.json()['id']}/"
    for key in ("OL99W", "9780000009999", "../authors/OL1A"):
        assert api.post(API, {"key": key}).json()["code"] == "not-in-open-library"


def test_two_taps_at_once_add_one_book(server, reader):
    taps = in_threads(*[lambda: finding.add(reader, SALT_ISBN)] * 2)
    assert all(tap.result()[0].title == SALT["title"] for tap in taps)
    assert Book.objects.get().description == DESCRIPTION


def test_a_translation_keeps_its_title_and_knows_the_other(server, reader):
    book, _ = finding.add(reader, SALT_FRENCH_ISBN)
    assert (book.title, book.language) == ("Le Méridien de sel", "fr")
    assert book.other_titles == "The Salt Meridian"


def test_a_volume_without_an_author_is_added_once_under_its_own_title(server, reader):
    volume = SALT["editions"][0] | {"title": "The Salt Meridian, Vol. 3"}
    server.works = [SALT | {"author_name": [], "editions": [volume]}]
    (book, _), (again, is_new) = (finding.add(reader, SALT_ISBN) for _ in range(2))
    assert (again, is_new, book.is_added, book.other_titles) == (book, False, False, "")


def test_a_tap_changes_no_book_of_the_catalog(server, reader):
    import_files(table(["Title", "Author"], ("The Salt Meridian", "Nora Quill")))
    book, is_new = finding.add(reader, SALT_ISBN)
    assert (is_new, book.description) == (False, "")


def test_the_description_may_be_in_a_work_that_has_moved(server, reader):
    server.searches_give_descriptions = False
    moved = {"key": "/works/OL1W", "type": {"key": "/type/redirect"}, "location": "/works/OL2W"}
    server.replies["/works/OL1W.json"] = as_json(moved)
    assert finding.add(reader, SALT_ISBN)[0].description == "Two sisters inherit forty trees."


@pytest.mark.parametrize("why", ["private", "link", "stock"])
def test_a_private_readers_book_or_one_that_a_library_lacks_stays_out(server, client, why):
    reader = account("ann", "private" if why == "private" else "public")
    if why == "link":
        Site.objects.update(library_link="https://library.example/?q={title}")
    if why == "stock":
        import_files(table(["Title", "Author", "Available"], ("Emma", "Jane Austen", 2)))
    client.force_login(reader)
    assert "not put in the catalog" in client.get(LOOK, {"q": "salt"}).text
    page = client.post(ADD, {"key": SALT_ISBN}, follow=True)
    assert DESCRIPTION in page.text
    assert Client().get(page.request["PATH_INFO"]).status_code == 404


def test_what_the_staff_turned_down_stays_out(server, reader):
    add_book(account("bob"), cite("The Salt Meridian", "Nora Quill", "", None))
    Book.objects.update(is_removed=True)
    assert finding.add(reader, SALT_ISBN)[0].is_added


@pytest.mark.parametrize(
    "reply",
    [
        HANG,
        DRIP,
        Reply(503),
        Reply(body=b"<html>Back soon</html>"),
        Reply(body=b'{"docs": [', headers={"Content-Length": 500}),
    ],
)
def test_an_outage_is_a_message(server, reader, reader_client, api_as, monkeypatch, reply):
    monkeypatch.setattr(finding, "OPEN_LIBRARY", OpenLibrary(patience=0.1, seconds=0.3))
    server.replies["*"] = reply
    assert reader_client.get("/search/?q=salt").status_code == 200 and server.asked == []
    page = reader_client.get(LOOK, {"q": "salt"})
    assert page.status_code == 503 and "cannot be reached" in page.text and "by hand" in page.text
    assert "cannot be reached" in reader_client.post(ADD, {"key": SALT_ISBN}, follow=True).text
    answer = api_as(reader).get(API, {"q": "salt"})
    assert answer.status_code == 503 and int(answer["Retry-After"]) > 0
    assert not Book.objects.exists()


def test_only_a_few_threads_wait(server, reader):
    server.replies["*"] = HANG
    waiting = in_threads(*[lambda: finding.search(reader, "salt")] * finding.MOST_WAITING)
    wait_until(lambda: len(server.asked) == finding.MOST_WAITING, 10)
    with pytest.raises(finding.Busy):
        finding.search(reader, "orchard")
    assert not any(each.done() for each in waiting)
    server.is_closing.set()
    assert all(isinstance(each.exception(), finding.Unavailable) for each in waiting)


def test_retry_after_is_honoured(server, reader, api_as, pass_time):
    api = api_as(reader)
    server.replies["*"] = Reply(429, headers={"Retry-After": 600})
    assert api.get(API, {"q": "salt"})["Retry-After"] == "600"
    server.replies.clear()
    pass_time(seconds=550)
    assert api.get(API, {"q": "salt"}).status_code == 503 and len(server.asked) == 1
    pass_time(seconds=50)
    assert api.get(API, {"q": "salt"}).status_code == 200


def test_requests_are_spaced_and_name_the_site_alone(server, reader, settings, monkeypatch):
    monkeypatch.setattr(open_library, "INTERVAL_WITH_CONTACT", 0.6)
    settings.SITE_URL = "https://books.example.org"
    Site.objects.update(name="Bücher", contact_email="desk@example.org")
    searches = [lambda word=word: finding.search(reader, word) for word in ("a", "b", "c")]
    assert [each.exception() for each in in_threads(*searches)] == [None] * 3
    assert all(later.at - earlier.at > 0.3 for earlier, later in pairwise(server.asked))
    headers = server.asked[0].headers
    assert headers.keys() == {"Host", "Accept-Encoding", "Connection", "User-Agent"}
    assert headers["User-Agent"].endswith("cher; https://books.example.org; desk@example.org)")


def test_each_reader_is_limited(server, reader, reader_client, api_as, monkeypatch):
    monkeypatch.setattr(presenter, "LIMITS", [(2, 10**9)])
    statuses = [reader_client.get(LOOK, {"q": word}).status_code for word in "abc"]
    assert statuses == [200, 200, 429] and len(server.asked) == 2
    assert api_as(reader).post(API, {"key": SALT_ISBN}).status_code == 429
    assert api_as(account("bob")).get(API, {"q": "c"}).status_code == 200


def test_its_text_stays_text(server, reader_client):
    hostile = "<script>alert(1)</script>\x00"
    server.works = [SALT | {"author_name": [hostile], "description": hostile, "subject": [hostile]}]
    for page in (
        reader_client.get(LOOK, {"q": "salt"}),
        reader_client.post(ADD, {"key": SALT_ISBN}, follow=True),
    ):
        assert "&lt;script&gt;" in page.text and "<script>alert" not in page.text
