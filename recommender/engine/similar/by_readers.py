"""How alike two books are by their readers, from a first stage's arrays.

    likeness = (cosine of the books + AUTHOR_SHARE · cosine of their authors) · agreement

Three people can share any two books by chance. The agreement of the factors, from 0 to 1, tells
whether the two also keep the same company.
"""

from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Arrays, Bools, Floats, Ints, SparseRows, positions

AUTHOR_SHARE = 0.5
AUTHOR_POWER = 6
# A book has fewer readers than its author, so its own factors cannot take everything away.
BOOK_FLOOR = 0.15
# Stands for the cosine of two books' factors, where one of them has none.
UNKNOWN_COSINE = 0.3
# An author's factors are half believed once their books have been read so many times.
HALF_TRUSTED = 20
# Below this, a likeness is more often chance than not.
WEAKEST = 0.0001


class ReadAlikes(NamedTuple):
    books: Ints
    likeness: Floats
    # The others are linked only through their authors.
    share_readers: Bools


def neighbours_by_readers(arrays: Arrays, book: int) -> ReadAlikes:
    """Those that are worth showing, in no order."""
    measure = "chosen" if "chosen.indptr" in arrays else "cosine"
    near, cosines = SparseRows.load(arrays, measure).row(book)
    authors = arrays["author_numbers"]
    near_authors, author_cosines = SparseRows.load(arrays, "author_cosine").row(authors[book])
    books = np.union1d(near, SparseRows.load(arrays, "most_read_of_author").gather(near_authors)[1])
    own = _looked_up(near, cosines, books)
    likeness = own + AUTHOR_SHARE * _looked_up(near_authors, author_cosines, authors[books])
    likeness *= agreement(arrays, np.array([book]), books)[0]
    kept = likeness >= WEAKEST
    return ReadAlikes(books[kept], likeness[kept], own[kept] > 0)


def agreement(arrays: Arrays, books: Ints, others: Ints) -> Floats:
    """Shape (books, others). It is 1 on a site that is too small for factors."""
    found = np.ones((len(books), len(others)), np.float32)
    if arrays["author_factors"].size:
        ours, theirs = arrays["author_numbers"][books], arrays["author_numbers"][others]
        trust = np.outer(_trust(arrays, ours), _trust(arrays, theirs))
        of_authors = _cosines(arrays["author_factors"], ours, theirs, unknown=0)
        found *= np.where(ours[:, None] == theirs, 1, trust * of_authors**AUTHOR_POWER)
    if arrays["book_factors"].size:
        of_books = _cosines(arrays["book_factors"], books, others, UNKNOWN_COSINE)
        found *= BOOK_FLOOR + (1 - BOOK_FLOOR) * of_books
    return found


def _trust(arrays: Arrays, authors: Ints) -> Floats:
    reads = arrays["author_reads"][authors]
    return np.asarray(reads / (reads + HALF_TRUSTED))


def _cosines(factors: Ints, rows: Ints, columns: Ints, unknown: float) -> Floats:
    ours, theirs = factors[rows], factors[columns]
    products = ours.astype(np.float32) @ theirs.astype(np.float32).T / np.iinfo(np.int8).max ** 2
    is_known = np.outer(ours.any(axis=1), theirs.any(axis=1))
    return np.where(is_known, products.clip(0, 1), unknown)


def _looked_up(keys: Ints, values: Floats, wanted: Ints) -> Floats:
    """The value of each wanted key, or 0."""
    order = np.argsort(keys)
    return np.append(values[order], 0)[positions(keys[order], wanted)]
