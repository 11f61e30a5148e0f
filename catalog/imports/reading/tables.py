"""From a file's lines to columns of text, with each row's line."""

import csv
import io
import re
from bisect import bisect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from catalog.imports.formats.base import ImportFormat, RawTable
from catalog.imports.formats.book_rows import DAMAGED
from catalog.imports.reading.layout import Layout
from catalog.imports.reading.limits import MAX_COLUMNS, ImportRefused

BLOCK_RECORDS = 20_000


@dataclass
class FileLines:
    """A file's lines, and how they divide into cells."""

    lines: list[str]
    dialect: dict[str, Any]
    width: int
    # The positions of the columns that are read.
    wanted: set[int]

    def row_at(self, line: int) -> str:
        """Without the cells that were left out, which may name a library's borrowers."""
        if len(self.wanted) == self.width:
            return self.lines[line - 1].rstrip("\n")
        _, cells = next(_records(self.lines, line - 1, self.width, self.dialect))
        if cells is None or len(cells) != self.width:
            # Any of its cells may belong to a column that was left out.
            return ""
        row = io.StringIO()
        writer = csv.writer(row, delimiter=self.dialect.get("delimiter", ","))
        writer.writerow(cell if at in self.wanted else "" for at, cell in enumerate(cells))
        return row.getvalue().removesuffix("\r\n")


@dataclass(kw_only=True)
class ImportTable(RawTable):
    """One table of a file. Each of its rows is either in `rows` or in `rejected`."""

    text: FileLines
    # The position of each of our columns that the file has.
    positions: Mapping[str, int] = field(default_factory=dict)
    # For rows that were kept though a cell was left out: their lines, by cause.
    remarks: dict[str, list[int]] = field(default_factory=dict)
    # The headers of the file's columns that are not imported.
    left_out_columns: Sequence[str] = ()
    # What its ratings are out of, if the operator or its format says.
    scale: int | None = None

    @property
    def ends_in_broken_row(self) -> bool:
        """As a file does whose writing was broken off. Ask before its cells are cleaned."""
        text, last = self.text, max([*self.rows.index[-1:], *self.rejected], default=0)
        if not last:
            return False
        _, cells = next(_records(text.lines, last - 1, text.width, text.dialect))
        is_short = cells is None or len(cells) < text.width
        return DAMAGED in self.rejected.get(last, "") or (
            is_short and not text.lines[-1].endswith("\n")
        )

    def remark(self, causes: Mapping[Any, str]) -> None:
        """`causes` are by line, and "" where there is none."""
        found: dict[str, list[int]] = {}
        for line, cause in causes.items():
            if cause:
                found.setdefault(cause, []).append(int(line))
        # Not in place, since the tables of one file begin with one dict.
        self.remarks = self.remarks | {
            cause: self.remarks.get(cause, []) + lines for cause, lines in found.items()
        }

    def place_of(self, line: int) -> int:
        """The line, or in a converted file, which has no lines of its own, the record's number."""
        return bisect(self._first_lines, line) if self.converted_by else line

    @cached_property
    def _first_lines(self) -> list[int]:
        return sorted([*self.rows.index.tolist(), *self.rejected])

    def rejected_cells(self, line: int, *columns: str) -> list[str]:
        """What a row had in these columns. If its cells do not line up, that may be any of them."""
        text, places = self.text, [self.positions[c] for c in columns if c in self.positions]
        _, cells = next(_records(text.lines, line - 1, text.width, text.dialect))
        if cells is None:
            cells = re.split(r'[,;\t|"]', text.lines[line - 1])
        elif len(cells) == text.width:
            cells = [cells[at] for at in places]
        return [cell for cell in cells if places and cell.strip()]

    def add_blank(self, *columns: str) -> None:
        """Add those of the columns that the file lacks."""
        for column in set(columns) - set(self.rows):
            self.rows[column] = pd.Series("", self.rows.index, dtype=object)

    def parse(self, **parsers: Callable[[str], Any]) -> None:
        """Parse each distinct cell once. A row is rejected for its first bad cell."""
        self.add_blank(*parsers)
        for column, parser in parsers.items():
            texts = self.rows[column].tolist()
            values: dict[str, Any] = {}
            causes: dict[str, str] = {}
            for text in dict.fromkeys(texts):
                try:
                    values[text] = parser(text)
                except ValueError as error:
                    causes[text] = str(error)
            lines = self.rows.index
            parsed = np.fromiter(map(values.get, texts), object, len(texts))
            self.rows[column] = pd.Series(parsed, lines, dtype=object)
            if causes:
                self.reject(pd.Series(list(map(causes.get, texts)), lines, dtype=object))


