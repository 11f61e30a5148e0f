"""The exports of Goodreads, StoryGraph and LibraryThing. Columns are found by their headers."""

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from typing import Any

from catalog.books.codes import is_genuine, normalise_code
from catalog.books.matching import Citation
from catalog.core.text import words
from catalog.imports.formats.columns import header_key
from catalog.imports.reading import cells
from catalog.imports.reading.layout import Layout, columns_named, find_header
from catalog.imports.reading.limits import MAX_CELL, Refusal
from catalog.imports.reading.tables import read_rows
from catalog.ratings.models import Shelf
from catalog.reader_imports.dates import DateReader

MOST_ROWS = 50_000
STARS = 5
LONGEST_SHELF_NAME = 120
HEADERS = {
    "title": ["Title"],
    "author": ["Author", "Primary Author"],
    "authors": ["Authors"],
    "isbn": ["ISBN", "ISBN/UID"],
    "other_isbns": ["ISBN13", "ISBNs"],
    "year": ["Original Publication Year", "Date", "Year Published"],
    "stars": ["My Rating", "Star Rating", "Rating"],
    "shelf": ["Exclusive Shelf", "Read Status", "Shelf"],
    "shelves": ["Bookshelves", "Tags"],
    "collections": ["Collections"],
    "started": ["Date Started"],
    "finished": ["Date Read", "Last Date Read"],
    "readings": ["Dates Read"],
    "added": ["Date Added", "Entry Date"],
    "review": ["My Review", "Review"],
    "spoiler": ["Spoiler"],
    "note": ["Private Notes", "Private Comment", "Private Comments"],
    "comment": ["Comment", "Comments"],
}
# A header that only that site writes. Any other export is taken to be from Goodreads.
SERVICES = {"Authors": "storygraph", "Primary Author": "librarything"}
SHELVES = {
    header_key(name): shelf
    for shelf, names in {
        Shelf.READ: "read, finished, read but unowned",
        Shelf.TO_READ: "to read, want to read, wishlist",
        Shelf.READING: "currently reading, reading, paused",
        Shelf.UNFINISHED: "did not finish, dnf, abandoned, unfinished",
    }.items()
    for name in names.split(", ")
}
_LINE_BREAK = re.compile(r"(?i)<br\s*/?>|</(?:div|li)>|\[return\]")
_TAG = re.compile(
    r"(?i)</?(?:a|b|i|u|s|p|em|strong|strike|blockquote|div|span|ul|ol|li|img|spoiler|pre|h\d)\b[^<>]*>"
)


@dataclass
class ExportRow:
    citation: Citation
    # Fields of an entry. A blank cell gives none.
    values: dict[str, Any]
    shelves: list[str]
    # The latest date in it.
    dated: datetime | None
    line: int
    service: str

    @property
    def key(self) -> str:
        title, author, codes, _ = self.citation
        return hashlib.blake2b(
            repr((words(title) or title, words(author), codes[:1])).encode(), digest_size=16
        ).hexdigest()


@dataclass
class Export:
    rows: list[ExportRow] = field(default_factory=list)
    rejected: int = 0
    # Each has a line, a title and what is wrong.
    problems: list[tuple[int, str, str]] = field(default_factory=list)


def layout_of(name: str, lines: list[str]) -> Layout:
    def is_header(header: list[str]) -> bool:
        found = columns_named(header, HEADERS).keys()
        is_library = bool(found & {"stars", "shelf", "shelves", "collections", "finished"})
        return is_library and "title" in found and bool(found & {"author", "authors"})

    if layout := find_header(lines, is_header):
        return layout
    raise Refusal(
        f"{name} is not an export from Goodreads, StoryGraph, LibraryThing or bookrec. It needs "
        "the columns Title and Author, and My Rating or Exclusive Shelf."
    )


def read_export(name: str, lines: list[str]) -> Export:
    layout = layout_of(name, lines)
    columns = columns_named(layout.header, HEADERS)
    if layout.dialect["delimiter"] == "\t" and "Primary Author" in layout.header:
        layout = _as_librarything_writes(layout, lines)
    fewest = 1 + max(columns.get(each, 0) for each in ("title", "author", "authors"))
    table = read_rows(name, lines, layout, columns, fewest)
    if len(table.rows) + len(table.rejected) > MOST_ROWS:
        raise Refusal(f"{name} has more than {MOST_ROWS:,} books. Split it.")
    table.add_blank(*HEADERS)
    table.parse(
        title=cells.title,
        author=cells.name,
        authors=lambda cell: cells.name(cell.partition(",")[0]),
    )
    _check_scale(name, table.rows.stars)
    dates = DateReader(
        c for each in ("started", "finished", "added", "readings") for c in table.rows[each]
    )

    service = next((SERVICES[each] for each in layout.header if each in SERVICES), "goodreads")
    export = Export(rejected=len(table.rejected))
    export.problems = [(line, "", f"left out: {cause}") for line, cause in table.rejected.items()]
    for line, record in zip(table.rows.index.tolist(), table.rows.to_dict("records"), strict=True):
        problems: list[str] = []
        row = _row({str(key): cell for key, cell in record.items()}, line, service, dates, problems)
        export.rows.append(row)
        export.problems += [(line, row.citation.title, problem) for problem in problems]
    return export


