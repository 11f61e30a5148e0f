"""Reading any table of user, item and rating, on its own scale, to compare predictors on."""

import re
from collections.abc import Mapping, Sequence
from typing import IO, NamedTuple

import numpy as np
import pandas as pd

from catalog.books.codes import normalise_code
from catalog.books.printings import PrintingReader
from catalog.books.titles import series_key
from catalog.books.works import group_works
from catalog.imports.formats.columns import BOOKS, HEADERS, RATINGS
from catalog.imports.reading import cells
from catalog.imports.reading.cleaning import clean
from catalog.imports.reading.containers import parts_of
from catalog.imports.reading.layout import columns_named, decode_lines
from catalog.imports.reading.limits import ImportRefused, SizeLimit
from catalog.imports.reading.recognition import NotATable, RecognisedFile, recognise
from catalog.imports.reading.tables import ImportTable, read_rows
from recommender.engine.facts import Editions, Facts
from recommender.engine.predict.interface import Ratings

ITEM_HEADERS = ["Movie-ID", "Movie", "Film", "Film-ID", "Item-ID", "IID", "Product", "Book"]
# Headerless tables by their width: three columns, MovieLens with its times, and CiaoDVD.
PLACES = {
    3: {"reader": 0, "item": 1, "score": 2},
    4: {"reader": 0, "item": 1, "score": 2},
    6: {"reader": 0, "item": 1, "subjects": 2, "score": 4},
}
HOW = "Say what each column holds, as in --column 1=user --column 2=item --column 3=rating."
STATED = {"user": "reader", "item": "record", "rating": "score"}


class RatingFile(NamedTuple):
    ratings: Ratings
    # Each is about rows that were left out.
    remarks: list[str]


def read_ratings(files: Sequence[tuple[str, IO[bytes]]], stated: Mapping[str, str]) -> RatingFile:
    """A books table among the files merges editions, and gives authors and titles."""
    scored, books, allowance = [], [], SizeLimit()
    parts = [part for name, file in files for part in parts_of(name, file)]
    for part in parts:
        part.measure(allowance)
        lines = _with_plain_separators(decode_lines(part.read()))
        try:
            reading = recognise(part.name, lines, stated, _is_header)
            if BOOKS in reading.kinds and "code" in reading.columns:
                books.append(reading.tables(lines)[0])
                clean(books[-1], "", None)
            if len(parts) == 1 or "score" in reading.columns or not reading.kinds:
                scored.append(_scores(reading, lines))
        except NotATable:
            if len(parts) == 1:
                raise NotATable(
                    f"{part.name} is not a table of user, item and rating. {HOW}"
                ) from None
    if len(scored) != 1:
        raise ImportRefused(f"The files hold {len(scored)} tables of ratings. Name one.")
    [table] = scored
    causes = pd.Series(table.rejected, dtype=object).sort_index()
    remarks = [
        f"{table.name}: {len(each):,} left out, first on line {each.index[0]}: {cause}."
        for cause, each in causes.groupby(causes)
    ]
    if len(table.rejected) > len(table.rows) or table.rows.empty:
        raise ImportRefused(" ".join([f"{table.name} has too few usable ratings.", *remarks[:3]]))
    return RatingFile(_as_ratings(table, books), remarks)


def _with_plain_separators(lines: list[str]) -> list[str]:
    """MovieLens 1M has "::", and many research sets have spaces."""
    head = "".join(lines[:50])
    if "::" in head:
        return [line.replace("::", "\t") for line in lines]
    return lines if re.search("[,;\t|]", head) else ["\t".join(x.split()) + "\n" for x in lines]


def _is_header(header: list[str]) -> bool:
    return {"reader", "score"} <= columns_named(header, HEADERS).keys()


