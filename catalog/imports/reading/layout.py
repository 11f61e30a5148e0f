"""Where a table starts in a file, and how its lines divide into cells."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import chardetng_py
import webencodings

from catalog.core.text import words
from catalog.imports.formats.columns import header_key

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 50
SAMPLE_ROWS = 200
# For each of our columns, the headers that it goes by. The earlier one wins.
HeaderNames = Mapping[str, Sequence[str]]


class Layout(NamedTuple):
    # The position of the first line after the header.
    start: int
    # All empty if the file has none.
    header: list[str]
    dialect: dict[str, Any]
    # Where a spreadsheet took each line for one cell, the separator that it then saved with.
    outer: str = ""

    def unwrapped(self, lines: list[str]) -> list[str]:
        return [_unwrap(line, self.outer) for line in lines] if self.outer else lines

    def sample(self, lines: list[str]) -> list[list[str]]:
        """The first rows that are as wide as the header."""
        head = self.unwrapped(lines[self.start : self.start + 5 * SAMPLE_ROWS])
        rows: list[list[str]] = []
        at = 0
        while at < len(head) and len(rows) < SAMPLE_ROWS:
            row, length = self._row_at(head, at)
            if len(row) == len(self.header) and head[at].strip(SEPARATORS + ' "\n'):
                rows.append(row)
            at += length
        return rows

    def _row_at(self, lines: list[str], at: int) -> tuple[list[str], int]:
        """Its cells, and how many lines it takes: a description or a review may have several."""
        reader = csv.reader(islice(lines, at, None), strict=True, **self.dialect)
        with suppress(csv.Error):
            if len(row := next(reader)) == len(self.header):
                return row, reader.line_num
        return _cells(lines[at], self.dialect), 1


def encoding_of(data: bytes) -> str:
    name: str = chardetng_py.detect(data, allow_utf8=True)
    # The detector gives Python's name for Thai, and webencodings knows only the web's.
    return name.replace("cp874", "windows-874")


def decode_lines(data: bytes, encoding: str = "") -> list[str]:
    text, _ = webencodings.decode(data, encoding or encoding_of(data))
    # Not StringIO, which takes four bytes for each character.
    data = text.removeprefix("\ufeff").encode()
    del text
    return io.TextIOWrapper(io.BytesIO(data), "utf-8").readlines()


def columns_named(header: Sequence[str], headers: HeaderNames) -> dict[str, int]:
    spelled = [header_key(cell) for cell in header]
    return {
        column: spelled.index(key)
        for column, names in headers.items()
        for name in reversed(names)
        if (key := header_key(name)) in spelled
    }


def find_header(lines: list[str], is_header: Callable[[list[str]], bool]) -> Layout | None:
    for at, line in enumerate(lines[:HEADER_WITHIN_LINES]):
        found = [
            each
            for each in _possible_layouts(line, at)
            if len(each.header) > 1 and is_header(each.header)
        ]
        if found:
            return _with_row_names(max(found, key=lambda each: _wrapped(each, lines)), lines)
    return None


def guess_layout(lines: list[str], is_data: Callable[[list[str]], bool]) -> Layout | None:
    """For a file whose header is unknown or missing: the layout that most lines agree with."""
    head = list(islice(((at, line) for at, line in enumerate(lines) if words(line[:200])), 60))
    layouts = [
        each for at, line in head for each in _possible_layouts(line, at) if len(each.header) > 1
    ]

    def shape(layout: Layout) -> tuple[str, str, int]:
        return layout.outer, layout.dialect["delimiter"], len(layout.header)

    counts = Counter(map(shape, layouts))
    if not counts:
        return None
    # Of equals, the widest, and then one that a spreadsheet wrapped.
    best = max(counts, key=lambda each: (counts[each], each[2], bool(each[0])))
    fitting = [each for each in layouts if shape(each) == best]
    # A spreadsheet pads a title with empty cells.
    first = next((each for each in fitting if sum(map(bool, each.header)) > 1), None)
    if first is None or 2 * len(fitting) < len(head):
        return None
    if is_data(first.header):
        return first._replace(start=first.start - 1, header=[""] * len(first.header))
    return first


def _possible_layouts(line: str, at: int) -> Iterator[Layout]:
    line = line[:20_000]
    forms = {"": line}
    for outer in ",;\t":
        first, *rest = _cells(line, {"delimiter": outer, "strict": True}) or [""]
        if first != line.rstrip("\n") and not any(rest):
            forms = {outer: first} | forms
    for outer, text in forms.items():
        for separator in SEPARATORS.replace(outer, ""):
            dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}
            # Book-Crossing's dialect quotes every cell, and writes a quote as \" rather than "".
            if separator == ";" and '";"' in text:
                dialect["escapechar"] = "\\"
            yield Layout(at + 1, _cells(text, dialect), dialect, outer)


def _wrapped(layout: Layout, lines: list[str]) -> int:
    """How many lines its outer separator can read. A header in one cell fits any."""
    if not layout.outer:
        return 0
    dialect = {"delimiter": layout.outer, "strict": True}
    return sum(bool(_cells(line, dialect)) for line in lines[: 5 * SAMPLE_ROWS])


def _with_row_names(layout: Layout, lines: list[str]) -> Layout:
    """R writes no header over its column of row numbers."""
    wider = layout._replace(header=["", *layout.header])
    rows = wider.sample(lines)
    is_numbered = rows and all(row[0].isdecimal() and row[-1] for row in rows[:2])
    return wider if is_numbered and len(rows) > 1 and not layout.sample(lines) else layout


def _cells(line: str, dialect: dict[str, Any]) -> list[str]:
    try:
        return next(csv.reader([line.rstrip("\n")], **dialect), [])
    except csv.Error:
        return []


def _unwrap(line: str, outer: str) -> str:
    cells = _cells(line, {"delimiter": outer})
    return (outer.join(cells).rstrip(outer) + "\n") if cells else line
