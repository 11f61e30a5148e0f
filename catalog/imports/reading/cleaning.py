"""From a table's text to checked values. Nothing here touches the database."""

import re
from collections.abc import Collection
from functools import partial

import numpy as np
import pandas as pd

from catalog.books.codes import EXPORT_PREFIX, code_or_none, normalise_code, record_code, title_code
from catalog.books.models import MAX_TITLE
from catalog.imports.formats.columns import BOOKS, HEADERS, RATING_KINDS, TO_READ, header_key
from catalog.imports.reading import cells
from catalog.imports.reading.limits import ImportRefused
from catalog.imports.reading.tables import ImportTable
from catalog.ratings.linking import TO_READ_SCORE
from catalog.ratings.models import MAX_SCORE

FEWEST_TO_DOUBT = 8

_SLID_AUTHOR = re.compile(r'(.*)\\";(.*)"')


def clean(
    table: ImportTable, source: str, scale: int | None, records: Collection[str] = ()
) -> None:
    """`records` are the source's own ids that are known to have a book."""
    if table.kind == "books":
        _clean_books(table, source)
    elif table.kind == "users":
        table.parse(reader=cells.identifier, location=_location, age=cells.age)
        _reject_footers(table)
    elif table.kind in RATING_KINDS:
        table.parse(reader=cells.identifier)
        _identify_books(table, source, records)
        if table.kind == "ratings":
            table.parse(score=partial(cells.score, scale=scale or _evident_scale(table)))
        else:
            table.rows["score"] = TO_READ_SCORE if table.kind == TO_READ else 0
        table.rows = table.rows[["reader", "code", "score"]]


def _clean_books(table: ImportTable, source: str) -> None:
    table.add_blank(*BOOKS.columns)
    _repair_shifted_rows(table)
    _take_other_code(table)
    table.parse(record=partial(_record, source=source))
    if "record" in table.headers:
        # Other rows refer to the book by that id, so a damaged ISBN must not lose it.
        is_sound = table.rows.code.map(code_or_none).notna()
        table.rows["code"] = table.rows.code.where(is_sound | table.rows.record.eq(""), "")
    table.parse(
        code=partial(_optional_code, source=source),
        title=cells.title,
        author=cells.name,
        year=cells.year,
        publisher=cells.name,
        cover_url=cells.cover_url,
        series=partial(cells.text, longest=MAX_TITLE),
        volume=cells.volume,
        subjects=_subjects,
        description=cells.paragraphs,
    )
    _fill_missing_codes(table)


def _identify_books(table: ImportTable, source: str, records: Collection[str]) -> None:
    """By the source's own id if that is known, or else by ISBN, that id, or title and author."""
    _take_other_code(table)
    if not {"record", "title"} & set(table.rows):
        table.parse(code=partial(_code, source=source))
        return
    table.parse(record=partial(_record, source=source))
    table.add_blank("code")
    if {"record", "code"} <= table.headers.keys():
        rows = table.rows
        is_better = rows.code.map(code_or_none).notna() & ~rows.record.isin(records)
        rows["code"] = rows.code.where(rows.record.eq("") | is_better, "")
    table.parse(code=partial(_optional_code, source=source))
    lacking = table.rows.code.eq("") & table.rows.record.eq("")
    if "title" in table.rows:
        table.rows.loc[~lacking, ["title", "author"]] = ""
    table.parse(title=cells.text, author=cells.name)
    rows = table.rows
    is_nameless = rows.code.eq("") & rows.record.eq("") & rows.title.eq("")
    table.reject(pd.Series("no book", rows.index[is_nameless], dtype=object))
    _fill_missing_codes(table)


def _take_other_code(table: ImportTable) -> None:
    if "other_code" in table.headers:
        table.add_blank("code")
        rows = table.rows
        is_bad = rows.code.map(code_or_none).isna() & rows.other_code.map(code_or_none).notna()
        rows["code"] = rows.code.mask(is_bad, rows.other_code)


def _fill_missing_codes(table: ImportTable) -> None:
    rows = table.rows
    rows["code"] = rows.code.mask(rows.code.eq(""), rows.record)
    lacking = rows[rows.code.eq("")]
    if len(lacking):
        rows.loc[lacking.index, "code"] = list(
            map(title_code, lacking.title, lacking.author, strict=True)
        )


def _evident_scale(table: ImportTable) -> int:
    """The scores must leave no doubt, though a few under Book-Crossing's header are believed."""
    header, counts = table.headers["score"], table.rows.score.value_counts()
    values = pd.Series([cells.number(str(text)) or 0.0 for text in counts.index], dtype=float)
    scores = np.repeat(values.to_numpy(), counts.to_numpy())
    scores = scores[scores > 0]
    if not len(scores):
        return MAX_SCORE
    above_five, above_ten = float(np.mean(scores > 5)), float(np.mean(scores > MAX_SCORE))
    if header_key(header) == header_key(HEADERS["score"][0]):
        is_clear = len(scores) < FEWEST_TO_DOUBT or (above_five > 0.02 and above_ten < 0.5)
    else:
        is_clear = above_five - above_ten > 0.2 and above_ten < 0.05
    if is_clear:
        return MAX_SCORE
    raise ImportRefused(
        f"{table.name} does not make clear what its ratings are out of: they run from "
        f"{scores.min():g} to {scores.max():g}. State the rating scale (--scale)."
    )


def _repair_shifted_rows(table: ImportTable) -> None:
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


def _reject_footers(table: ImportTable) -> None:
    """Any text can be a reader's id, but a word among numbers is a footer such as "Total"."""
    ids = table.rows.reader
    words = ids[[not each.isdecimal() for each in ids.tolist()]] if len(ids) else ids
    labels = [line for line, each in words.items() if not any(map(str.isdigit, each))]
    if len(words) <= min(2, len(ids) // 3):
        table.reject(pd.Series("a word among numeric reader ids", labels, dtype=object))


def _code(cell: str, source: str) -> str:
    code = normalise_code(cell)
    return record_code(source, code) if code.startswith(EXPORT_PREFIX) else code


def _optional_code(cell: str, source: str) -> str:
    return "" if cells.is_missing(cell.strip('=" ')) else _code(cell, source)


def _record(cell: str, source: str) -> str:
    return "" if cells.is_missing(cell) else record_code(source, cells.identifier(cell, "book"))


def _subjects(cell: str) -> str:
    return cells.text(cell).replace("|", ";")


def _location(cell: str) -> str:
    return "" if cells.is_missing(cell) else cells.text(cell, 500)
