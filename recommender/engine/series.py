"""Each author's series, in reading order."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recommender.engine.arrays import Ints, SparseRows
from recommender.engine.facts import Facts


def index_series(facts: Facts, readers: Ints) -> dict[str, NDArray[Any]]:
    """`series_of` and `volumes` for each book, and the numbered books of each series in order."""
    books = pd.DataFrame({"author": facts.authors, "name": facts.series, "volume": facts.volumes})
    books = books.assign(readers=readers)[(books.name >= 0) | (books.volume > 0)]
    # "(Book 2)" names no series. It is the author's only one, if they have only one.
    named = books[books.name >= 0].groupby("author").name
    only = named.first()[named.nunique() == 1]
    books["name"] = books.name.mask(books.name < 0, books.author.map(only).fillna(-1))
    books["series"] = books.groupby(["author", "name"]).ngroup()
    # First books often have no number, having been printed before there was a second.
    lacks_start = books.volume.mask(books.volume == 0).groupby(books.series).transform("min") > 1
    starts = books[lacks_start & (books.volume == 0)].groupby("series").readers.idxmax()
    books.loc[starts.to_numpy(), "volume"] = 1

    series_of = np.full(len(readers), -1, np.int32)
    volumes = np.zeros(len(readers), np.int32)
    series_of[books.index], volumes[books.index] = books.series, books.volume
    numbered = books[books.volume > 0].sort_values(
        ["series", "volume", "readers"], ascending=[True, True, False]
    )
    indptr = np.searchsorted(numbered.series, np.arange(series_of.max(initial=-1) + 2))
    in_order = SparseRows.frozen(indptr, numbered.index.to_numpy(), numbered.volume.to_numpy())
    return {"series_of": series_of, "volumes": volumes, **in_order.named("series")}
