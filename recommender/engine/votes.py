"""Votes as arrays, and how much each says about a reader's taste."""

from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Bools, Floats, Ints

# By score, with 0 for "read, not scored". Picking a book up says something even if it disappoints.
INTEREST = np.array([0.6, 0.1, 0.1, 0.15, 0.25, 0.4, 0.5, 1.0, 1.15, 1.3, 1.45], np.float32)


class Votes(NamedTuple):
    """One entry for each reader and book. Both are numbered from 0."""

    readers: Ints
    books: Ints
    scores: Ints
    is_public: Bools
    shape: tuple[int, int]

    def where(self, keep: Bools) -> "Votes":
        columns = (self.readers[keep], self.books[keep], self.scores[keep], self.is_public[keep])
        return Votes(*columns, self.shape)

    @property
    def interest(self) -> Floats:
        return INTEREST[self.scores]