def read_rows(
    name: str,
    lines: list[str],
    layout: Layout,
    columns: Mapping[str, int],
    fewest: int,
    own_format: ImportFormat | None = None,
) -> ImportTable:
    """`columns` gives the position of each that is wanted. A row needs `fewest` cells."""
    if len(layout.header) > MAX_COLUMNS:
        raise ImportRefused(f"{name} has more than {MAX_COLUMNS} columns.")
    lines, dialect = layout.unwrapped(lines), dict(layout.dialect)
    if "escapechar" in dialect and not any('\\"' in line for line in lines):
        del dialect["escapechar"]
    text = FileLines(lines, dialect, len(layout.header), set(columns.values()))
    headers = {column: layout.header[at] for column, at in columns.items()}
    table = ImportTable(name, "", headers, pd.DataFrame(), text=text, positions=columns)
    table.headed_as = own_format.name if own_format else ""
    blocks = []
    for numbers, records in _blocks(table, layout, fewest, own_format):
        cells = {column: _column(records, at) for column, at in columns.items()}
        blocks.append(pd.DataFrame(cells, index=np.array(numbers, np.int64), dtype=object))
    table.rows = pd.concat(blocks)
    if "left_out" in columns:
        table.reject(table.rows.left_out[table.rows.left_out.ne("")])
    return table


def _blocks(
    table: ImportTable, layout: Layout, fewest: int, own_format: ImportFormat | None
) -> Iterator[tuple[list[int], list[list[str]]]]:
    """Records as wide as the header, with their line numbers. Others are rejected or blank."""
    header, width, dialect = layout.header, table.text.width, table.text.dialect
    numbers: list[int] = []
    records: list[list[str]] = []
    for number, cells in _records(table.text.lines, layout.start, width, dialect):
        if cells is None:
            table.rejected[number] = "a quotation mark is misplaced or never closed"
            continue
        if own_format:
            cells = own_format.mend_row(header, cells)
        if len(cells) != width or not cells[0] or cells[0] == header[0]:
            if not "".join(cells).strip():
                continue
            if cells == header:
                table.rejected[number] = "the header, repeated"
                continue
            inner = _single_line(cells[0], width, dialect) if len(cells) == 1 else None
            if inner and len(inner) == width:
                # A spreadsheet took this line for one cell.
                cells = inner
            if len(cells) < fewest or "".join(cells[width:]).strip():
                table.rejected[number] = f"{len(cells)} cells where the header has {width}"
                continue
            cells = (cells + [""] * width)[:width]
        numbers.append(number)
        records.append(cells)
        if len(records) == BLOCK_RECORDS:
            yield numbers, records
            numbers, records = [], []
    yield numbers, records


def _records(
    lines: Sequence[str], start: int, width: int, dialect: dict[str, Any]
) -> Iterator[tuple[int, list[str] | None]]:
    """Each record with its first line's number, or None where a line cannot be read.

    An unclosed quote would swallow the lines after it, so those are read again.
    """
    while start < len(lines):
        reader = csv.reader(
            map(lines.__getitem__, range(start, len(lines))), strict=True, **dialect
        )
        read = 0
        try:
            for cells in reader:
                if reader.line_num > read + 1 and len(cells) != width:
                    break
                yield start + read + 1, cells
                read = reader.line_num
            else:
                return
        except csv.Error:
            pass
        first = start + read
        start = max(start + reader.line_num - 1, first + 1)
        for at in range(first, start):
            yield at + 1, _single_line(lines[at], width, dialect)


def _single_line(line: str, width: int, dialect: dict[str, Any]) -> list[str] | None:
    """Text after a closing quote is harmless as long as the cells come out right."""
    try:
        cells = next(csv.reader([line.rstrip("\n") + "\n"], **dialect))
    except csv.Error:
        return None
    is_sound = not cells or "\n" not in cells[-1]
    return cells if is_sound and (len(cells) == width or '"' not in line) else None


def _column(records: list[list[str]], at: int) -> NDArray[np.object_]:
    """Ratings repeat their readers and scores, so equal cells are made to share one string."""
    cells = list(map(itemgetter(at), records))
    seen: dict[str, str] = {}
    return np.fromiter(map(seen.setdefault, cells, cells, strict=True), object, len(cells))
