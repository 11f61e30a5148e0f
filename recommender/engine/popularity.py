"""The best rated and the most read books."""

from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Floats, Ints
from recommender.engine.tallies import counts_and_sums
from recommender.engine.votes import DISLIKED

TABLE_SIZE = 5000
# A shorter list of the top rated is filled up to this with the best so far.
FILLED_TO = 24


class ScoredBooks(NamedTuple):
    books: Ints
    scores: Floats

    def among(self, books: Ints) -> ScoredBooks:
        keep = np.isin(self.books, books)
        return ScoredBooks(self.books[keep][:TABLE_SIZE], self.scores[keep][:TABLE_SIZE])


def top_rated(histogram: Ints, threshold: int, size: int = TABLE_SIZE) -> ScoredBooks:
    """Books with more than `threshold` scores, by (sum + m * site mean) / (count + m).

    m is the mean count of those books, so a book needs more scores than is usual among them
    before its own average outweighs the site's.
    """
    counts, sums = counts_and_sums(histogram)
    books = np.flatnonzero(counts > threshold)
    if not len(books):
        return ScoredBooks(books, np.zeros(0))
    weight = counts[books].mean()
    scores = (sums[books] + weight * sums.sum() / counts.sum()) / (counts[books] + weight)
    order = np.lexsort((-counts[books], -scores))[:size]
    return ScoredBooks(books[order], scores[order])


def best_so_far(histogram: Ints) -> ScoredBooks:
    """Every book with a score, however few, that readers do not dislike."""
    books, scores = top_rated(histogram, 0, len(histogram))
    counts, sums = counts_and_sums(histogram[books])
    is_fair = sums > DISLIKED * counts
    return ScoredBooks(books[is_fair], scores[is_fair])


def filled(top: ScoredBooks, spare: ScoredBooks) -> ScoredBooks:
    """The spare books come after all the others, so that the scores still descend."""
    added = np.flatnonzero(~np.isin(spare.books, top.books))[: max(FILLED_TO - len(top.books), 0)]
    scores = np.minimum(spare.scores[added], top.scores.min(initial=np.inf))
    return ScoredBooks(np.append(top.books, spare.books[added]), np.append(top.scores, scores))


def most_read(histogram: Ints, size: int = TABLE_SIZE) -> ScoredBooks:
    readers = histogram.sum(axis=1)
    books = np.argsort(-readers, kind="stable")[: min(size, np.count_nonzero(readers))]
    return ScoredBooks(books, readers[books].astype(np.float64))
