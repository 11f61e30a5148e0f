"""From a table's text to checked values. Nothing here touches the database."""

import re
from collections.abc import Collection
from functools import partial

import numpy as np
import pandas as pd

from catalog.books.languages import language_code
from catalog.books.models import MAX_TITLE
from catalog.core.dates import AmbiguousDate, DateReader
from catalog.imports.formats.columns import BOOKS, HEADERS, RATING_KINDS, TO_READ, header_key
from catalog.imports.reading import cells, facts
from catalog.imports.reading.identifying import add_subtitles, identify_books, identify_rated_books
from catalog.imports.reading.limits import ImportRefused
from catalog.imports.reading.tables import ImportTable
from catalog.ratings.linking import TO_READ_SCORE
from catalog.ratings.models import MAX_SCORE

FEWEST_TO_DOUBT = 8

# Headers of subjects that commas separate. In a library's subjects, commas are part of names.
_TAG_HEADERS = {"tags", "genres", "genre"}
_SLID_AUTHOR = re.compile(r'(.*)\\";(.*)"')


def clean(
    table: ImportTable, source: str, scale: int | None, records: Collection[str] = ()
) -> None:
    """`records` are the source's own ids and barcodes that are known to have a book."""
    if table.kind == "books":
        _clean_books(table, source)
    elif table.kind == "users":
        table.parse(reader=cells.identifier, location=_location, age=cells.age)
        _reject_footers(table)
    elif table.kind in RATING_KINDS:
        table.parse(reader=cells.identifier)
        identify_rated_books(table, source, records)
        if table.kind == "ratings":
            table.parse(score=partial(cells.score, scale=scale or _evident_scale(table)))
        else:
            table.rows["score"] = TO_READ_SCORE if table.kind == TO_READ else 0
        table.rows["day"] = _days(table) if "date" in table.rows and table.kind != TO_READ else 0
        table.rows = table.rows[["reader", "code", "score", "day"]].astype({"day": np.int32})


def _clean_books(table: ImportTable, source: str) -> None:
    is_catalog = "reader" not in table.headers
    if not is_catalog:
        # Beside a reader, a quantity is what they bought, and tags are theirs.
        is_theirs = header_key(table.headers.get("subjects", "")) == "tags"
        theirs = ["available", "subjects"] if is_theirs else ["available"]
        table.rows = table.rows.drop(columns=theirs, errors="ignore")
    table.add_blank(*(column for column in BOOKS.columns if column != "subtitle"))
    _repair_shifted_rows(table)
    has_tags = header_key(table.headers.get("subjects", "")) in _TAG_HEADERS
    table.parse(
        title=cells.title,
        other_titles=facts.other_titles,
        author=cells.people,
        contributors=cells.people,
        year=cells.year,
        publisher=cells.name,
        cover_url=cells.cover_url,
        series=partial(cells.text, longest=MAX_TITLE),
        volume=cells.volume,
        subjects=partial(facts.values, or_commas=has_tags),
        description=cells.paragraphs,
        pages=facts.pages,
        language=language_code,
        audience=facts.audience,
        format=facts.book_format,
        call_number=facts.call_number,
        class_numbers=facts.values,
        available=facts.yes_or_no,
        withdrawn=facts.yes_or_no,
    )
    add_subtitles(table)
    identify_books(table, source)
    rows = table.rows
    # An anthology goes under its editor.
    rows["author"] = rows.author.mask(rows.author.eq(""), rows.contributors)
    rows["is_catalog"] = is_catalog


def _days(table: ImportTable) -> pd.Series[int]:
    """As ordinals, with 0 for none. A date that cannot be read does not lose its row."""
    texts = table.rows.date.unique().tolist()
    reader = DateReader(texts)
    days, problems = dict.fromkeys(texts, 0), {}
    for text in texts:
        try:
            if not cells.is_missing(text) and (day := reader.one(text)):
                days[text] = day.toordinal()
        except AmbiguousDate:
            problems[text] = (
                "the dates do not show which is the day and which the month, so they were left "
                "out. Write them as YYYY-MM-DD and import the file again"
            )
        except ValueError:
            problems[text] = "the date is not a likely one, and was left out"
    if problems:
        table.remark(table.rows.date.map(problems).dropna().to_dict())
    return table.rows.date.map(days)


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


def _location(cell: str) -> str:
    return "" if cells.is_missing(cell) else cells.text(cell, 500)
