"""Which votes a training hides, for the ranker to learn to find them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Bools, rank_within
from recommender.engine.personal.recency import LONG_AGO, latest_day
from recommender.engine.personal.sizes import CUTS, FOLDS
from recommender.engine.votes import Votes

MOST_READERS = 20_000
# How many days ahead the ranker learns to look.
HORIZON = 91


class Fold(NamedTuple):
    # For each vote: whether the signals are fitted on it, and whether it is a right answer.
    is_known: Bools
    is_answer: Bools
    # For each book, whether the ranker may see it, as a right answer or as a wrong one.
    may_teach: Bools


def folds_in_time(votes: Votes) -> Iterator[Fold]:
    """Each stops at a day of the last two years, and asks what readers began in the next months."""
    days = votes.days
    recent = days[days > max(latest_day(votes) - LONG_AGO, 0)]
    for cut in np.unique(np.quantile(recent, np.linspace(0.25, 0.9, CUTS), method="lower")):
        is_known = days <= cut
        has_begun = np.bincount(votes.readers[is_known], minlength=votes.shape[0]) > 0
        is_next = ~is_known & (days <= cut + HORIZON)
        yield _fold(votes, is_known, is_next & has_begun[votes.readers])


def folds_by_chance(votes: Votes) -> Iterator[Fold]:
    """Each hides another fifth of some readers' books."""
    rng = np.random.default_rng(0)
    lengths = np.bincount(votes.readers, minlength=votes.shape[0])
    wants = np.bincount(votes.readers, votes.is_wanted(), votes.shape[0])
    # Hiding the books of every heavy reader would weaken the models for little gain.
    chances = np.where(lengths < 4, 0.5, 150 / np.maximum(lengths, 1)) * (lengths > 1) * (wants > 0)
    chosen = rng.permutation(np.flatnonzero(rng.random(len(lengths)) < chances))[:MOST_READERS]
    order = rng.permutation(len(votes.readers))
    places = np.empty(len(order), np.int64)
    places[order] = rank_within(votes.readers[order])
    folds = (places + rng.integers(FOLDS, size=len(lengths))[votes.readers]) % FOLDS
    is_chosen = np.isin(votes.readers, chosen)
    for fold in range(FOLDS):
        is_hidden = is_chosen & (folds == fold)
        yield _fold(votes, ~is_hidden, is_hidden)


def _fold(votes: Votes, is_known: Bools, is_hidden: Bools) -> Fold:
    """Among dated votes, a book with no known reader teaches nothing.

    A catalog that was exported with its loans lists only the books that were lent at some time, so
    one that has not been lent yet would look sure to be.
    """
    may_teach = np.full(votes.shape[1], not votes.has_dates)
    may_teach[votes.books[is_known]] = True
    return Fold(is_known, is_hidden & may_teach[votes.books], may_teach)
