"""The best rated and the most read books."""

from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Floats, Ints
from recommender.engine.tallies import counts_and_sums

TABLE_SIZE = 5000


class Ranking(NamedTuple):
    books: Ints
    scores: Floats


def top_rated(histogram: Ints, threshold: int, size: int = TABLE_SIZE) -> Ranking:
    """Books with more than `threshold` scores, by (sum + m * site mean) / (count + m).

    m is the mean count of those books, so a book needs more scores than is usual among them
    before its own average outweighs the site's.
    """
    counts, sums = counts_and_sums(histogram)
    books = np.flatnonzero(counts > threshold)
    if not len(books):
        return Ranking(books, np.zeros(0))
    weight = counts[books].mean()
    scores = (sums[books] + weight * sums.sum() / counts.sum()) / (counts[books] + weight)
    order = np.lexsort((-counts[books], -scores))[:size]
    return Ranking(books[order], scores[order])


def most_read(histogram: Ints, size: int = TABLE_SIZE) -> Ranking:
    readers = histogram.sum(axis=1)
    books = np.argsort(-readers, kind="stable")[: min(size, np.count_nonzero(readers))]
    return Ranking(books, readers[books].astype(np.float64))
