"""Short vectors of what books are about, and their cosines. Web processes import this."""

import numba
import numpy as np

from recommender.engine.arrays import Floats, Ints

STEPS = 127


def quantised(vectors: Floats) -> Ints:
    """A byte for each number. Each row keeps its direction, and loses its length."""
    largest = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-9)
    return np.asarray(np.rint(vectors / largest * STEPS), np.int8)


def unit_rows(vectors: Floats | Ints) -> Floats:
    """Scaled to length 1. A row of zeros stays so."""
    rows = vectors.astype(np.float32)
    rows /= np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)
    return rows


def largest(books: Ints, scores: Floats, most: int) -> Ints:
    """The books that score highest, in no order."""
    return books[np.argpartition(-scores, most)[:most]] if len(books) > most else books


@numba.njit(cache=True, nogil=True, fastmath=True)
def cosines(vectors: Ints, direction: Floats) -> Floats:
    """Of each row with a vector of length 1, without a copy of the rows as floats."""
    found = np.zeros(len(vectors), np.float32)
    for row in range(len(vectors)):
        product, square = np.float32(0), np.float32(1e-9)
        for column in range(len(direction)):
            value = np.float32(vectors[row, column])
            product += value * direction[column]
            square += value * value
        found[row] = product / np.sqrt(square)
    return found
