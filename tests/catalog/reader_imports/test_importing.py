from datetime import UTC, date, datetime

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given, settings

from catalog.books.models import Author, Book
from catalog.collections import writes as collections
from catalog.ratings import writes
from catalog.ratings.models import Rating
from catalog.reader_imports.correcting import correct_match
from catalog.reader_imports.goodreads_export import write_goodreads_csv
from catalog.reader_imports.json_export import write_json_export
from catalog.sync import journal
from tests.support.data import (
    account,
    book,
    books_file,
    code,
    import_files,
    run_jobs,
    table,
    titles,
    upload_library,
    workbook,
)
from tests.support.fuzz import damaged

GOODREADS = [
    "Title",
    "Author",
    "ISBN",
    "My Rating",
    "Date Read",
    "Date Added",
    "Bookshelves",
    "Exclusive Shelf",
    "My Review",
    "Private Notes",
]
ROWS = [
    (
        "Another Name",
        "Jane Austen",
        f'="{code(3)}"',
        "5.0",
        "2026/03/14",
        "2025/12/30",
        "book-club",
        "read",
        "A &lt; B<br/><b>Yes</b> <3",
        "mine",
    ),
    ("Dune (Dune, #1)", "Herbert, Frank", '=""', 0, "", "2026/01/02", "to-read", "to-read", "", ""),
    ("Emma", "Anonymous", "", 3, "2026/13/45", "2026/01/03", "", "read", "", ""),
    ("Foundation", "ISAAC  ASIMOV", "", "0.0", "", "2026/02/01", "", "did-not-finish", "", ""),
]
EXPORT = table(GOODREADS, *ROWS)
EXPECTED = {
    ("Emma", False, 10, "read", date(2026, 3, 14), "A < B\nYes <3", "mine"),
    ("Dune", False, None, "to-read", None, "", ""),
    ("Emma", True, 6, "read", None, "", ""),
    ("Foundation", False, None, "did-not-finish", None, "", ""),
}


def ratings(reader):
    fields = "book__title book__is_added score shelf finished_on review note"
    return set(Rating.objects.of(reader).values_list(*fields.split()))


def export(stars, added="2026/01/01", *more):
    return table(
        ["Title", "Author", "My Rating", "Date Added"],
        ("Emma", "Jane Austen", stars, "2020/01/01"),
        ("Dune", "Frank Herbert", 4, added),
        *more,
    )


def score(reader, title):
    return Rating.objects.of(reader).get(book__title=title).score


@pytest.mark.parametrize(
    "content",
    [
        EXPORT,
        table(["My books"], [], GOODREADS[::-1], *[row[::-1] for row in ROWS], delimiter=";"),
        EXPORT.replace("2026/03/14", "14.03.2026").encode("utf-16"),
        EXPORT.replace("2026/03/14", "3/14/26"),
        workbook(
            [GOODREADS, (*ROWS[0][:2], code(3), 5, date(2026, 3, 14), *ROWS[0][5:]), *ROWS[1:]]
        ),
    ],
    ids=range(5),
)
def test_a_goodreads_export(shop, reader, content):
    report = upload_library(reader, content).report
    assert ratings(reader) == EXPECTED
    assert list(reader.collections.values_list("title", "visibility", "items__book__isbn")) == [
        ("book-club", "private", code(3))
    ]
    assert [each["problem"] for each in report["problems"]] == ["“2026/13/45” is not a date"]
    assert (report["created"], report["books_added"]) == (4, 1)

    changes = list(reader.changes.values())
    assert upload_library(reader, content).report["unchanged"] == 4
    assert list(reader.changes.values()) == changes


