"""Measures of top-N lists. A list may be shorter than N; the wanted books may not be none."""

from collections.abc import Sequence

import numpy as np

from recommender.engine.arrays import Floats, Ints

TOP = 10
_DISCOUNTS = 1 / np.log2(np.arange(2, TOP + 2))


def ndcg(shown: Ints, wanted: Ints) -> float:
    """Hits, each worth 1 / log2(rank + 1), over the most that could be had."""
    return float(
        _DISCOUNTS[: len(shown)] @ np.isin(shown, wanted) / _DISCOUNTS[: len(wanted)].sum()
    )


def recall(shown: Ints, wanted: Ints) -> float:
    return float(np.isin(wanted, shown).mean())


def coverage(lists: Sequence[Ints], book_count: int) -> float:
    """The share of the catalog that is shown to anyone."""
    return len(np.unique(np.concatenate(lists))) / book_count


def popularity_bias(lists: Sequence[Ints], readers: Ints) -> float:
    """The share of recommendations that are among the most-read 1% of books."""
    head = np.argsort(-readers, kind="stable")[: -(-len(readers) // 100)]
    shown = np.concatenate(lists)
    return float(np.isin(shown, head).sum() / max(len(shown), 1))


def margin(ours: Floats, theirs: Floats) -> float:
    """Two standard errors of the mean difference between two methods, reader by reader."""
    return float(2 * np.std(ours - theirs) / np.sqrt(len(ours)))
