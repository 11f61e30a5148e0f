"""Scoring lists, given as CSV with the columns User-ID, Rank and ISBN.

Give 100 ranks: `ndcg` is over the first ten, and `ndcg_new_authors` over the first ten by authors
whom the reader has not read.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.yardstick.splits import Split, isbn10

TOP = 10


def score_files(split: Split, paths: Iterable[Path]) -> pd.DataFrame:
    lists = {path.stem: pd.read_csv(path, dtype={"ISBN": str}) for path in paths}
    rows = {name: measure(split, as_books(split, each)) for name, each in lists.items()}
    return pd.DataFrame.from_dict(rows, orient="index")


def as_books(split: Split, lists: pd.DataFrame) -> pd.DataFrame:
    """With the split's numbers for books and authors, and without repeats."""
    lists = lists.dropna(subset="ISBN")
    lists = lists.assign(reader=lists["User-ID"], isbn=lists.ISBN.map(isbn10)).merge(split.editions)
    lists = lists[(lists.Rank >= 1) & lists.reader.isin(split.judged)].sort_values("Rank")
    return lists.drop_duplicates(["reader", "book"]).drop_duplicates(["reader", "Rank"])


def wanted_books(split: Split) -> pd.DataFrame:
    return split.votes[split.votes.wanted & split.votes.reader.isin(split.judged)]


def ndcg_of(lists: pd.DataFrame, wanted: pd.DataFrame, top: int = TOP) -> pd.Series[float]:
    """For each reader who wants something."""
    discounts = 1 / np.log2(np.arange(2, top + 2))
    hits = lists[lists.Rank <= top].merge(wanted[["reader", "book"]])
    counts = wanted.groupby("reader").size().clip(upper=top)
    gain = pd.Series(discounts[hits.Rank - 1], hits.reader).groupby(level=0).sum()
    return gain.reindex(counts.index, fill_value=0) / discounts.cumsum()[counts - 1]


def measure(split: Split, lists: pd.DataFrame) -> dict[str, float]:
    train, wanted = split.votes[~split.votes.hidden], wanted_books(split)
    known = pd.MultiIndex.from_frame(train[["reader", "author"]])

    def by_new_authors(rows: pd.DataFrame) -> pd.DataFrame:
        return rows[~pd.MultiIndex.from_frame(rows[["reader", "author"]]).isin(known)]

    top, fresh = lists[lists.Rank <= TOP], by_new_authors(lists)
    fresh = fresh.assign(Rank=fresh.groupby("reader").cumcount() + 1)
    ndcg = ndcg_of(top, wanted)
    return {
        "ndcg": ndcg.mean(),
        "std_error": ndcg.std() / len(ndcg) ** 0.5,
        "ndcg_under_10_books": ndcg[train.groupby("reader").size().loc[ndcg.index] < 10].mean(),
        "ndcg_new_authors": ndcg_of(fresh, by_new_authors(wanted)).mean(),
        "new_author_hits": len(by_new_authors(top).merge(wanted[["reader", "book"]])),
        "books_shown": top.book.nunique(),
        "already_read": len(top.merge(train[["reader", "book"]])),
    }
