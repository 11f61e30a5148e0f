"""Votes as arrays, and how much each says about a reader's taste."""

from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Bools, Floats, Ints

# By score, with 0 for "read, not scored". Picking a book up says something even if it disappoints.
INTEREST = np.array([0.6, 0.1, 0.1, 0.15, 0.25, 0.4, 0.5, 1.0, 1.15, 1.3, 1.45], np.float32)

# Scores from here up are praise. Those from 1 to DISLIKED count against a book.
LIKED, DISLIKED = 7, 4

# The two cohorts of hidden votes. Anyone can open accounts, so they never make up a group together.
IMPORTED, ACCOUNTS = HIDDEN_COHORTS = 0, 1
PUBLIC = 2
COHORT_COUNT = 3


class Votes(NamedTuple):
    """One for each reader and book, ordered by reader and then book. Both are numbered from 0."""

    readers: Ints
    books: Ints
    scores: Ints
    cohorts: Ints
    shape: tuple[int, int]
    # Read it through `days`.
    given_days: Ints | None = None

    def where(self, keep: Bools) -> Votes:
        columns = (self.readers[keep], self.books[keep], self.scores[keep], self.cohorts[keep])
        return Votes(*columns, self.shape, self.days[keep])

    def reader_spans(self) -> Ints:
        """Reader r's votes are those from spans[r] to spans[r + 1]."""
        return np.searchsorted(self.readers, np.arange(self.shape[0] + 1))

    def readers_by_cohort(self) -> tuple[Ints, int, tuple[int, int]]:
        """Each vote's reader, numbered anew in each cohort; how many numbers that takes; and
        where each hidden cohort's end."""
        count = self.shape[0]
        numbers = self.readers + self.cohorts.astype(np.int32) * count
        return numbers, COHORT_COUNT * count, (count, 2 * count)

    def groups(self) -> Ints:
        """A number that the votes of one cohort for one book share."""
        return self.books.astype(np.int64) * COHORT_COUNT + self.cohorts

    def count_in_groups(self, members: Bools | None = None) -> Ints:
        """By group, how many votes it has, or how many of these."""
        groups = self.groups() if members is None else self.groups()[members]
        return np.bincount(groups, minlength=self.shape[1] * COHORT_COUNT)

    def keys(self) -> Ints:
        """A number for each reader and book. They ascend."""
        return self.readers.astype(np.int64) * self.shape[1] + self.books

    def joined(self, other: Votes) -> Votes:
        """Both, in order. No reader may have a book in both."""
        readers, books, scores, cohorts = map(np.concatenate, zip(self[:4], other[:4], strict=True))
        order = np.argsort(np.concatenate([self.keys(), other.keys()]), kind="stable")
        days = np.concatenate([self.days, other.days])[order]
        return Votes(readers[order], books[order], scores[order], cohorts[order], self.shape, days)

    def is_wanted(self) -> Bools:
        """What is worth finding: praised books or, where there are only loans, all books read."""
        liked = self.scores >= LIKED
        return liked if liked.sum() > 0.05 * len(liked) else liked | (self.scores == 0)

    @property
    def days(self) -> Ints:
        """When each reader first had the book, as `date.toordinal` gives it, or 0 if unknown."""
        return np.zeros(len(self.books), np.int32) if self.given_days is None else self.given_days

    @property
    def has_dates(self) -> bool:
        """Whether most votes have one."""
        return bool(np.count_nonzero(self.days) > len(self.books) / 2)

    @property
    def is_public(self) -> Bools:
        return np.asarray(self.cohorts == PUBLIC)

    @property
    def interest(self) -> Floats:
        return INTEREST[self.scores]