def test_storygraph_and_librarything(shop, reader):
    header = ["Title", "Authors", "ISBN/UID", "Read Status", "Dates Read", "Star Rating", "Tags"]
    story = table(
        header,
        (
            "Emma",
            "Jane Austen, An Editor",
            "3f2a",
            "read",
            "2025/01/05-2025/02/01, 2024/02/01",
            3.75,
            "a, b",
        ),
        ("Dune", "Frank Herbert", "", "currently-reading", "", 0.25, ""),
    )
    thing = "Title\tPrimary Author\tRating\tDate Read\tCollections\tISBN\n"
    thing += '"Q" é\tHugo, Victor\t4.5\t[2021-05-06]\tYour library\t[0449300021]\n'
    thing += "Jane Eyre\tBrontë, Charlotte\t\t\tYour library, To read\t[]\n"
    for content in (story, thing.encode("cp1252")):
        upload_library(reader, content)
    assert {each[:5] for each in ratings(reader)} == {
        ("Emma", False, 8, "read", date(2025, 2, 1)),
        ("Dune", False, 1, "reading", None),
        ('"Q" é', True, 9, "read", date(2021, 5, 6)),
        ("Jane Eyre", False, None, "to-read", None),
    }
    assert (book('"Q" é').author_name, book('"Q" é').isbn) == ("Victor Hugo", "0449300021")
    assert sorted(reader.collections.values_list("title", flat=True)) == ["a", "b"]


def test_an_ambiguous_date_is_reported_and_not_guessed(shop, reader):
    upload = upload_library(reader, "Title,Author,Date Read\nEmma,Jane Austen,03/04/2026")
    assert "which the month" in upload.report["problems"][0]["problem"]
    assert reader.ratings.get().finished_on is None


def test_a_newer_export_updates_and_an_older_one_does_not(shop, reader):
    upload_library(reader, export(2))
    upload_library(reader, export(3, "2026/06/01"))
    upload_library(reader, export(2))
    assert score(reader, "Emma") == 6

    writes.rate(reader, book("Emma"), 9)
    writes.delete_rating(reader, book("Dune"))
    upload_library(reader, export(1, "2026/09/01"))
    assert list(reader.ratings.values_list("score", flat=True)) == [9]


def test_through_the_api_to_recommendations_and_a_correction(shop, api_as, reader):
    api = api_as(reader)

    def send(text):
        return api.post(
            "/api/v1/me/imports/",
            {"file": SimpleUploadedFile("a.csv", text.encode())},
            format="multipart",
        )

    assert "Goodreads" in send("<html>").json()["errors"]["file"][0]
    address = f"/api/v1/me/imports/{send(EXPORT).json()['id']}/"
    assert api.get(address).json()["status"] == "queued"
    run_jobs()
    assert api.get(address).json()["report"]["rows"] == 4
    assert "Emma" in api.get("/api/v1/me/recommendations/").json()["results"][0]["reason"]

    [match] = api.get("/api/v1/me/matches/?how=added").json()["results"]
    api.put(f"/api/v1/me/matches/{match['id']}/", {"book_id": book("Jane Eyre").id})
    upload_library(reader, EXPORT)
    assert score(reader, "Jane Eyre") == 6 and not Book.objects.added()


def test_a_correction_gives_back_what_the_row_wrote_over(shop, reader):
    with journal.as_of(datetime(2019, 1, 1, tzinfo=UTC)):
        writes.update_rating(reader, book("Emma"), score=3, note="Older")
    upload_library(reader, table(GOODREADS, ROWS[0]))
    correct_match(reader.matches.get(), book("Persuasion"))
    assert {(each[0], each[2], each[5][:1], each[6]) for each in ratings(reader)} == {
        ("Emma", 3, "", "Older"),
        ("Persuasion", 10, "A", "mine"),
    }
    assert reader.collections.get().items.get().book.title == "Persuasion"


def test_an_added_book_alters_nothing_and_shows_as_far_as_its_rating(shop, api, api_as, reader):
    def add(who, title, **more):
        return api_as(who).post("/api/v1/books/", {"title": title, "author": "Zed Zebra"} | more)

    def found():
        return titles(api.get("/api/v1/books/?q=zebra"))

    authors = Author.objects.count()
    assert add(reader, "Rubbish", isbn=code(3)).json()["title"] == "Emma"
    assert [add(reader, "Stripes").status_code for _ in "12"] == [201, 200]
    writes.rate(reader, book("Stripes"), 8)
    assert found() == [] and Author.objects.count() == authors
    shelf = collections.create_collection(reader, "Open", visibility="public")
    collections.put_book(shelf, book("Stripes"))
    assert found() == ["Stripes"]
    collections.delete_collection(shelf)

    assert add(account("bob"), "Stripes").status_code == 201 and found() == []
    add(account("cy"), "STRIPES")
    assert found() == ["Stripes"] and not book("Stripes").is_added and score(reader, "Stripes") == 8


