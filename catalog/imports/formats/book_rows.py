"""The rows of the books table, as a format whose records are not rows writes them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from catalog.books.credits import turned_round
from catalog.books.models import MAX_NAME, MAX_TITLE, Role
from catalog.imports.formats.base import LEFT_OUT
from catalog.imports.formats.columns import HEADERS

# A row with a longer one would be rejected.
LONGEST_CELL = 20_000

DAMAGED = "the record is damaged or cut short"
DELETED = "the record is marked as deleted"
VIDEO, MUSIC, MAP = "a video, not a book", "music, not a book", "a map or an atlas, not a book"
SOFTWARE, OBJECT = "a game or software, not a book", "a picture, a kit or an object, not a book"
SERIAL = "a serial, not a book"
OTHER_MEDIA = (VIDEO, MUSIC, MAP, SOFTWARE, OBJECT, SERIAL)


class BookRow(NamedTuple):
    """The names are those of the standard columns."""

    record: str = ""
    title: str = ""
    author: str = ""
    code: str = ""
    left_out: str = ""
    contributors: str = ""
    other_titles: str = ""
    year: str = ""
    publisher: str = ""
    series: str = ""
    volume: str = ""
    subjects: str = ""
    description: str = ""
    pages: str = ""
    language: str = ""
    audience: str = ""
    format: str = ""
    call_number: str = ""
    class_numbers: str = ""
    barcode: str = ""
    available: str = ""
    cover_url: str = ""


def with_header(rows: Iterable[BookRow]) -> Iterator[Sequence[str]]:
    yield [LEFT_OUT if name == "left_out" else HEADERS[name][0] for name in BookRow._fields]
    for row in rows:
        names = (row.title, row.series, row.publisher, row.author)
        fits = max(map(len, names)) <= MAX_NAME and max(map(len, row)) <= LONGEST_CELL
        yield row if fits else _cut_to_fit(row)


def _cut_to_fit(row: BookRow) -> BookRow:
    """A very long title or summary is sound cataloguing, and no reason to lose the book."""
    longest = {"title": MAX_TITLE, "series": MAX_NAME, "publisher": MAX_NAME, "author": MAX_NAME}
    cells = row._asdict().items()
    return BookRow._make(_cut(cell, longest.get(name, LONGEST_CELL)) for name, cell in cells)


def _cut(cell: str, most: int) -> str:
    return cell if len(cell) <= most else cell[:most].rsplit(" ", 1)[0].rstrip(",;:")


def several(values: Iterable[str]) -> str:
    """One cell of distinct values."""
    return "; ".join([value.replace(";", ",") for value in dict.fromkeys(values) if value])


def in_reading_order(heading: str) -> str:
    """In a cell, "Abū al-Khayr, ʻAlī" might be taken for two people."""
    parts = heading.split(", ")
    return turned_round(*parts) if len(parts) == 2 else heading


def credit_cells(people: Iterable[tuple[str, str]]) -> tuple[str, str]:
    """The `author` and `contributors` cells, from names with their roles."""
    credits = [name if role == Role.AUTHOR else f"{name} [{role}]" for name, role in people if name]
    return several(credits[:1]), several(credits[1:])
