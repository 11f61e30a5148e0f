"""Reading the rows of another site's CSV export, in any of the formats in formats.py."""

import hashlib
import re
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import cached_property
from typing import Any

from catalog.books.codes import is_genuine, normalise_code
from catalog.books.matching import Citation
from catalog.core.dates import DateReader
from catalog.core.text import words
from catalog.imports.formats.columns import header_key
from catalog.imports.reading import cells
from catalog.imports.reading.layout import Layout, columns_named, find_header
from catalog.imports.reading.limits import MAX_CELL, ImportRefused
from catalog.ratings.models import Shelf
from catalog.reader_imports.formats import FORMATS, SHELVES, ExportFormat, format_of, headers_for
from catalog.reader_imports.lookalikes import check_columns
from catalog.reader_imports.report import UploadReport

MOST_ROWS = 50_000
# The reader's own shelves, and the books on them, counting a book once for each shelf.
MOST_SHELVES, MOST_SHELVED = 5000, 500_000
STARS = 5
LONGEST_SHELF_NAME = 120
_LINE_BREAK = re.compile(r"(?i)<br\s*/?>|</(?:div|li)>|\[return\]")
_TAG = re.compile(
    r"(?i)</?(?:a|b|i|u|s|p|em|strong|strike|blockquote|div|span|ul|ol|li|img|spoiler|pre|h\d)\b[^<>]*>"
)
# Goodreads' links to books and authors, such as [b:Emma|6969|Emma|Jane Austen|...].
_LINK = re.compile(r"\[(?:b|a|book|author):([^|\[\]]*)(?:\|[^\[\]]*)?\]")
_YES, _NO = ("true", "yes", "1"), ("", "false", "no", "0")


@dataclass
class ExportRow:
    citation: Citation
    # Fields of a Rating. A blank cell gives none.
    values: dict[str, Any]
    shelves: list[str]
    # The latest date in it.
    dated: datetime | None
    line: int
    site: str

    @cached_property
    def key(self) -> str:
        title, author, codes, _ = self.citation
        return hashlib.blake2b(
            repr((words(title) or title, words(author), codes[:1])).encode(), digest_size=16
        ).hexdigest()


def layout_of(name: str, lines: list[str]) -> Layout:
    def is_header(header: list[str]) -> bool:
        found = columns_named(header, headers_for(format_of(header))).keys()
        is_a_readers = bool(found & {"stars", "shelf", "shelves", "collections", "finished"})
        return is_a_readers and "title" in found and bool(found & {"author", "authors"})

    if layout := find_header(lines, is_header):
        columns = columns_named(layout.header, headers_for(format_of(layout.header)))
        check_columns(name, layout.header, layout.sample(lines), columns)
        return layout
    sites = ", ".join(each.site for each in FORMATS)
    raise ImportRefused(
        f"{name} is not an export from {sites} or bookrec. It needs "
        "the columns Title and Author, and My Rating or Exclusive Shelf."
    )


def read_export(name: str, lines: list[str], report: UploadReport) -> list[ExportRow]:
    layout = layout_of(name, lines)
    export_format = format_of(layout.header)
    headers = headers_for(export_format)
    columns = columns_named(layout.header, headers)
    if export_format.is_unquoted and _is_as_the_site_wrote_it(layout, lines):
        layout = layout._replace(dialect={"delimiter": "\t", "quotechar": None})
    fewest = 1 + max(columns.get(each, 0) for each in ("title", "author", "authors"))
    # Imported here, to keep pandas out of the web processes.
    from catalog.imports.reading.tables import read_rows

    table = read_rows(name, lines, layout, columns, fewest)
    if len(table.rows) + len(table.rejected) > MOST_ROWS:
        raise ImportRefused(f"{name} has more than {MOST_ROWS:,} books. Split it.")
    table.add_blank(*headers)
    if export_format.rewrite:
        records = table.records()
        for record in records.values():
            export_format.rewrite(record)
        table.set_records(records)
    table.parse(
        deleted=_not_deleted,
        shelf=_not_ignored,
        title=cells.title,
        author=cells.name,
        authors=lambda cell: cells.name(cell.partition(",")[0]),
    )
    is_total = table.rows.title.isin(["Total", "TOTAL"]) & table.rows.author.eq("")
    table.reject(table.rows.title[is_total & table.rows.authors.eq("")].map(lambda _: "a total"))
    _check_scale(name, table.rows.stars)
    dated = ("started", "finished", "added", "changed", "readings")
    dates = DateReader(cell for each in dated for cell in table.rows[each])

    report.counts["rejected"] = len(table.rejected)
    for line, cause in table.rejected.items():
        report.note("", f"left out: {cause}", line)
    rows = []
    shelves: set[str] = set()
    shelved = 0
    for line, record in table.records().items():
        problems: list[str] = []
        row = _row(record, line, export_format.site.lower(), dates, problems)
        row.values["shelf"] = row.values["shelf"] or _unstated_shelf(table.headers)
        if _is_private(record, table.headers, export_format, problems):
            row.values["is_private"] = True
        rows.append(row)
        shelves.update(row.shelves)
        shelved += len(row.shelves)
        if len(shelves) > MOST_SHELVES:
            raise ImportRefused(f"{name} names more than {MOST_SHELVES:,} shelves.")
        if shelved > MOST_SHELVED:
            raise ImportRefused(
                f"{name} puts books on shelves more than {MOST_SHELVED:,} times. Split it."
            )
        for problem in problems:
            report.note(row.citation.title, problem, line)
    return rows


