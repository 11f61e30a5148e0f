import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from catalog.books.models import Author, Book
from catalog.ratings.models import Rating
from catalog.ratings.writes import rate
from catalog.workflows.editing import set_withdrawn
from tests.support.data import account, book, titles, upload_library
from tests.support.facts import TIDE, TIDE_AGAIN, credits, facts, import_library


def text_of(response):
    return " ".join(strip_tags(response.text.split("<main")[1].replace("<dd", " <dd")).split())


def test_the_api_gives_every_fact(api):
    import_library()
    tide, _, voices = api.get("/api/v1/books/").json()["results"]
    expected = {"author": "Nora Quill", "authors": ["Nora Quill", "Ada Fenn"], "isbn": TIDE}
    expected |= {"isbns": [TIDE, TIDE_AGAIN], "pages": 1312, "language": "en"}
    assert tide.items() >= (expected | {"audience": "teens", "is_available": False}).items()
    assert (voices["authors"], voices["isbns"]) == (["Ivo Marsh"], [])
    assert {voices[name] for name in ("pages", "language", "audience", "is_available")} == {None}
    detail = facts(api, book("The Salt Tide"))
    expected = {"other_titles": ["Salzflut"], "format": "large-print", "call_number": "F QUI"}
    assert detail.items() >= (tide | expected | {"is_withdrawn": False}).items()
    assert "Fantasy" in detail["genres"]
    assert credits(api, book("The Salt Tide"))[2] == ("Ivo Marsh", "translator")


def test_a_shelf_has_the_same_facts_in_a_fixed_number_of_queries(api_as, reader):
    import_library()
    api, counts = api_as(reader), []
    catalog = api.get("/api/v1/books/").json()["results"]
    for each in Book.objects.order_by("id"):
        rate(reader, each, 8)
        with CaptureQueriesContext(connection) as queries:
            shelf = api.get("/api/v1/me/books/").json()["results"]
        counts.append(len(queries))
    assert len(set(counts)) == 1
    for name in ("authors", "isbns"):
        assert [each["book"][name] for each in shelf] == [each[name] for each in catalog[::-1]]


def test_the_page_shows_every_fact_and_a_subject_finds_the_book(site, client):
    import_library()
    page = client.get(book("The Salt Tide").get_absolute_url())
    for expected in (
        *("Nora Quill and Ada Fenn Translated by Ivo Marsh", "Not available", "Pages 1,312"),
        *("Language English", "Audience Teens", "Format Large print", "Call number F QUI"),
        *("Other titles Salzflut", "Lighthouses › Norway › History"),
    ):
        assert expected in text_of(page)
    found = client.get(re.search(r'href="(/search/\?q=Lighthouses[^"]*)"', page.text)[1])
    assert "The Salt Tide Nora Quill and Ada Fenn" in text_of(found)
    bare = text_of(client.get(book("Harbour Voices").get_absolute_url()))
    assert "Edited by Ivo Marsh" in bare and "vailable" not in bare and "Pages" not in bare


def test_names_and_titles_stay_text(site, client):
    import_library()
    odd = '<i>"x",\n\\ ]'
    Author.objects.filter(name="Ada Fenn").update(name=odd)
    Book.objects.update(other_titles="<i>y", call_number="<i>z", subjects="<i>w")
    assert facts(client, book("The Salt Tide"))["authors"] == ["Nora Quill", odd]
    page = client.get(book("The Salt Tide").get_absolute_url()).text
    assert not re.search('<i>(["wyz]|&#34;)', page) and "&lt;i&gt;z" in page


def test_a_persons_page_lists_all_that_they_had_a_hand_in(api, client):
    import_library()
    marsh = Author.objects.get(name="Ivo Marsh")
    page = text_of(client.get(marsh.get_absolute_url()))
    assert "As translator" in page and "As editor" in page
    address = f"/api/v1/authors/{marsh.id}/books/"
    assert set(titles(api.get(address))) == {"The Salt Tide", "Harbour Voices"}
    set_withdrawn([book("The Salt Tide").id], True)
    assert titles(api.get(address)) == ["Harbour Voices"]


def test_a_withdrawn_book_says_so_and_stays_on_shelves(reader_client, reader):
    import_library()
    maree = book("Marée amère")
    rate(reader, maree, 8)
    set_withdrawn([maree.id], True)
    assert "has been withdrawn" in reader_client.get(maree.get_absolute_url()).text
    assert re.search("Marée amère.*Withdrawn", text_of(reader_client.get("/my-books/")))


@pytest.mark.parametrize("isbn", [TIDE, "978-0-486-42449-1", "ISBN 0 486 42449 9", "486424499"])
def test_an_isbn_leads_to_its_book(site, client, isbn):
    import_library()
    assert client.get(f"/isbn/{isbn}/").url == book("The Salt Tide").get_absolute_url()


@pytest.mark.parametrize("isbn", ["9780140449136", "nonsense", "town:1", "%00"])
def test_an_unknown_isbn_says_what_to_do(site, client, isbn):
    import_library()
    page = client.get(f"/isbn/{isbn}/")
    assert page.status_code == 404 and "No book here has that ISBN" in page.text


def test_only_a_reader_sees_their_imported_dates(site, client, api):
    import_library("Patron,Record,Date\n7,1,2013-04-17")
    reader, tide = account("ann", "public"), book("The Salt Tide")
    upload_library(
        reader, "Title,Author,My Rating,Date Read\nThe Salt Tide,Nora Quill,4,2013/05/19"
    )
    addresses = [tide.get_absolute_url(), f"/api/v1/books/{tide.id}/"]
    for rating in Rating.objects.exclude(finished_on=None):
        name = rating.reader.username
        addresses += [f"/readers/{name}/books/", f"/api/v1/readers/{name}/ratings/"]
    assert len(addresses) == 6
    for page in map(client.get, addresses):
        assert "The Salt Tide" in page.text and not re.search(r"2013-04|\w 2013", page.text)
    client.force_login(reader)
    assert "Finished 19 May 2013" in client.get(tide.get_absolute_url()).text
