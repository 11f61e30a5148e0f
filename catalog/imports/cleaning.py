"""From a table's text to checked values. Nothing here touches the database."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from catalog.books.codes import normalise_code
from catalog.books.models import MAX_NAME, MAX_TITLE
from catalog.imports import cells
from catalog.imports.formats import RATINGS, header_key
from catalog.imports.limits import Refusal
from catalog.imports.tables import Table
from catalog.ratings.models import MAX_SCORE

_SLID_AUTHOR = re.compile(r'(.*)\\";(.*)"')


def clean(table: Table, scale: int | None) -> None:
    if table.kind == "books":
        _mend_shifted_rows(table)
        if "other_code" in table.headers:
            is_blank = table.rows.code.map(cells.is_missing).astype(bool)
            table.rows["code"] = table.rows.code.mask(is_blank, table.rows.other_code)
        _parse(
            table,
            code=_optional_code,
            title=_title,
            author=partial(cells.text, longest=MAX_NAME),
            year=cells.year,
            publisher=partial(cells.text, longest=MAX_NAME),
            cover_url=cells.cover_url,
            series=partial(cells.text, longest=MAX_TITLE),
            volume=cells.volume,
            subjects=cells.text,
            description=cells.paragraphs,
        )
    elif table.kind == "users":
        _parse(table, reader=cells.reader_id, location=_location, age=cells.age)
        _reject_labels(table)
    else:
        score = partial(cells.score, scale=scale or _own_scale(table))
        _parse(table, reader=cells.reader_id, code=normalise_code, score=score)


def _parse(table: Table, **parsers: Callable[[str], Any]) -> None:
    """Parse each distinct cell once. A row is rejected for its first bad cell."""
    for column, parser in parsers.items():
        texts = table.rows[column].tolist()
        values: dict[str, Any] = {}
        causes: dict[str, str] = {}
        for text in dict.fromkeys(texts):
            try:
                values[text] = parser(text)
            except ValueError as error:
                causes[text] = str(error)
        lines = table.rows.index
        parsed = np.fromiter(map(values.get, texts), object, len(texts))
        table.rows[column] = pd.Series(parsed, lines, dtype=object)
        if causes:
            table.reject(pd.Series(list(map(causes.get, texts)), lines, dtype=object))


def _own_scale(table: Table) -> int:
    """Book-Crossing's header implies its scale. Under another, the scores must leave no doubt."""
    header = table.headers["score"]
    if header_key(header) == header_key(RATINGS.headers["score"][0]):
        return MAX_SCORE
    scores = pd.Series([cells.number(text) or 0.0 for text in table.rows.score.tolist()])
    scores = scores[scores > 0]
    if scores.empty or scores.between(5, MAX_SCORE, inclusive="right").mean() > 0.2:
        return MAX_SCORE
    raise Refusal(
        f"{table.name} does not say what its “{header}” column is out of, and its ratings run "
        f"from {scores.min():g} to {scores.max():g}. State the rating scale (--scale)."
    )


def _mend_shifted_rows(table: Table) -> None:
    """In Kaggle's copy some authors slid into the title, and the later cells moved up."""
    rows = table.rows
    numeric = {text for text in rows.author.unique() if cells.number(text) is not None}
    causes = {}
    for line, row in rows[rows.author.isin(numeric)].iterrows():
        if not row.year.strip() or cells.number(row.year) is not None:
            continue
        if slid := _SLID_AUTHOR.fullmatch(row.title):
            mended = [slid[1], slid[2], row.author, row.year, row.cover_url or row.publisher]
            rows.loc[line, ["title", "author", "year", "publisher", "cover_url"]] = mended  # type: ignore[index]
        else:
            causes[line] = "the cells have shifted: a number stands where the author belongs"
    years = {text for text in rows.publisher.unique() if len(text) == 4 and cells.year(text)}
    for line, row in rows[rows.publisher.isin(years)].iterrows():
        if row.year.strip() and cells.number(row.year) is None:
            causes[line] = "the cells have shifted: a year stands where the publisher belongs"
    table.reject(pd.Series(causes, dtype=object))


def _reject_labels(table: Table) -> None:
    """Any text can be a reader's id, but a word among numbers is a footer such as "Total"."""
    ids = table.rows.reader
    words = ids[[not each.isdecimal() for each in ids.tolist()]] if len(ids) else ids
    labels = [line for line, each in words.items() if not any(map(str.isdigit, each))]
    if len(words) <= min(2, len(ids) // 3):
        table.reject(pd.Series("a word among numeric reader ids", labels, dtype=object))


def _optional_code(cell: str) -> str:
    return "" if cells.is_missing(cell) else normalise_code(cell)


def _title(cell: str) -> str:
    if title := cells.text(cell, MAX_TITLE):
        return title
    raise ValueError("no title")


def _location(cell: str) -> str:
    return "" if cells.is_missing(cell) else cells.text(cell, 500)
