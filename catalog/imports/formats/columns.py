"""The tables that an operator can import, and the headers that their columns go by."""

from collections.abc import Collection
from typing import NamedTuple


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# The first of each is Book-Crossing's, where it has one.
HEADERS = {
    "reader": _names(
        """User-ID User Reader-ID Reader UID Customer-ID Customer Member-ID Member Borrower-ID
        Borrower-Number Borrower Patron-ID Patron Card-Number Card-No Username"""
    ),
    "code": _names("ISBN ISBN-10 ISBN-13 ASIN Book-ISBN EAN"),
    # For rows whose first ISBN column is blank.
    "other_code": _names("ISBN-13"),
    "record": _names("Book-ID Record-ID Bib-ID Biblionumber Item-ID Product-ID Item Barcode"),
    "score": _names("Book-Rating Rating Ratings Score Stars User-Rating"),
    "title": _names("Book-Title Title"),
    "author": _names("Book-Author Author Authors"),
    "year": _names("Year-Of-Publication Original-Publication-Year Year Publication-Year"),
    "publisher": _names("Publisher"),
    "cover_url": _names("Image-URL-L Image-URL-M Image-URL Cover-URL Img-L Image-URL-S"),
    "series": _names("Series"),
    "volume": _names("Volume"),
    "subjects": _names("Subjects Subject Genres Genre"),
    "description": _names("Description Summary"),
    "location": _names("Location"),
    "age": _names("Age User-Age"),
    "goodreads_id": _names("Goodreads-Book-ID"),
    "tag": _names("Tag-ID"),
    "tag_name": _names("Tag-Name"),
    "count": _names("Count"),
}
# What an operator can say that a column holds.
LABELS = {
    "reader": "Reader’s id",
    "code": "ISBN",
    "other_code": "ISBN, where the other is blank",
    "record": "Book’s id in your system",
    "score": "Rating",
    "cover_url": "Cover’s address",
    "goodreads_id": "Goodreads id",
    "tag": "Tag’s id",
    "tag_name": "Tag’s name",
    "count": "Tag’s count",
}
LABELS = {column: LABELS.get(column, column.capitalize()) for column in HEADERS}


class Format(NamedTuple):
    kind: str
    # It needs all the columns of any one of these.
    ways: tuple[tuple[str, ...], ...]
    optional: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*(name for way in self.ways for name in way), *self.optional]))

    def needed(self, present: Collection[str]) -> tuple[str, ...]:
        return next((way for way in self.ways if all(name in present for name in way)), ())


BOOKS = Format(
    "books",
    (("code", "title", "author"), ("title", "author")),
    _names("""other_code record year publisher cover_url series volume subjects description
        goodreads_id"""),
)
USERS = Format("users", (("reader", "age"), ("reader", "location")))
RATINGS = Format(
    "ratings",
    (("reader", "code"), ("reader", "record"), ("reader", "title", "author")),
    ("score", "other_code"),
)
TAGS = Format("tags", (("tag", "tag_name"),))
BOOK_TAGS = Format("book_tags", (("goodreads_id", "tag", "count"),))
FORMATS = (BOOKS, USERS, RATINGS, TAGS, BOOK_TAGS)

EXPECTED_COLUMNS = (
    "books need ISBN, Book-Title, Book-Author; users need User-ID, Age; "
    "ratings need User-ID, ISBN, Book-Rating"
)


def formats_in(columns: Collection[str]) -> list[Format]:
    """Several, where tables have been merged into one."""
    return [each for each in FORMATS if each.needed(columns)]