def _scores(reading: RecognisedFile, lines: list[str]) -> ImportTable:
    known, header = reading.columns, reading.layout.header
    columns: dict[str, int] = {
        name: known[name] for name in ("reader", "score", "subjects") if name in known
    }
    named = columns_named(header, {"item": ITEM_HEADERS})
    items = [known.get("record"), known.get("code"), named.get("item"), known.get("title")]
    if (item := next((at for at in items if at is not None), None)) is not None:
        columns["item"] = item
    if not known and not any(header):
        places = [at for at in range(len(header)) if any(row[at] for row in reading.sample)]
        columns = {name: places[at] for name, at in PLACES.get(len(places), {}).items()}
        if columns and not _is_like_ratings(reading, columns["score"]):
            columns = {}
    if not {"reader", "item", "score"} <= columns.keys():
        raise NotATable
    table = read_rows(reading.name, lines, reading.layout, columns, 1 + max(columns.values()))
    table.parse(reader=cells.identifier, score=_rating, subjects=cells.text)
    if RATINGS in reading.kinds and columns["item"] == known.get("code"):
        table.kind = "editions"
        table.parse(item=normalise_code)
        if table.rows.score.gt(10).mean() < 0.001:
            table.reject(
                pd.Series("the rating is above 10", table.rows.index[table.rows.score > 10])
            )
    else:
        table.parse(item=lambda cell: cells.text(cell) or cells.identifier(cell, "item"))
    return table


def _is_like_ratings(reading: RecognisedFile, column: int) -> bool:
    """Rather than ids or times."""
    numbers = [abs(cells.number(row[column]) or 0) for row in reading.sample]
    return bool(numbers) and bool(np.quantile(numbers, 0.95) <= 100)


def _rating(cell: str) -> float:
    if (value := cells.number(cell)) is None or abs(value) > 1e6:
        raise ValueError("the rating is not a number")
    return value


def _as_ratings(table: ImportTable, books: list[ImportTable]) -> Ratings:
    rows = table.rows.astype({"score": float})
    rows["user"], users = pd.factorize(rows.reader)
    rows["item"], keys = pd.factorize(rows.item)
    is_scored = rows.score.notna()
    if table.kind == "editions":
        works, facts = _works(keys.tolist(), books)
        # As on a site: the highest score of any edition, and 0 for "read, not scored".
        rows = rows.assign(item=works[rows.item]).sort_values("score", kind="stable")
        is_scored = rows.score > 0
    else:
        subjects = rows.groupby("item").subjects.first().tolist()
        facts = Facts.blank(len(keys))._replace(subjects=subjects)
    rows = rows.assign(is_scored=is_scored).drop_duplicates(["user", "item"], keep="last")
    rows = rows.sort_index()
    scored, rest = rows[rows.is_scored], rows[~rows.is_scored]
    return Ratings(
        scored.user.to_numpy(),
        scored.item.to_numpy(),
        scored.score.to_numpy(),
        (len(users), len(facts.authors)),
        (rest.user.to_numpy(), rest.item.to_numpy()),
        facts,
    )


def _works(codes: list[str], books: list[ImportTable]) -> tuple[np.ndarray, Facts]:
    """Each code's work. One that no books table describes is a work of its own."""
    known = {row.code: row for table in books for row in table.rows.itertuples()}
    at = [position for position, code in enumerate(codes) if code in known]
    rows = [known[codes[position]] for position in at]
    read = PrintingReader().read
    found = group_works([read(str(r.title), str(r.author), str(r.code)) for r in rows])
    works = np.full(len(codes), -1)
    for number, work in enumerate(found):
        works[[at[member] for member in work.members]] = number
    bare = len(codes) - len(at)
    works[works < 0] = len(found) + np.arange(bare)

    def numbered(names: list[str]) -> np.ndarray:
        return pd.factorize(np.array([name or None for name in names + [""] * bare], object))[0]

    none = np.full(len(codes), -1)
    return works, Facts.blank(len(found) + bare)._replace(
        authors=numbered([work.author.key for work in found]),
        series=numbered([series_key(work.series) for work in found]),
        titles=[work.title for work in found] + [""] * bare,
        subjects=[str(rows[work.members[0]].subjects) for work in found] + [""] * bare,
        editions=Editions(works, codes, none, none + 1),
    )