def _not_deleted(cell: str) -> str:
    if header_key(cell) not in _NO:
        raise ValueError("you had deleted it")
    return cell


def _not_ignored(shelf: str) -> str:
    if header_key(shelf) == "ignored":
        raise ValueError("you had marked it as a book to ignore")
    return shelf


def _unstated_shelf(headers: Mapping[str, str]) -> str:
    """For a book with no shelf, score, date or review. Only some files list just what was read."""
    is_list_of_reads = "collections" in headers or any(
        header_key(headers.get(column, "")) in ("myrating", "dateread")
        for column in ("stars", "finished")
    )
    return Shelf.READ.value if is_list_of_reads and "shelf" not in headers else Shelf.TO_READ.value


def _is_private(
    record: dict[str, str], columns: Container[str], site: ExportFormat, problems: list[str]
) -> bool:
    """A book here cannot be for followers alone, so all that was not public becomes private."""
    privacy = header_key(record["privacy"])
    if privacy == "private" or header_key(record["private"]) not in _NO:
        return True
    if "privacy" in columns and privacy not in ("public", "everyone"):
        problems.append("kept private, since the file does not say that it was public")
        return True
    if site.why_reviews_are_private and record["review"].strip():
        problems.append(f"kept private, since {site.why_reviews_are_private}")
        return True
    return False


def _is_as_the_site_wrote_it(layout: Layout, lines: list[str]) -> bool:
    """Rather than saved again by a spreadsheet, which does quote."""
    tabs = len(layout.header) - 1
    is_raw = all(line.count("\t") == tabs for line in lines[layout.start :] if line.strip())
    is_quoted = any(
        '""' in line or re.search(r'(^|\t)"[^\t"]*,[^\t"]*"(\t|$)', line) for line in lines
    )
    return layout.dialect["delimiter"] == "\t" and is_raw and not is_quoted


def _check_scale(name: str, stars: Iterable[str]) -> None:
    given = [number for number in map(cells.number, stars) if number]
    if sum(number > STARS for number in given) > max(1, len(given) // 10):
        raise ImportRefused(f"{name} has ratings above {STARS}. They must be out of {STARS} stars.")


def _row(
    record: dict[str, str], line: int, site: str, dates: DateReader, problems: list[str]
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
    started = read("started", dates.one) or started
    finished = read("finished", dates.one) or finished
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
        is_marked = header_key(record["spoiler"]) in _YES
        values["has_spoilers"] = is_marked or "<spoiler" in record["review"].lower()

    values["shelf"], shelves = _shelves(record, values)
    written = " ".join(record[column] for column in ("isbn", "other_isbns", "asin"))
    numbers = re.findall(r"[0-9A-Za-z][\w.+-]*", written[:2000])
    codes = tuple(dict.fromkeys(normalise_code(each) for each in numbers if is_genuine(each)))
    citation = Citation(
        record["title"], record["author"] or record["authors"], codes, cells.year(record["year"])
    )
    days = [started, finished, read("added", dates.one), read("changed", dates.one)]
    latest: date | None = max(filter(None, days), default=None)
    dated = datetime.combine(latest, time(), UTC) if latest else None
    return ExportRow(citation, values, shelves, dated, line, site)


def _shelves(record: dict[str, str], values: dict[str, Any]) -> tuple[str, list[str]]:
    """Which of our shelves the row shows it to be on, and the reader's own, for collections."""
    exclusive = _names(record["shelf"]) + _names(record["collections"])
    names = exclusive + _names(record["shelves"])
    shelf: str
    if stated := [SHELVES[key] for key in map(header_key, names) if key in SHELVES]:
        shelf = stated[0]
    elif values.keys() & {"score", "finished_on", "review"}:
        shelf = Shelf.READ
    elif "started_on" in values:
        shelf = Shelf.READING
    else:
        shelf = ""
    built_in = {"read", "toread", "currentlyreading", "yourlibrary"}
    built_in |= {key for key in map(header_key, exclusive or names) if SHELVES.get(key) == shelf}
    return str(shelf), [name for name in dict.fromkeys(names) if header_key(name) not in built_in]


def _names(cell: str) -> list[str]:
    names = cell[:MAX_CELL].split(",") if cell.strip() else []
    return list(filter(None, (cells.text(name)[:LONGEST_SHELF_NAME] for name in names)))


def _plain(cell: str) -> str:
    """Only tags that these sites write are removed, so that "a < b" and "<3" stay."""
    text = _LINE_BREAK.sub("\n", cell[: 5 * MAX_CELL].replace("</p>", "\n\n"))
    lines = _LINK.sub(r"\1", _TAG.sub("", text)).strip().splitlines()
    return "\n".join(cells.text(line, 5 * MAX_CELL) for line in lines).strip()
