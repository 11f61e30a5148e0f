"""An import or a correction loses no text, shows nothing private, and says what it left out."""

import json
from datetime import UTC, date, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from catalog.books.models import Book
from catalog.collections import writes as collections
from catalog.collections.models import Item
from catalog.ratings import writes
from catalog.reader_imports.json_export import write_json_export
from catalog.readers.writes import update_profile
from catalog.sync import journal
from tests.support.data import account, book, code, run_jobs, table, upload_library

COLUMNS = {
    "title": "Title",
    "author": "Author",
    "isbn": "ISBN",
    "stars": "My Rating",
    "shelf": "Exclusive Shelf",
    "finished": "Date Read",
    "review": "My Review",
    "note": "Private Notes",
    "shelves": "Bookshelves",
}
EMMA = {"title": "Emma", "author": "Jane Austen", "stars": 4, "finished": "2025/03/01"}
EARLIER = datetime(2019, 1, 1, tzinfo=UTC)


def export(*rows):
    return table(
        COLUMNS.values(), *[[(EMMA | row).get(key, "") for key in COLUMNS] for row in rows]
    )


def rating(reader, title, *fields):
    return reader.ratings.filter(book__title=title).values_list(*fields).get()


def said(report):
    return "\n".join(f"{each['title']}: {each['problem']}" for each in report["problems"])


@pytest.fixture
def send(shop, api_as, reader):
    """Imports a file through the API, and returns the report."""
    api = api_as(reader)

    def send(content):
        file = SimpleUploadedFile("a", content.encode() if isinstance(content, str) else content)
        started = api.post("/api/v1/me/imports/", {"file": file}, format="multipart").json()
        run_jobs()
        upload = api.get(f"/api/v1/me/imports/{started['id']}/").json()
        assert upload["status"] == "done", upload
        return upload["report"]

    return send


@pytest.fixture
def correct(reader_client, reader):
    """Corrects the latest match on its page, and returns the text of the next page."""

    def correct(title):
        address = f"/library/matches/{reader.matches.latest('id').id}/"
        return reader_client.post(
            address, {"book": book(title).id} if title else {}, follow=True
        ).text

    return correct


def json_export_of(**fields):
    other = account("elsewhere")
    writes.update_rating(other, book("Emma"), **{"shelf": "read"} | fields)
    return write_json_export(other)


@pytest.mark.parametrize("kind", ["csv", "json"])
@pytest.mark.parametrize("was_wanted", [False, True])
def test_a_star_given_and_taken_back_does_not_keep_the_rating_out(send, reader, kind, was_wanted):
    file = export({}) if kind == "csv" else json_export_of(score=8)
    if was_wanted:
        writes.update_rating(reader, book("Emma"), shelf="to-read")
    writes.rate(reader, book("Emma"), 2)
    writes.unrate(reader, book("Emma"))
    assert send(file)["problems"] == []
    assert rating(reader, "Emma", "score", "shelf") == (8, "read")

    writes.update_rating(reader, book("Emma"), score=None)
    assert "rating (4 stars) was not applied" in said(send(file))
    assert rating(reader, "Emma", "score") == (None,)


def test_a_finished_book_leaves_to_read_and_later_exports_still_count(send, reader):
    writes.update_rating(reader, book("Emma"), shelf="to-read")
    send(export({}))
    assert rating(reader, "Emma", "shelf", "finished_on") == ("read", date(2025, 3, 1))
    send(export({"stars": 5}))
    assert rating(reader, "Emma", "score") == (10,)


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_a_removed_book_is_left_out_and_reported(send, reader, kind):
    file = export({"shelves": "club"}) if kind == "csv" else json_export_of(score=8)
    send(file)
    writes.delete_rating(reader, book("Emma"))
    report = send(file)
    assert (report["rows"], report["unchanged"], report["rejected"]) == (1, 0, 1)
    assert "Emma: left out. You removed" in said(report) and not reader.ratings.exists()