def _as_librarything_writes(layout: Layout, lines: list[str]) -> Layout:
    """It quotes nothing, so a title may begin with a quotation mark. A spreadsheet does quote."""
    tabs = len(layout.header) - 1
    is_raw = all(line.count("\t") == tabs for line in lines[layout.start :] if line.strip())
    is_quoted = any(
        '""' in line or re.search(r'(^|\t)"[^\t"]*,[^\t"]*"(\t|$)', line) for line in lines
    )
    return (
        layout._replace(dialect={"delimiter": "\t", "quotechar": None})
        if is_raw and not is_quoted
        else layout
    )


def _check_scale(name: str, stars: Iterable[str]) -> None:
    given = [number for number in map(cells.number, stars) if number]
    if sum(number > STARS for number in given) > max(1, len(given) // 10):
        raise Refusal(f"{name} has ratings above {STARS}. They must be out of {STARS} stars.")


def _row(
    record: dict[str, str], line: int, service: str, dates: DateReader, problems: list[str]
) -> ExportRow:
    def read(column: str, parse: Callable[[str], Any]) -> Any:
        """A bad cell is reported, and the rest of its row is kept."""
        try:
            return parse(record[column]) if record[column].strip() else None
        except ValueError as error:
            problems.append(str(error))
            return None

    def text(cell: str) -> str:
        if len(plain := _plain(cell)) > MAX_CELL:
            problems.append(f"a text was cut to {MAX_CELL:,} characters")
        return plain[:MAX_CELL]

    started, finished = read("readings", dates.last_reading) or (None, None)
    if finished and "," in record["readings"]:
        problems.append(
            "only the last of its readings was kept, since a book has one pair of dates"
        )
    started, finished = (
        read("started", dates.one) or started,
        read("finished", dates.one) or finished,
    )
    values = {
        "score": read("stars", lambda cell: cells.score(cell, STARS)),
        "started_on": started,
        "finished_on": finished,
        "review": read("review", text),
        "note": read("note", text),
    }
    if comment := read("comment", text):
        values["note"] = "\n\n".join(filter(None, [values["note"], comment]))
    values = {name: value for name, value in values.items() if value}
    if "review" in values:
        is_marked = header_key(record["spoiler"]) in ("true", "yes", "1")
        values["has_spoilers"] = is_marked or "<spoiler" in record["review"].lower()

    standing = _names(record["shelf"]) + _names(record["collections"])
    names = standing + _names(record["shelves"])
    stated = [SHELVES[key] for key in map(header_key, names) if key in SHELVES]
    is_done = "score" in values or finished or "review" in values
    # An exclusive shelf of the reader's own is one for books that are not on "read".
    implied = Shelf.READING if started else Shelf.TO_READ if record["shelf"].strip() else Shelf.READ
    values["shelf"] = (stated[0] if stated else Shelf.READ if is_done else implied).value
    built_in = {"read", "toread", "currentlyreading", "yourlibrary"}
    built_in |= {
        key for key in map(header_key, standing or names) if SHELVES.get(key) == values["shelf"]
    }
    shelves = [name for name in names if header_key(name) not in built_in]
    numbers = re.findall(r"[0-9A-Za-z][\w.+-]*", f"{record['isbn']} {record['other_isbns']}"[:2000])
    codes = tuple(dict.fromkeys(normalise_code(each) for each in numbers if is_genuine(each)))
    citation = Citation(
        record["title"], record["author"] or record["authors"], codes, cells.year(record["year"])
    )
    latest: date | None = max(
        filter(None, [started, finished, read("added", dates.one)]), default=None
    )
    return ExportRow(
        citation,
        values,
        list(dict.fromkeys(shelves)),
        datetime.combine(latest, time(), UTC) if latest else None,
        line,
        service,
    )


def _names(cell: str) -> list[str]:
    names = cell[:MAX_CELL].split(",") if cell.strip() else []
    return list(filter(None, (cells.text(name)[:LONGEST_SHELF_NAME] for name in names)))


def _plain(cell: str) -> str:
    """Only tags that these sites write are removed, so that "a < b" and "<3" stay."""
    text = _LINE_BREAK.sub("\n", cell[: 5 * MAX_CELL].replace("</p>", "\n\n"))
    lines = _TAG.sub("", text).strip().splitlines()
    return "\n".join(cells.text(line, 5 * MAX_CELL) for line in lines).strip()
