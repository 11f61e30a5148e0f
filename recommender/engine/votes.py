"""Votes as arrays, and how much each says about a reader's taste."""

from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Bools, Floats, Ints

# By score, with 0 for "read, not scored". Picking a book up says something even if it disappoints.
INTEREST = np.array([0.6, 0.1, 0.1, 0.15, 0.25, 0.4, 0.5, 1.0, 1.15, 1.3, 1.45], np.float32)

# Scores from here up are praise. Those from 1 to DISLIKED count against a book.
LIKED, DISLIKED = 7, 4


class Votes(NamedTuple):
    """One entry for each reader and book, by reader and then book. Both are numbered from 0."""

    readers: Ints
    books: Ints
    scores: Ints
    is_public: Bools
    shape: tuple[int, int]

    def where(self, keep: Bools) -> "Votes":
        columns = (self.readers[keep], self.books[keep], self.scores[keep], self.is_public[keep])
        return Votes(*columns, self.shape)

    def reader_spans(self) -> Ints:
        """Reader r's votes are those from spans[r] to spans[r + 1]."""
        return np.searchsorted(self.readers, np.arange(self.shape[0] + 1))

    def is_wanted(self) -> Bools:
        """What is worth finding: praised books or, where there are only loans, all books read."""
        liked = self.scores >= LIKED
        return liked if liked.sum() > 0.05 * len(liked) else liked | (self.scores == 0)

    @property
    def interest(self) -> Floats:
        return INTEREST[self.scores]
