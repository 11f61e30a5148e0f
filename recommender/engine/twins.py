"""Finding the books that are one work, by the keys that they share.

Only a shared key makes twins, and never a chain of them: two novels in one omnibus stay two.
"""

import numpy as np

from recommender.engine.arrays import Arrays, Ints, SparseRows, positions


def index_twins(books: Ints, keys: Ints, volumes: Ints) -> Arrays:
    """From pairs of a book and a key, and each book's volume or 0."""
    distinct, numbers = np.unique(keys, return_inverse=True)
    # A key that two volumes have is the name of their series.
    is_numbered = volumes[books] > 0
    lowest, highest = np.full(len(distinct), np.inf), np.zeros(len(distinct))
    np.minimum.at(lowest, numbers[is_numbered], volumes[books[is_numbered]])
    np.maximum.at(highest, numbers[is_numbered], volumes[books[is_numbered]])
    is_kept = (lowest >= highest)[numbers]
    books, numbers = books[is_kept], numbers[is_kept]
    first_holder = np.full(len(distinct), len(volumes))
    np.minimum.at(first_holder, numbers, books)
    first_twin = np.arange(len(volumes))
    np.minimum.at(first_twin, books, first_holder[numbers])
    return {
        "work_keys": distinct,
        "first_twin": first_twin.astype(np.int32),
        **_rows(books, numbers, len(volumes)).named("keys_of_book"),
        **_rows(numbers, books, len(distinct)).named("books_of_key"),
    }


def keys_of(arrays: Arrays, books: Ints) -> Ints:
    keys: Ints = arrays["work_keys"][SparseRows.load(arrays, "keys_of_book").gather(books)[1]]
    return keys


def books_with(arrays: Arrays, keys: Ints) -> Ints:
    numbers = positions(arrays["work_keys"], keys)
    return SparseRows.load(arrays, "books_of_key").gather(numbers[numbers >= 0])[1]


def _rows(rows: Ints, columns: Ints, row_count: int) -> SparseRows:
    order = np.argsort(rows, kind="stable")
    indptr = np.searchsorted(rows[order], np.arange(row_count + 1))
    return SparseRows.frozen(indptr, columns[order], np.ones(len(rows)))
