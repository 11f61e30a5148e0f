"""The tables that can be imported, and the headers that they go by."""

from collections.abc import Sequence
from typing import NamedTuple

from catalog.text import words


class Format(NamedTuple):
    kind: str
    # Each column's headers. The first is Book-Crossing's, and the earlier one wins.
    headers: dict[str, tuple[str, ...]]
    required: tuple[str, ...]

    def positions(self, header: Sequence[str]) -> dict[str, int]:
        spelled = [header_key(cell) for cell in header]
        return {
            column: spelled.index(header_key(name))
            for column, names in self.headers.items()
            for name in reversed(names)
            if header_key(name) in spelled
        }

    def describe(self) -> str:
        return f"{self.kind} need " + ", ".join(self.headers[name][0] for name in self.required)


_READER = ("User-ID", "User", "Reader-ID", "Reader")
_CODE = ("ISBN", "ISBN-10", "ISBN-13", "ASIN")

RATINGS = Format(
    "ratings",
    {"reader": _READER, "code": _CODE, "score": ("Book-Rating", "Rating", "Score")},
    required=("reader", "code", "score"),
)
BOOKS = Format(
    "books",
    {
        "code": _CODE,
        # For rows whose first ISBN column is blank.
        "other_code": ("ISBN-13",),
        "title": ("Book-Title", "Title"),
        "author": ("Book-Author", "Author", "Authors"),
        "year": ("Year-Of-Publication", "Year", "Publication-Year"),
        "publisher": ("Publisher",),
        "cover_url": ("Image-URL-L", "Image-URL-M", "Image-URL", "Image-URL-S"),
        "series": ("Series",),
        "volume": ("Volume",),
        "subjects": ("Subjects", "Subject", "Genres", "Genre"),
        "description": ("Description", "Summary"),
    },
    required=("code", "title", "author"),
)
USERS = Format(
    "users",
    {"reader": _READER, "location": ("Location",), "age": ("Age",)},
    required=("reader", "age"),
)
FORMATS = (BOOKS, USERS, RATINGS)

EXPECTED_COLUMNS = "; ".join(each.describe() for each in FORMATS)


def header_key(cell: str) -> str:
    return "".join(words(cell))


def recognise(header: Sequence[str]) -> list[Format]:
    return [each for each in FORMATS if set(each.required) <= each.positions(header).keys()]
