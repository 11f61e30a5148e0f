"""Choosing the votes to hide from a model, and the readers to test it on."""

from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Bools, Ints
from recommender.engine.votes import Votes

MOST_READERS, FEWEST_BOOKS, HIDDEN_SHARE = 5000, 5, 0.2
# A split by time hides at most a quarter of a year, and needs this many readers on both sides.
HIDDEN_DAYS, FEWEST_READERS = 91, 20
DATED_SHARE = 0.5


class Split(NamedTuple):
    # For each vote.
    is_hidden: Bools
    # Those who have both a visible book, and a hidden one that is worth finding.
    readers: Ints
    # Of a split by time: votes from this day on are hidden. It is 0 for a random split.
    first_day: int = 0


def split_votes(votes: Votes, is_wanted: Bools, seed: int) -> Split:
    """By time if the dates allow, since a site can only ever learn from the past."""
    rng = np.random.default_rng(seed)
    if np.count_nonzero(votes.days) > DATED_SHARE * len(votes.days):
        first_day = _first_hidden_day(votes.days[votes.days > 0])
        is_hidden = votes.days >= first_day
        readers = _testable(votes, is_hidden, is_wanted)
        if len(readers) >= FEWEST_READERS:
            return Split(is_hidden, np.sort(rng.permutation(readers)[:MOST_READERS]), first_day)
    lengths = np.bincount(votes.readers, minlength=votes.shape[0])
    chosen = rng.permutation(np.flatnonzero(lengths >= FEWEST_BOOKS))[:MOST_READERS]
    is_hidden = np.isin(votes.readers, chosen) & (rng.random(len(votes.readers)) < HIDDEN_SHARE)
    return Split(is_hidden, _testable(votes, is_hidden, is_wanted))


def _first_hidden_day(days: Ints) -> int:
    # Not the very last day, since a few votes may be years newer than an imported file.
    share_ends, last = np.quantile(days, [1 - HIDDEN_SHARE, 0.99], method="lower")
    return int(max(share_ends, last - HIDDEN_DAYS)) + 1


def _testable(votes: Votes, is_hidden: Bools, is_wanted: Bools) -> Ints:
    return np.intersect1d(votes.readers[is_hidden & is_wanted], votes.readers[~is_hidden])
