"""Facts arrive in the background, or from dump files."""

import gzip
import io
import json

import pytest
from django.core.cache import cache
from django.core.management import CommandError, call_command
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st
from stdnum import isbn

from catalog.books.models import Book
from catalog.lookup import backlog, facts, finding
from catalog.lookup.credit import credit_for
from catalog.lookup.open_library import FIELDS
from catalog.lookup.tasks import look_up_if_lacking
from catalog.ratings.writes import update_rating
from catalog.site.models import Site
from tests.support.data import account, book, import_files, run_jobs, table, upload_library
from tests.support.open_library import DESCRIPTION, ORCHARD_ISBN, SALT_ISBN, Reply

HEADER = ["ISBN", "Title", "Author"]
SALT = (SALT_ISBN, "The Salt Meridian", "Nora Quill")
ORCHARD = (ORCHARD_ISBN, "A Winter Orchard", "Ada Fenn")
UNKNOWN = ("9780000001047", "Nobody Knows", "Tom Lowe")


def work():
    cache.clear()
    look_up_if_lacking()
    run_jobs()


def test_the_catalog_is_filled_in_one_request_and_misses_are_remembered(server, pass_time):
    import_files(table([*HEADER, "Description"], (*SALT, ""), (*ORCHARD, "Ours."), (*UNKNOWN, "")))
    Site.objects.update(use_open_library=False)
    work()
    assert server.asked == []
    Site.objects.update(use_open_library=True)
    work()
    salt, orchard = book(SALT[1]), book(ORCHARD[1])
    assert (salt.description, salt.pages, orchard.description) == (DESCRIPTION, 312, "Ours.")
    assert "description" in credit_for(salt).facts and credit_for(orchard).facts == ["year"]
    assert salt.get_absolute_url() in Client().get("/search/?q=lighthouses").text
    pass_time(days=89)
    work()
    assert server.paths == ["/search.json"]
    pass_time(days=2)
    work()
    assert [each.query["q"] for each in server.asked[1:]] == [f"isbn:{UNKNOWN[0]}"]


def test_descriptions_come_from_works_if_searches_have_none(server):
    server.searches_give_descriptions = False
    import_files(table(HEADER, SALT))
    work()
    assert book(SALT[1]).description == DESCRIPTION


def test_a_book_is_found_by_name_and_never_by_a_wrong_isbn(server):
    import_files(
        table(HEADER, ("", *SALT[1:]), (ORCHARD_ISBN, *UNKNOWN[1:]), ("", "Salt", SALT[2]))
    )
    work()
    assert [each.title for each in Book.objects.exclude(description="")] == [SALT[1]]


@pytest.mark.parametrize("how", ["tapped", "imported", "edited"])
def test_the_operators_values_win_when_they_come_later(server, reader, how):
    if how == "tapped":
        finding.add(reader, SALT_ISBN)
    else:
        import_files(table(HEADER, SALT))
        work()
    if how == "edited":
        Book.objects.update(is_edited=True, edited_fields="series")
    columns = [*HEADER, "Description", "Subjects", "Pages", "Language", "Year"]
    import_files(table(columns, (*SALT, "Ours.", "Marshes", 300, "de", 1999)))
    work()
    salt = Book.objects.get()
    assert (salt.description, salt.subjects, salt.year) == ("Ours.", "Marshes", 1999)
    assert (salt.pages, salt.language) == (300, "de")
    assert credit_for(salt).facts == ["cover", "class number"]


def test_an_import_that_says_nothing_keeps_the_facts(server):
    import_files(table(HEADER, SALT))
    work()
    before = credit_for(book(SALT[1]))
    import_files(table([*HEADER, "Publisher"], (*SALT, "Tern Press")))
    assert credit_for(book(SALT[1])) == before


def test_what_the_staff_erased_stays_erased(server, reader, tmp_path):
    finding.add(reader, SALT_ISBN)
    Book.objects.update(description="")
    read_dumps(tmp_path, EDITIONS, WORKS)
    assert (book(SALT[1]).description, book(SALT[1]).subjects) == ("", "Maps; Tides")


@pytest.mark.parametrize("is_same_work", [True, False])
def test_the_job_completes_a_book_that_was_added_in_an_outage(
    server, reader, pass_time, is_same_work
):
    server.searches_give_descriptions = False
    server.replies["/works/OL1W.json"] = Reply(500)
    assert finding.add(reader, SALT_ISBN)[0].description == ""
    server.replies.clear()
    if not is_same_work:
        server.works = [server.works[0] | {"key": "/works/OL7W"}]
    pass_time(minutes=1)
    work()
    assert book(SALT[1]).description == (DESCRIPTION if is_same_work else "")
    assert backlog.next_books() == []


def test_a_search_that_fails_is_no_miss(server, pass_time):
    import_files(table(HEADER, SALT))
    server.replies["*"] = Reply(404)
    work()
    server.replies.clear()
    pass_time(hours=1)
    work()
    assert book(SALT[1]).description == DESCRIPTION


