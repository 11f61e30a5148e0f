"""Finding votes that a crowd of new accounts cast together.

Accounts that joined on one day are compared, book by book, with everybody who came before them.
Nothing expires, so accounts cannot be left to mature. A site's first readers have nobody before
them, and always count.
"""

from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Bools, Ints
from recommender.engine.votes import Votes

FEWEST_EARLIER_READERS = 10
# This many accounts may always agree, and as many more as this times what earlier readers suggest.
HARMLESS, TOLERANCE = 3, 3
# In points: the gap between two means that is allowed, and more over the root of their count.
USUAL_GAP, CHANCE_GAP = 1.0, 4.0


class Suspicion(NamedTuple):
    """For each vote."""

    # Many more of that day's accounts have the book, or they score it very differently.
    is_held: Bools
    # The latter.
    is_skewed: Bools


def find_bursts(votes: Votes, days: Ints, is_vouched: Bools, smallest_group: int) -> Suspicion:
    """By reader, the day on which they joined, which is 0 if they were imported."""
    found = Suspicion(*np.zeros((2, len(votes.books)), bool))
    of_vote = days[votes.readers]
    later = np.flatnonzero(of_vote > 0)
    later = later[np.argsort(of_vote[later], kind="stable")]
    first, book_count = votes.where(of_vote == 0), votes.shape[1]
    # By book: readers, scores and their sum.
    earlier = np.array(
        [
            np.bincount(first.books, each, book_count)
            for each in (None, first.scores > 0, first.scores)
        ],
        float,
    )
    earlier_readers, totals = len(np.unique(first.readers)), earlier.sum(axis=1)
    for at in np.split(later, np.flatnonzero(np.diff(of_vote[later])) + 1):
        if earlier_readers >= FEWEST_EARLIER_READERS:
            doubted = at[~is_vouched[votes.readers[at]]]
            books, cell = np.unique(votes.books[doubted], return_inverse=True)
            given = votes.scores[doubted]
            readers, count, total = (np.bincount(cell, each) for each in (None, given > 0, given))
            share = (earlier[0, books] + 0.1) / earlier_readers
            is_crowd = readers > HARMLESS + TOLERANCE * share * len(
                np.unique(votes.readers[doubted])
            )
            usual = (earlier[2, books] + 2 * totals[2] / max(totals[1], 1)) / (
                earlier[1, books] + 2
            )
            is_skewed = np.abs(total - count * usual) > USUAL_GAP * count + CHANCE_GAP * np.sqrt(
                count
            )
            is_skewed &= (count > HARMLESS) & (totals[1] > 0)
            found.is_held[doubted], found.is_skewed[doubted] = (
                (is_crowd | is_skewed)[cell],
                is_skewed[cell],
            )
        kept = at[~found.is_held[at]]
        news = np.array([np.ones(len(kept)), votes.scores[kept] > 0, votes.scores[kept]])
        np.add.at(earlier.T, votes.books[kept], news.T)
        earlier_readers += len(np.unique(votes.readers[kept]))
        totals += news.sum(axis=1)
    return Suspicion(*(_in_groups(votes, each, smallest_group) for each in found))


def _in_groups(votes: Votes, chosen: Bools, smallest_group: int) -> Bools:
    """To leave out one or two hidden votes would show them, by the difference."""
    is_group = votes.count_in_groups(chosen)[votes.groups()] >= smallest_group
    return chosen & (votes.is_public | is_group)
