"""A background's books as works, with what they can be found by and how they were shelved."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from catalog.books.codes import is_stand_in
from catalog.books.printings import NOBODY_IN_PARTICULAR, PrintingReader
from catalog.books.titles import series_key
from catalog.books.twins import title_keys
from catalog.books.works import group_works
from catalog.imports.reading.files import CheckedImport

MOST_VOLUMES = 10_000


class Works(NamedTuple):
    """They are numbered from 0."""

    # The work that each ISBN, id or barcode leads to.
    of_code: dict[str, int]
    # Pairs of a work and one of its ISBNs, and of a work and one of its work keys.
    isbns: list[tuple[int, str]]
    keys: list[tuple[int, int]]
    # For each work, its author's key or "".
    authors: list[str]
    # For each work, a key for its series, and its volume or 0.
    series: list[str]
    volumes: list[int]
    # Shape (works, shelves): how many people put it there. A subject counts as one.
    shelves: sp.csr_array[Any, Any]


def read_works(contents: CheckedImport) -> Works:
    rows = pd.concat([table.rows for table in contents.tables if table.kind == "books"])
    codes, more_codes = rows.code.tolist(), rows.more_codes.tolist()
    titles, other_titles = rows.title.tolist(), rows.other_titles.tolist()
    printings = list(map(PrintingReader().read, titles, rows.author, codes, strict=True))
    stated = list(zip(rows.series, rows.volume, strict=True))
    of_code: dict[str, int] = {}
    keys, authors, series, volumes = [], [], [], []
    for number, work in enumerate(group_works(printings)):
        author = "" if work.author.key in NOBODY_IN_PARTICULAR else work.author.key
        authors.append(author)
        name, volume = next(
            (stated[row] for row in work.members if stated[row][0]), (work.series, work.volume)
        )
        series.append(f"{series_key(name)} {author}")
        volumes.append(min(int(volume or 0), MOST_VOLUMES) if name and pd.notna(volume) else 0)
        names = {work.title}
        for row in work.members:
            of_code |= dict.fromkeys([codes[row], *more_codes[row]], number)
            names.update(each for each in other_titles[row].splitlines() if each != work.series)
        if author:
            found = {key for each in names if each for key in title_keys(each, author)}
            keys += [(number, key) for key in sorted(found)]
    isbns = [(number, code) for code, number in of_code.items() if not is_stand_in(code)]
    shelves = _shelves(contents, zip(codes, rows.subjects, strict=True))
    works, columns = shelves.code.map(of_code).to_numpy(int), pd.factorize(shelves.shelf)[0]
    counts = shelves["count"].clip(0, 1e9).to_numpy(np.float32)
    shape = (len(authors), int(columns.max(initial=-1)) + 1)
    shelved = sp.csr_array((counts, (works, columns)), shape)
    return Works(of_code, isbns, keys, authors, series, volumes, shelved)


def _shelves(contents: CheckedImport, subjects: Iterable[tuple[str, str]]) -> pd.DataFrame:
    for each in contents.formats:
        shelves = each.shelves([table for table in contents.tables if each.recognises(table)])
        if shelves is not None:
            return shelves
    pairs = {(code, each.strip().lower()) for code, text in subjects for each in text.split(";")}
    named = pd.DataFrame(sorted(pair for pair in pairs if pair[1]), columns=["code", "shelf"])
    return named.assign(count=1)
