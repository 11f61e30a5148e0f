"""Counting readers and scores without giving away a vote that is not public."""

import numpy as np

from recommender.engine.arrays import Bools, Floats, Ints
from recommender.engine.votes import Votes

# Column 0 counts readers who gave no score.
COLUMNS = 11


def countable(votes: Votes, smallest_group: int) -> tuple[Bools, Ints]:
    """Which votes may be counted, and the score that each may show.

    A book's hidden readers count once one cohort has enough of them. Their scores count once there
    are enough of those too; until then they are readers who gave no score.
    """
    groups = votes.groups()
    has_readers = votes.count_in_groups()[groups] >= smallest_group
    has_scores = votes.count_in_groups(votes.scores > 0)[groups] >= smallest_group
    return votes.is_public | has_readers, votes.scores * (votes.is_public | has_scores)


def showable(votes: Votes, smallest_group: int) -> Votes:
    counts, scores = countable(votes, smallest_group)
    return votes._replace(scores=scores).where(counts)


def histograms(books: Ints, scores: Ints, book_count: int) -> Ints:
    """Shape (book_count, COLUMNS)."""
    cells = np.bincount(books.astype(np.int64) * COLUMNS + scores, minlength=book_count * COLUMNS)
    return cells.astype(np.int32).reshape(book_count, COLUMNS)


def counts_and_sums(histogram: Ints) -> tuple[Ints, Floats]:
    """How many scores each book has, and their total."""
    return histogram[:, 1:].sum(axis=1), histogram @ np.arange(COLUMNS, dtype=np.float64)