def test_each_value_that_is_not_applied_is_reported_with_its_reason(send, reader, reader_client):
    mine = {"score": 3, "shelf": "reading", "started_on": date(2026, 1, 1), "review": "Mine"}
    writes.update_rating(reader, book("Emma"), **mine)
    report = send(export({"review": "Theirs", "note": "A note"}))
    assert reader.ratings.values(*mine, "note").get() == mine | {"note": "A note"}
    assert {each["line"] for each in report["problems"]} == {2}
    page = reader_client.get(reader.uploads.get().get_absolute_url()).text
    for words in (
        "rating (4 stars) was not applied. You have changed it here",
        "shelf (Read) was not applied. You have changed it here",
        "review (“Theirs”) was not applied. You have changed it here",
        "date finished (2025-03-01) was not applied. A book cannot be finished before",
    ):
        assert words in said(report) and words in page


def test_values_that_give_way_to_another_row_or_export_are_reported(send):
    assert "rating (2 stars)" in said(send(export({}, {"stars": 2, "isbn": code(3)})))
    assert "rating (1 star)" in said(send(export({"stars": 1, "finished": "2024/01/01"})))


def test_a_shelf_that_is_not_applied_is_reported(send, reader):
    send(export({"shelves": "club, gone"}))
    collections.remove_book(reader.collections.get(title="club"), book("Emma"))
    collections.delete_collection(reader.collections.get(title="gone"))
    report = said(send(export({"shelves": "club, gone"})))
    assert "“club”. You took it out" in report and "“gone”. You deleted" in report


def test_a_long_report_can_be_read_to_its_end(send, reader, reader_client, api_as):
    report = send(export(*[{"finished": f"day {at}"} for at in range(501)]))
    assert (report["problem_count"], len(report["problems"])) == (501, 500)
    upload = reader.uploads.get()
    assert "day 500" in reader_client.get(upload.get_absolute_url(), {"page": 2}).text
    rest = api_as(reader).get(f"/api/v1/me/imports/{upload.id}/?page=2").json()["report"]
    assert said(rest) == "Emma: “day 500” is not a date"


def test_a_newer_file_writes_over_its_own_text_and_not_over_the_readers(send, reader):
    with journal.as_of(EARLIER):
        writes.update_rating(reader, book("Emma"), shelf="read", review="Here", note="Kept")
    send(export({"review": "There"}))
    send(export({"review": "There, at length", "finished": "2025/04/01"}))
    assert rating(reader, "Emma", "review", "note") == ("Here\n\nThere, at length", "Kept")


def test_a_newer_json_export_erases_no_text_and_publishes_nothing(send, reader):
    mine = {"review": "Secret", "note": "Kept", "is_private": True}
    writes.update_rating(reader, book("Emma"), shelf="read", **mine)
    report = send(json_export_of(score=8))
    assert reader.ratings.values(*mine).get() == mine
    assert "stays private" in said(report)


def test_a_json_exports_private_review_does_not_land_in_a_public_rating(send, reader):
    file = json_export_of(review="Secret", is_private=True)
    writes.update_rating(reader, book("Emma"), score=4, shelf="read", is_private=False)
    send(file)
    assert rating(reader, "Emma", "review", "is_private") == ("Secret", True)


def test_a_json_exports_private_book_stays_out_of_sight_when_its_rating_is_left_out(send, reader):
    other = account("elsewhere")
    writes.update_rating(other, book("Emma"), score=8, is_private=True)
    collections.put_book(collections.create_collection(other, "Open", "", "public"), book("Emma"))
    file = write_json_export(other)
    writes.delete_rating(reader, book("Emma"))
    assert "“Open”" in said(send(file)) and not Item.objects.filter(collection__owner=reader)


def test_what_an_old_json_export_does_not_put_back_is_reported(send, reader):
    writes.set_dismissed(reader, book("Emma"), True)
    gone, kept = (collections.create_collection(reader, name) for name in ("Gone", "Kept"))
    collections.put_book(kept, book("Persuasion"))
    file = write_json_export(reader)
    writes.set_dismissed(reader, book("Emma"), False)
    collections.delete_collection(gone)
    collections.remove_book(kept, book("Persuasion"))
    collections.describe(kept, description="New")
    update_profile(reader, new_authors_only=True)
    assert [each["title"] for each in send(file)["problems"]] == [
        "Your settings",
        "Emma",
        "Gone",
        "Kept",
        "Persuasion",
    ]


