"""Asking a build what its background says of the site's books."""

import numpy as np

from recommender.engine.arrays import Arrays, Bools, Floats, Ints, SparseRows

# Two books with this likeness are half way to a perfect match, and with less than the other they
# are not called alike.
HALF_LIKENESS, WEAKEST_LIKENESS = 0.08, 0.05
# What is left of a match that rests on the book's author alone.
BY_AUTHOR = 0.7


class Borrowed:
    """Over the arrays that `lend` gives. A book that is not matched goes by its author."""

    def __init__(self, arrays: Arrays) -> None:
        self._rows, self._vectors = arrays["background.rows"], arrays["background.vectors"]
        self._alike = SparseRows.load(arrays, "background.alike")
        self.is_matched: Bools = arrays["background.is_matched"]
        # 0 for the background's least known works and for other books, and up to about 10.
        self.renown: Floats = arrays["background.renown"]
        self.volumes: Ints = arrays["background.volumes"]
        # Books by books: about 1 for the volumes on either side, and less further on.
        self.series = SparseRows.load(arrays, "background.series")

    @classmethod
    def among(cls, arrays: Arrays) -> Borrowed | None:
        """None if the site has no background."""
        return cls(arrays) if "background.rows" in arrays else None

    def alike(self, books: Ints, weights: Floats) -> tuple[Ints, Floats]:
        """The books that are like these, ascending, and their weighted sums."""
        rows = self._rows[books]
        return self._alike.weighted_sum(rows[rows >= 0], weights[rows >= 0])

    def links(self, books: Ints, others: Ints) -> Floats:
        """Shape (books, others): above 0 where the two are alike."""
        rows = self._rows[books]
        links = np.zeros((len(books), len(others)), np.float32)
        links[rows >= 0] = self._alike.block(rows[rows >= 0], others)
        links[links < WEAKEST_LIKENESS] = 0
        return links

    def matches(self, book: int) -> tuple[Ints, Floats]:
        """The books that are like this one, ascending, with strengths from 0 to 1."""
        books, likeness = self.alike(np.array([book]), np.ones(1))
        strengths = likeness / (likeness + HALF_LIKENESS)
        strengths *= 1 if self.is_matched[book] else BY_AUTHOR
        is_kept = (likeness >= WEAKEST_LIKENESS) & (books != book)
        return books[is_kept], strengths[is_kept]

    def taste(self, books: Ints, weights: Floats, others: Ints) -> Floats:
        """For each of the others, its cosine to these books as a whole, or 0 if it is unknown."""
        whole = weights @ self._vectors_of(books)
        cosines: Floats = self._vectors_of(others) @ whole / max(np.linalg.norm(whole), 1e-6)
        return cosines

    def _vectors_of(self, books: Ints) -> Floats:
        rows = self._rows[books]
        vectors = np.zeros((len(books), self._vectors.shape[1]), np.float32)
        vectors[rows >= 0] = self._vectors[rows[rows >= 0]]
        return vectors
