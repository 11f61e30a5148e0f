"""Closeness of taste, and weighing what other readers say by it.

Scores are 1 to 10, with 0 for "read, not scored". The table can be inverted: closeness between
collections is the same sum over the readers who rated both.
"""

from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Bools, Floats, Ints, SparseRows, positions, sum_by
from recommender.engine.votes import DISLIKED, INTEREST

# What it says to have both picked a book up, when one or both gave no score.
UNSCORED_AGREEMENT = 0.5
# Scores this far apart neither agree nor disagree.
NEUTRAL_GAP = 4
# The weight of somebody with nothing in common, who was still chosen to be followed.
STRANGER = 0.05
# The same in an average, where closeness is squared so that one shared book counts for little.
STRANGER_IN_MEAN = 0.02
# An average starts from the middle of the scale, with this weight.
PRIOR_SCORE, PRIOR_WEIGHT = 5.5, 0.3


class ScoreTable(NamedTuple):
    """A score for each pair of ids, such as a reader's and a book's."""

    rows: Ints
    columns: Ints
    scores: Ints

    @classmethod
    def of(cls, triples: object) -> ScoreTable:
        return cls(*np.array(triples, np.int64).reshape(-1, 3).T)

    def where(self, keep: Bools) -> ScoreTable:
        return ScoreTable(*(column[keep] for column in self))

    def plus(self, other: ScoreTable) -> ScoreTable:
        return ScoreTable(*map(np.concatenate, zip(self, other, strict=True)))


def closeness(own: ScoreTable, shared: ScoreTable, others: Ints, sizes: Ints) -> Floats:
    """From 0 to 1, for each of `others` (ascending), who have `sizes` scores in all.

        sqrt(sum of agreement over shared columns / sqrt((own size + 1) * (their size + 1)))

    Agreement is 1 - |difference| / NEUTRAL_GAP, and at least -1. `shared` needs to hold only their
    scores in the columns of `own`.
    """
    order = np.argsort(own.columns)
    at = positions(own.columns[order], shared.columns)
    ours, theirs = own.scores[order][at[at >= 0]], shared.scores[at >= 0]
    agreement = np.maximum(1 - np.abs(ours - theirs) / NEUTRAL_GAP, -1)
    agreement[(ours == 0) | (theirs == 0)] = UNSCORED_AGREEMENT
    totals = sum_by(positions(others, shared.rows[at >= 0]), agreement, len(others))
    found: Floats = np.sqrt(np.maximum(totals, 0) / np.sqrt((len(order) + 1) * (sizes + 1)))
    return found


def weighted_means(table: ScoreTable, others: Ints, close: Floats) -> tuple[Ints, Floats]:
    """Each column's mean score. The prior keeps one stranger from outweighing several friends."""
    columns, at = np.unique(table.columns, return_inverse=True)
    weights = STRANGER_IN_MEAN + close[positions(others, table.rows)] ** 2
    totals = sum_by(at, weights * table.scores, 0) + PRIOR_WEIGHT * PRIOR_SCORE
    return columns, totals / (sum_by(at, weights, 0) + PRIOR_WEIGHT)


def weighted_interest(table: ScoreTable, others: Ints, close: Floats) -> tuple[Ints, Floats]:
    """Each book's interest, summed over its readers. A low score counts against it."""
    books, at = np.unique(table.columns, return_inverse=True)
    weights = STRANGER + close[positions(others, table.rows)]
    is_low = (table.scores > 0) & (table.scores <= DISLIKED)
    return books, sum_by(at, weights * np.where(is_low, -0.5, INTEREST[table.scores]), 0)


def affinity(cosine: SparseRows, own_books: Ints, own_scores: Ints, books: Ints) -> Floats:
    """How near each book is to the reader's own, from 0 to 1. -1 stands for an unknown book."""
    liked = (own_books >= 0) & ((own_scores == 0) | (own_scores > DISLIKED))
    near, sums = cosine.weighted_sum(own_books[liked], INTEREST[own_scores[liked]])
    found: Floats = np.append(sums, 0)[positions(near, books)]
    found /= found.max(initial=1e-9)
    return found


def worth_offering(interest: Floats, readers: Ints, near: Floats) -> Floats:
    """Of what friends liked, first what fits the reader and is well known."""
    found: Floats = np.maximum(interest, 0) ** 0.35 * np.log(3 + readers) * (1 + 20 * near)
    return found
