"""Reading and checking all of an import's files, before anything is written."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from catalog.core.text import words
from catalog.imports import uploads
from catalog.imports.formats import goodbooks
from catalog.imports.formats.columns import EXPECTED_COLUMNS
from catalog.imports.reading import cells
from catalog.imports.reading.cleaning import clean
from catalog.imports.reading.layout import decode_lines
from catalog.imports.reading.limits import Allowance, Refusal
from catalog.imports.reading.recognition import NotATable, recognise
from catalog.imports.reading.tables import Table
from catalog.imports.storing import sources
from catalog.jobs.progress import Progress

# In a payload's `columns`, the key of what is stated for every file. The others are positions.
EVERY_FILE = "*"


@dataclass
class Contents:
    tables: list[Table] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    source: str = ""


def read_import(payload: dict[str, Any], progress: Progress, heads_only: bool = False) -> Contents:
    """`heads_only` tries the first rows of each file, which is quick enough for a request."""
    contents, stated = Contents(), payload["columns"]
    with uploads.opened(payload["files"]) as parts:
        allowance = Allowance()
        for part in [] if heads_only else parts:
            progress(f"Reading {part.name}")
            part.measure(allowance)
        for at, part in enumerate(parts):
            progress(f"Reading {part.name}", at / len(parts))
            lines = decode_lines(part.head() if heads_only else part.read())
            own = stated.get(str(at))
            try:
                reading = recognise(part.name, lines, own or stated.get(EVERY_FILE, {}))
                contents.tables += reading.tables(lines, payload["unrated"])
            except NotATable:
                is_left_out = own and not any(own.values())
                if not part.is_optional and not is_left_out:
                    raise
                contents.skipped.append(part.name)
    tables = contents.tables
    if not tables:
        raise Refusal(f"No file has the columns expected: {EXPECTED_COLUMNS}.")

    contents.source = payload["source"] or sources.default_source(tables)
    is_goodbooks = contents.source == goodbooks.SOURCE or any(map(goodbooks.has_its_books, tables))
    goodbooks.mend(tables)
    for table in sorted(tables, key=lambda each: each.kind != "books"):
        implied = goodbooks.SCALE if is_goodbooks and _are_stars(table) else None
        has_both = table.kind != "books" and {"record", "code"} <= table.headers.keys()
        records = sources.known_records(tables, contents.source) if has_both else ()
        clean(table, contents.source, payload["scale"] or implied, records)
    _reject_contradictions([table for table in tables if table.kind == "books"])
    if not payload["source"]:
        sources.check_same_readers(tables, contents.source)
    return contents


def _are_stars(table: Table) -> bool:
    if table.kind != "ratings" or not goodbooks.has_its_headers(table):
        return False
    counts = table.rows.score.value_counts()
    above = [(cells.number(str(text)) or 0) > goodbooks.SCALE for text in counts.index]
    return bool(counts[above].sum() <= 0.02 * counts.sum())


def _reject_contradictions(tables: Sequence[Table]) -> None:
    """The first row for an ISBN counts, so a later one with another title would be lost unseen."""
    titles: dict[str, str] = {}
    for table in tables:
        rows = zip(
            table.rows.index, table.rows.code.tolist(), table.rows.title.tolist(), strict=True
        )
        causes = {
            line: "an earlier row gives this ISBN another title"
            for line, code, title in rows
            if (first := titles.setdefault(code, title)) != title and words(first) != words(title)
        }
        table.reject(pd.Series(causes, dtype=object))