def test_a_correction_finishes_a_wanted_book_and_says_what_stood(send, reader, correct):
    writes.update_rating(reader, book("Persuasion"), shelf="to-read", score=3, note="n" * 20_000)
    send(export({"note": "From the file"}))
    assert "rating (4 stars) was not applied" in correct("Persuasion")
    shelf, note = rating(reader, "Persuasion", "shelf", "note")
    assert shelf == "read" and note.endswith("n\n\nFrom the file")


def test_a_correction_through_the_api_says_what_stood(send, reader, api_as):
    writes.rate(reader, book("Persuasion"), 3)
    send(export({}))
    address = f"/api/v1/me/matches/{reader.matches.get().id}/"
    [line] = api_as(reader).put(address, {"book_id": book("Persuasion").id}).json()["not_applied"]
    assert "rating (4 stars)" in line


def test_a_correction_does_not_count_as_removing_the_wrong_book(send, reader, correct):
    send(export({"title": "Not Emma", "isbn": code(3)}))
    correct("Persuasion")
    send(export({"stars": 2}))
    assert rating(reader, "Emma", "score") == (4,)


def test_a_correction_shows_no_private_book_through_a_collection(send, reader, correct):
    send(export({}))
    writes.update_rating(reader, book("Emma"), is_private=True)
    shelf = collections.create_collection(reader, "Open", visibility="public")
    collections.put_book(shelf, book("Emma"))
    correct("Persuasion")
    assert shelf.items.get().book == reader.ratings.get(is_private=True).book


def test_one_of_two_rows_in_an_added_book_becomes_a_book_of_its_own(send, reader, correct):
    poems = {"title": "Poems", "author": "Zed Zebra"}
    send(export(poems | {"review": "One"}, poems | {"review": "Two", "isbn": "0441172717"}))
    assert Book.objects.added().count() == 1
    assert "is now a book of its own" in correct(None)
    assert sorted(reader.ratings.values_list("review", flat=True)) == ["One", "Two"]
    assert "is already a book of its own" in correct(None)
    assert Book.objects.added().count() == 2


def test_the_csv_holds_private_books_only_when_asked(shop, reader, reader_client, api_as):
    writes.update_rating(reader, book("Emma"), score=8, review="Secret", is_private=True)
    writes.update_rating(reader, book("Persuasion"), score=8, review="Open")
    assert "leaves out the books that you keep private" in reader_client.get("/library/").text
    for client, address in (
        (reader_client, "/library/export/goodreads/"),
        (api_as(reader), "/api/v1/me/export/goodreads/"),
    ):
        text = client.get(address).text
        assert "Open" in text and "Secret" not in text and "Emma" not in text
        assert "Secret" in client.get(f"{address}?private=true").text


def test_a_large_export_imports_again(shop, reader, send, api_as):
    other = account("elsewhere")
    books = Book.objects.bulk_create(Book(title=f"Book {at}") for at in range(450))
    texts = {"shelf": "read", "review": "本" * 20_000, "note": "誌" * 20_000}
    writes.update_ratings(other, {each.id: (texts, EARLIER) for each in books})
    file = api_as(other).get("/api/v1/me/export/bookrec/").content
    assert len(file) > 50 * 2**20
    assert send(file)["created"] == reader.ratings.filter(**texts).count() == 450


def test_an_export_of_millions_of_lines_or_of_one_imports_again(shop, reader):
    file = json_export_of(score=8)
    assert upload_library(reader, file + b"\n" * 2_000_000).report["created"] == 1
    one_line = json.dumps(json.loads(file)) + " " * 5 * 2**20
    assert upload_library(reader, one_line).report["unchanged"] == 1


def test_a_review_from_another_site_or_edition_joins_the_one_that_came_before(send, reader):
    send(export({"review": "First"}))
    send("Title,Authors,Star Rating,Last Date Read,Review\nEmma,Jane Austen,4,2025/05/01,Second")
    send(export({"review": "Third", "isbn": code(3), "finished": "2025/06/01"}))
    assert rating(reader, "Emma", "review") == ("First\n\nSecond\n\nThird",)


def test_a_rating_with_only_a_note_stays_its_readers_alone(send, reader, api_as):
    other = account("elsewhere")
    writes.update_rating(other, book("Emma"), note="Lent to Bob")
    assert "Emma" not in api_as(other).get("/api/v1/me/export/goodreads/").text
    assert send(write_json_export(other))["problems"] == []
    assert rating(reader, "Emma", "shelf", "note") == ("", "Lent to Bob")
