from datetime import date

import pytest
from django.core.exceptions import ValidationError

from catalog.ratings.models import Rating
from catalog.readers.writes import update_profile
from tests.support.data import table, upload_library

HARDCOVER = (
    "Title,Author,Status,Privacy,Lists,Date Started,Date Finished,Rating,Review,"
    "Review Contains Spoilers,Private Notes\n"
)


def shelves(reader):
    return dict(reader.ratings.values_list("book__title", "shelf"))


def collected(reader):
    return set(reader.collections.values_list("title", "items__book__title"))


def problems(upload):
    return [each["problem"] for each in upload.report["problems"]]


def test_hardcover(reader):
    upload = upload_library(
        reader,
        HARDCOVER
        + 'Reeds,"Al Roe (Translator), Una Moss",Read,Public,"Owned, Marsh books (#12)",'
        + '"2021-01-01,2024-02-01","2021-01-09,2024-02-11",3.5,He drowns.,true,Lent\n'
        + "Kelp,Una Moss,Stopped,Public,,2024-03-01,,1.5,,false,\n"
        + "Dunes,Una Moss,Want to Read,Public,,,,,,false,\n"
        + "Fens,Una Moss,None,Public,Owned,,,,,false,\n"
        + "Bogs,Una Moss,Ignored,Public,,,,,,false,\n",
    )
    assert shelves(reader) == {
        "Reeds": "read",
        "Kelp": "did-not-finish",
        "Dunes": "to-read",
        "Fens": "to-read",
    }
    reeds = reader.ratings.get(book__title="Reeds")
    assert (reeds.book.author_name, reeds.score, reeds.is_private) == ("Una Moss", 7, False)
    assert (reeds.started_on, reeds.finished_on) == (date(2024, 2, 1), date(2024, 2, 11))
    assert (reeds.review, reeds.has_spoilers, reeds.note) == ("He drowns.", True, "Lent")
    assert collected(reader) == {("Owned", "Reeds"), ("Owned", "Fens"), ("Marsh books", "Reeds")}
    assert problems(upload) == ["left out: you had marked it as a book to ignore"]


@pytest.mark.parametrize("privacy", ["Private", "Followers", "Followers Only", "Privé", ""])
def test_what_was_not_public_is_private_and_no_later_file_shows_it(reader, privacy):
    update_profile(reader, visibility="public")
    row = "Reeds,Una Moss,Read,{},,,{},4,Mine.,false,\n"
    upload_library(reader, HARDCOVER + row.format(privacy, "2024-01-01"))
    upload_library(reader, HARDCOVER + row.format("Public", "2025-01-01"))
    assert reader.ratings.get().review == "Mine." and not Rating.objects.public()


def test_a_later_export_makes_a_book_private(reader):
    row = "Reeds,Una Moss,Read,{},,,2024-01-01,4,,false,\n"
    for privacy in ("Public", "Private"):
        upload_library(reader, HARDCOVER + row.format(privacy))
    assert reader.ratings.get().is_private


def test_openreads(reader):
    twice = "2020-01-01T00:00:00.000|2020-01-05T00:00:00.000|;|2023-06-07T00:00:00.000|900"
    header = "title author status favourite deleted rating tags my_review notes readings"
    export = table(
        header.split(),
        ("Reeds", "Moss, Una", "finished", "true", "false", 4.5, "", "Fine.", "", twice),
        ("Kelp", "Una Moss", "in_progress", "", "FALSE", "", "", "", "Lent", "2024-04-01T00:00||"),
        ("Dunes", "Una Moss", "planned", "", "false", "", "sun, sand|||||club", "", "", ""),
        ("Bogs", "Una Moss", "finished", "", "true", 1, "", "", "", ""),
    )
    upload = upload_library(reader, export)
    fields = "book__title shelf score started_on finished_on note is_private"
    assert set(reader.ratings.values_list(*fields.split())) == {
        ("Reeds", "read", 9, None, date(2023, 6, 7), "", True),
        ("Kelp", "reading", None, date(2024, 4, 1), None, "Lent", False),
        ("Dunes", "to-read", None, None, None, "", False),
    }
    assert collected(reader) == {("sun sand", "Dunes"), ("club", "Dunes"), ("Favourites", "Reeds")}
    assert "left out: you had deleted it" in problems(upload)
    assert (upload.report["rows"], upload.report["books_added"]) == (4, 3)


def test_bookwyrm(reader):
    upload = upload_library(
        reader,
        "title,author_text,start_date,finish_date,stopped_date,rating,review_name,review_cw,"
        "review_content,shelf,shelf_name\n"
        'Reeds,"Una Moss, Al Roe",2024-03-01,2024-03-20,,4.00,Wet,Floods,<p>Fine.</p>,read,Lu\n'
        "Kelp,Una Moss,2024-03-01,,2024-03-02,2,,,,stopped-reading,Stopped Reading\n"
        "Dunes,Una Moss,,,,,,,,seaside-41,Seaside\n"
        "Fens,Una Moss,,,,,,,,,\n",
    )
    assert list(shelves(reader).values()).count("to-read") == 2
    assert shelves(reader)["Kelp"] == "did-not-finish"
    reeds = reader.ratings.get(is_private=True)
    assert (reeds.book.author_name, reeds.score, reeds.shelf) == ("Una Moss", 8, "read")
    assert (reeds.started_on, reeds.finished_on) == (date(2024, 3, 1), date(2024, 3, 20))
    assert reeds.review == "Wet\n\nContent warning: Floods\n\nFine." and reeds.has_spoilers
    assert collected(reader) == {("Seaside", "Dunes")}
    assert "does not say who could see" in problems(upload)[0]


def test_goodreads_links_become_their_text(reader):
    review = "[b:Kelp|1|Kelp (Sea, #1)|Una Moss|x|2] by [author:Una Moss|7], [sic]"
    header = ["Title", "Author", "Exclusive Shelf", "My Review"]
    upload_library(reader, table(header, ("Reeds", "Una Moss", "dropped", review)))
    rating = reader.ratings.get()
    assert (rating.review, rating.shelf) == ("Kelp by Una Moss, [sic]", "did-not-finish")


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("Reading state", "2"),
        ("Pile", "Want to read"),
        ("Status", "gelesen"),
        ("Hidden", "yes"),
        ("Who", "Followers"),
    ],
)
def test_a_lookalike_is_refused_if_its_shelves_or_privacy_would_be_lost(reader, column, cell):
    with pytest.raises(ValidationError, match=f"“{column}”"):
        upload_library(reader, f"Title,Author,Rating,{column}\nReeds,Una Moss,,{cell}")


def test_a_lookalikes_privacy_is_seen_beside_a_review_of_several_lines(reader):
    with pytest.raises(ValidationError, match="“Who”"):
        upload_library(reader, 'Title,Author,Rating,Review,Who\nReeds,Al Roe,4,"A\nB",Private')


def test_a_lookalike_with_plain_headers_keeps_shelves_and_privacy(reader):
    upload_library(reader, "title,author,status,private\nReeds,Una Moss,TBR,yes")
    upload_library(reader, "title,authors,rating\nKelp,Una Moss,\nFens,Una Moss,3\nTotal,,3")
    assert shelves(reader) == {"Reeds": "to-read", "Kelp": "to-read", "Fens": "read"}
    assert reader.ratings.get(is_private=True).book.title == "Reeds"
