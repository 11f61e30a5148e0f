"""From a file's bytes to columns of text, with each row's line."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from catalog.imports import formats
from catalog.imports.limits import MAX_COLUMNS, MAX_LINES, Refusal

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 50
BLOCK_RECORDS = 20_000


class NotATable(Refusal):
    pass


@dataclass
class Table:
    """One file. Each of its rows is either in `rows`, indexed by line, or in `rejected`."""

    name: str
    kind: str
    # The file's own header for each of our columns that it has.
    headers: dict[str, str]
    lines: list[str]
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    rejected: dict[int, str] = field(default_factory=dict)

    def reject(self, causes: "pd.Series[Any]") -> None:
        """Take out the rows that have a cause."""
        causes = causes.dropna()
        if len(causes):
            self.rejected.update(zip(causes.index.tolist(), causes.tolist(), strict=True))
            self.rows = self.rows.drop(causes.index)


def read_table(name: str, data: bytes) -> Table:
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise Refusal(f"{name} has more than {MAX_LINES:,} lines. Split it.")
    lines = decode_lines(data)
    header_at, header, table_format, dialect = _find_header(name, lines)
    if len(header) > MAX_COLUMNS:
        raise Refusal(f"{name} has more than {MAX_COLUMNS} columns.")
    # Book-Crossing's dialect quotes every header, and writes a quote as \" rather than "".
    if dialect["delimiter"] == ";" and lines[header_at].lstrip("\ufeff").startswith('"'):
        dialect["escapechar"] = "\\" if b'\\"' in data else None

    positions = table_format.positions(header)
    table = Table(name, table_format.kind, {c: header[at] for c, at in positions.items()}, lines)
    fewest = 1 + max(positions[column] for column in table_format.required)
    if table_format is formats.USERS:
        fewest = 1 + positions["reader"]
    blocks = []
    for numbers, records in _blocks(table, header_at + 1, header, fewest, dialect):
        columns = {column: _column(records, at) for column, at in positions.items()}
        blocks.append(pd.DataFrame(columns, index=np.array(numbers, np.int64), dtype=object))
    table.rows = pd.concat(blocks)
    for column in table_format.headers.keys() - positions.keys():
        table.rows[column] = pd.Series("", table.rows.index, dtype=object)
    return table


def decode_lines(data: bytes) -> list[str]:
    # Unrestricted, the library reads Book-Crossing as cp1250; and junk in a row is no reason
    # to give up on the file.
    guess = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252", "latin_1"], threshold=100
    ).best()
    return io.TextIOWrapper(io.BytesIO(data), guess.encoding).readlines() if guess else []


def _find_header(
    name: str, lines: Sequence[str]
) -> tuple[int, list[str], formats.Format, dict[str, Any]]:
    for at, line in enumerate(lines[:HEADER_WITHIN_LINES]):
        for separator in SEPARATORS:
            dialect = {"delimiter": separator, "skipinitialspace": True}
            header = next(csv.reader([line[:10_000].lstrip("\ufeff")], **dialect))  # type: ignore[arg-type]
            match formats.recognise(header):
                case [table_format]:
                    return at, header, table_format, dialect
                case [_, _, *_] as several:
                    kinds = " and ".join(each.kind for each in several)
                    raise Refusal(f"{name} mixes {kinds}. Save each as a file of its own.")
    raise NotATable(
        f"{name} has no header row that names the columns expected: {formats.EXPECTED_COLUMNS}."
    )


def _blocks(
    table: Table, start: int, header: list[str], fewest: int, dialect: dict[str, Any]
) -> Iterator[tuple[list[int], list[list[str]]]]:
    """Records as wide as the header, with their line numbers. Others are rejected or blank."""
    width = len(header)
    numbers: list[int] = []
    records: list[list[str]] = []
    for number, cells in _records(table.lines, start, width, dialect):
        if cells is None:
            table.rejected[number] = "a quotation mark is misplaced or never closed"
            continue
        if len(cells) != width or not cells[0] or cells[0] == header[0]:
            if not "".join(cells).strip():
                continue
            if cells == header:
                table.rejected[number] = "the header, repeated"
                continue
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
    return np.fromiter(map(seen.setdefault, cells, cells), object, len(cells))
