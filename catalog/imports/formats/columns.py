"""The standard tables, which every format comes down to, and the headers of their columns."""

from collections.abc import Collection
from typing import NamedTuple

from catalog.core.text import words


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
}
# For the columns whose names would not do as labels.
LABELS = {
    "reader": "Reader’s id",
    "code": "ISBN",
    "other_code": "ISBN, where the other is blank",
    "record": "Book’s id in your system",
    "score": "Rating",
    "cover_url": "Cover’s address",
}


def header_key(header: str) -> str:
    """Headers are compared without case, spaces or punctuation."""
    return "".join(words(header))


class TableKind(NamedTuple):
    name: str
    # A table of this kind has all the columns of any one of these.
    required: tuple[tuple[str, ...], ...]
    optional: tuple[str, ...] = ()
    # For the report of an import that has such a table.
    note: str = ""

    @property
    def columns(self) -> list[str]:
        required = [column for columns in self.required for column in columns]
        return list(dict.fromkeys([*required, *self.optional]))

    def needed(self, present: Collection[str]) -> tuple[str, ...]:
        """The first set of required columns that is all present, if any."""
        for columns in self.required:
            if all(column in present for column in columns):
                return columns
        return ()


BOOKS = TableKind(
    "books",
    (("code", "title", "author"), ("title", "author")),
    _names("other_code record year publisher cover_url series volume subjects description"),
)
USERS = TableKind("users", (("reader", "age"), ("reader", "location")))
RATINGS = TableKind(
    "ratings",
    (("reader", "code"), ("reader", "record"), ("reader", "title", "author")),
    ("score", "other_code"),
)
STANDARD_KINDS = (BOOKS, USERS, RATINGS)
# What a table of ratings is when it has no scores.
LOANS, TO_READ = "loans", "to-read"
RATING_KINDS = (RATINGS.name, LOANS, TO_READ)

EXPECTED_COLUMNS = (
    "books need ISBN, Book-Title, Book-Author; users need User-ID, Age; "
    "ratings need User-ID, ISBN, Book-Rating"
)