def test_it_goes_on_after_an_outage(server, monkeypatch, pass_time):
    monkeypatch.setattr(backlog, "BATCH", 1)
    import_files(table(HEADER, SALT, ORCHARD))
    server.replies["*"] = Reply(429, headers={"Retry-After": 3000})
    work()
    server.replies.clear()
    pass_time(seconds=2900)
    work()
    assert len(server.asked) == 1 and not Book.objects.exclude(description="").exists()
    pass_time(seconds=100)
    work()
    assert len(server.asked) == 3 and not Book.objects.filter(description="").exists()


def test_a_days_limit_leaves_room_for_readers(server, reader, monkeypatch, pass_time):
    monkeypatch.setattr(backlog, "BATCH", 1)
    monkeypatch.setattr(backlog, "MOST_FOR_CATALOG", 1)
    import_files(table(HEADER, UNKNOWN, ORCHARD))
    work()
    upload_library(reader, table([*HEADER, "My Rating"], (*SALT, 4)))
    work()
    assert len(server.asked) == 2 and book(SALT[1]).description == DESCRIPTION
    pass_time(days=1)
    work()
    assert len(server.asked) == 3


@pytest.mark.parametrize("visibility", ["public", "followers", "private", "private book"])
def test_a_readers_import_gets_facts_and_joins_only_if_it_is_public(server, visibility):
    reader = account("ann", visibility.replace("private book", "public"))
    row = (SALT_ISBN, "THE SALT MERIDIAN (Buy My Pills, #1)", SALT[2], 5)
    upload_library(reader, table([*HEADER, "My Rating"], row))
    if visibility == "private book":
        update_rating(reader, Book.objects.get(), is_private=True)
    work()
    salt = reader.ratings.get().book
    assert salt.description == DESCRIPTION and salt.is_added == (visibility != "public")
    if not salt.is_added:
        assert (salt.title, salt.series) == (SALT[1], "")


def test_an_isbn_leads_a_readers_book_to_the_catalogs(server, reader):
    import_files(table(HEADER, ("", *SALT[1:])))
    upload_library(
        reader, table([*HEADER, "My Rating"], (SALT_ISBN, "Salt Meridien", "Nora Quill", 4))
    )
    assert Book.objects.count() == 2
    work()
    assert reader.ratings.get().book == Book.objects.get() == book(SALT[1])


def line(kind, key, **record):
    text = json.dumps({"key": key, "type": {"key": f"/type/{kind}"}} | record)
    return f"/type/{kind}\t{key}\t3\t2020-01-02T03:04:05.000006\t{text}\n"


EDITIONS = line(
    "edition",
    "/books/OL11M",
    title="The salt meridian",
    isbn_10=[isbn.format(isbn.to_isbn10(SALT_ISBN))],
    number_of_pages=310,
    languages=[{"key": "/languages/ger"}],
    covers=[-1, 11],
    subjects=["Fiction."],
    works=[{"key": "/works/OL1W"}],
) + line(
    "edition", "/books/OL5M", title="Something Else", isbn_13=[ORCHARD_ISBN], number_of_pages=9
)
WORKS = line("work", "/works/OL1W", description={"value": DESCRIPTION}, subjects=["Maps", "Tides"])


def read_dumps(folder, *texts):
    paths, output = [folder / f"{at}.txt.gz" for at in range(len(texts))], io.StringIO()
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(gzip.compress(text.encode()) if isinstance(text, str) else text)
    call_command("import_open_library", *paths, stdout=output)
    return output.getvalue()


@pytest.mark.parametrize(
    "runs",
    [
        [[WORKS, EDITIONS]],
        [[EDITIONS.encode()], [WORKS]],
        [[line("author", "/authors/OL1A") + WORKS + "half a line\n" + EDITIONS]],
    ],
    ids=["two files", "two runs", "complete"],
)
def test_dumps_fill_the_catalog(server, tmp_path, runs):
    import_files(table(HEADER, SALT, ORCHARD))
    for texts in runs:
        assert "gained facts: 1." in read_dumps(tmp_path, *texts)
    salt = book(SALT[1])
    assert (salt.description, salt.subjects) == (DESCRIPTION, "Maps; Tides")
    assert (salt.pages, salt.language) == (310, "de") and salt.cover_url.endswith("/11-L.jpg")
    assert book(ORCHARD[1]).pages is None and server.asked == []
    assert "gained facts: 0." in read_dumps(tmp_path, EDITIONS, WORKS)


def test_a_wrong_or_cut_dump_is_named(site, tmp_path):
    import_files(table(HEADER, SALT))
    with pytest.raises(CommandError, match="is not one of"):
        read_dumps(tmp_path, "Title,Author\n")
    with pytest.raises(CommandError, match="cut short"):
        read_dumps(tmp_path, gzip.compress((EDITIONS + WORKS * 50_000).encode())[:-2000])
    assert book(SALT[1]).pages == 310


NAMES = [*FIELDS.split(","), "docs", "value", "covers", "works", "languages", "number_of_pages"]
VALUES = st.recursive(
    st.none() | st.integers() | st.text() | st.just("/works/OL1W"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from(NAMES), VALUES))
def test_any_record_gives_facts_that_can_be_stored(record):
    record = {"key": "/works/OL1W", "title": "Tides"} | record
    for found in filter(None, (facts.from_search(record), facts.from_edition(record))):
        assert "\x00" not in found.title + found.description + found.subjects + found.author_name
        assert len(found.language) <= 3 and 0 <= (found.pages or 0) < 2**15