def test_an_added_book_joins_the_catalogs_when_that_arrives(site, reader):
    upload_library(reader, export(4))
    import_files(books_file(("Emma", "J. Austen")))
    assert (book("Emma").isbn, score(reader, "Emma")) == (code(0), 8)


def test_a_damaged_export_is_imported_or_refused_whole(shop):
    owner = account("owner")
    upload_library(owner, EXPORT)
    names = iter(range(1000))

    @settings(max_examples=120)
    @given(damaged([EXPORT.encode(), write_json_export(owner), workbook([GOODREADS, *ROWS])]))
    def check(content):
        reader = account(f"r{next(names)}")
        try:
            report = upload_library(reader, content).report
        except ValidationError:
            report = {"error": True}
        assert reader.ratings.count() == (0 if "error" in report else report["created"])

    check()


SHORT = ["Title", "Author", "ISBN", "My Rating", "Exclusive Shelf", "Date Added", "Bookshelves"]


def dune(stars, shelf="read", isbn="", added="2026/01/01", shelves=""):
    return ("Dune", "Frank Herbert", isbn, stars, shelf, added, shelves)


@pytest.mark.parametrize("added", ["2026/01/01", "2026/03/01"])
def test_a_later_export_stands_though_its_row_is_spelled_differently(shop, reader, added):
    upload_library(reader, table(SHORT, dune(5, "currently-reading")))
    upload_library(reader, table(SHORT, dune(2, isbn=code(0), added=added)))
    assert reader.ratings.values_list("shelf", "score").get() == ("read", 4)


def test_a_later_row_counts_though_the_exports_latest_book_is_gone(shop, reader):
    upload_library(
        reader, table(SHORT, dune(0), ("Emma", "Jane Austen", "", 3, "", "2026/09/09", ""))
    )
    upload_library(reader, table(SHORT, dune(5, added="2026/02/02")))
    assert score(reader, "Dune") == 10


def test_shelves_are_kept_whatever_their_names_and_halves_survive_whole_stars(shop, reader):
    upload_library(reader, table(SHORT, dune(3.5, shelves="read, abandoned, 🚀")))
    assert set(reader.collections.values_list("title", flat=True)) == {"abandoned", "🚀"}
    upload_library(reader, write_goodreads_csv(reader))
    assert score(reader, "Dune") == 7


def test_a_backslash_in_a_review_stays(shop, reader):
    text = 'see C:\\dir and "this"'
    upload_library(
        reader, table(["Title", "Author", "My Rating", "My Review"], ("Emma", "J Austen", 1, text))
    )
    assert reader.ratings.get().review == text


def test_an_import_never_makes_an_account_more_visible(shop, reader):
    upload = upload_library(reader, write_json_export(account("open", "public")))
    reader.refresh_from_db()
    assert (
        reader.visibility == "followers" and "Everyone" in upload.report["problems"][0]["problem"]
    )


def test_a_book_that_three_import_joins_and_a_correction_outlasts_imports(shop, reader):
    for name in ("a", "b", "c"):
        assert not Book.objects.in_catalog().filter(title="Piranesi").exists()
        upload_library(account(name, "public"), "Title,Author,My Rating\nPiranesi,Susanna Clarke,5")
    assert not book("Piranesi").is_added

    upload_library(reader, table(SHORT, ("Not Emma", "Ann Author", code(3), 5, "", "", "")))
    correct_match(reader.matches.get(), None)
    import_files(books_file(("Dune", "Frank Herbert")))
    assert reader.ratings.get().book.title == "Not Emma"
