"""Each book's nearest neighbours by cosine, without ever holding all pairs.

    similarity(i, j) = sum over readers of x_ui * x_uj / (|x_i| * |x_j| + shrinkage)

where x is a reader's interest in a book, times (1 + books read / damping) ** -0.5.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import Arrays, Floats, Ints, SparseRows
from recommender.engine.best import keep_best
from recommender.engine.votes import Votes

BLOCKS_PER_THREAD = 16


@dataclass(frozen=True)
class CosineOptions:
    neighbours: int = 100
    shrinkage: float = 10
    # A reader of this many books counts half as much as a reader of one. None turns it off.
    damping: float | None = 20
    min_shared: int = 3
    # Hidden readers count towards a pair only if this many of one cohort share it.
    min_hidden: int = 3


# Takes what `neighbours_of_share` does, and gives the shares joined.
ShareOut = Callable[[Arrays], Arrays]
_TABLES = [f"{side}.{part}" for side in ("books", "readers") for part in SparseRows._fields]


def cosine_neighbours(
    matrix: sp.csr_array[Any, Any],
    options: CosineOptions,
    hidden_ends: tuple[int, int] = (0, 0),
    share_out: ShareOut | None = None,
) -> SparseRows:
    """For a (readers, books) matrix, each book's neighbours, in no order.

    The rows of two cohorts of hidden readers come first, and end at `hidden_ends`.
    """
    book_count = matrix.shape[1]
    lengths = np.diff(matrix.indptr)
    values = matrix.data.astype(np.float32)
    if options.damping:
        values *= np.repeat((1 + lengths / options.damping) ** -0.5, lengths).astype(np.float32)
    norms = np.sqrt(np.bincount(matrix.indices, values**2, book_count)).astype(np.float32)

    # Most books have too few readers to share enough of them with any other.
    readers = np.bincount(matrix.indices, minlength=book_count)
    kept = np.flatnonzero(readers >= max(options.min_shared, 1))
    by_book = sp.csr_array((values, matrix.indices, matrix.indptr), matrix.shape).T.tocsr()[kept]
    # Most of the work is in heavy readers' rows. Numbering each one's books together keeps
    # their sums in the processor's cache.
    rank = np.argsort(np.argsort(-lengths))
    order = np.argsort(np.minimum.reduceat(rank[by_book.indices], by_book.indptr[:-1]))
    kept, by_book = kept[order], by_book[order]
    by_reader = by_book.T.tocsr()
    limits = (*hidden_ends, options.neighbours, options.min_shared, options.min_hidden)
    work: dict[str, Any] = dict(zip(_TABLES, [*_plain(by_book), *_plain(by_reader)], strict=True))
    work |= {
        "norms": norms[kept],
        "order": np.argsort(kept),
        "limits": np.array(limits),
        "shrinkage": np.array([options.shrinkage], float),
    }
    found = (share_out or neighbours_of_share)(work)
    indptr = np.zeros(book_count + 1, np.int64)
    indptr[np.sort(kept) + 1] = found["sizes"]
    return SparseRows.frozen(np.cumsum(indptr), kept[found["books"]], found["scores"])


def neighbours_of_share(work: Arrays, share: int = 0, shares: int = 1) -> Arrays:
    """One of so many consecutive blocks of books, on all of this machine's cores."""
    # Copied if mapped from a file, since read-only arrays would need a compilation of their own.
    operands: list[Any] = [np.require(work[name], requirements="W") for name in (*_TABLES, "norms")]
    operands += [*work["limits"].tolist(), float(work["shrinkage"][0])]
    books, threads = np.array_split(work["order"], shares)[share].copy(), os.cpu_count() or 1
    with ThreadPoolExecutor(threads) as pool:
        blocks = np.array_split(books, threads * BLOCKS_PER_THREAD)
        parts = pool.map(lambda block: _neighbours_of(block, *operands), blocks)
        return join([dict(zip(("sizes", "books", "scores"), p, strict=True)) for p in parts])


def join(parts: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def neighbours_by_votes(
    votes: Votes, values: Floats, options: CosineOptions, share_out: ShareOut | None = None
) -> SparseRows:
    """The cosine of `values`, one for each vote, with those that are not public kept hidden."""
    rows, row_count, hidden_ends = votes.readers_by_cohort()
    matrix = sp.csr_array((values, (rows, votes.books)), (row_count, votes.shape[1]))
    return cosine_neighbours(matrix, options, hidden_ends, share_out)


def _plain(matrix: sp.csr_array[Any, Any]) -> tuple[Ints, Ints, Floats]:
    # One signature means one compilation, and unsigned indices spare a test for negatives.
    return matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32), matrix.data


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _neighbours_of(
    block: Ints,
    book_starts: Ints,
    book_readers: Ints,
    book_values: Floats,
    reader_starts: Ints,
    reader_books: Ints,
    reader_values: Floats,
    norms: Floats,
    first_end: int,
    second_end: int,
    neighbours: int,
    min_shared: int,
    min_hidden: int,
    shrinkage: float,
) -> tuple[Ints, Ints, Floats]:
    dots = np.zeros(len(norms), np.float32)
    shared = np.zeros(len(norms), np.int32)
    met = np.empty(len(norms) + 1, np.uint32)
    cohort_dots, cohort_shared, cohort_met = dots.copy(), shared.copy(), met.copy()
    table = reader_starts, reader_books, reader_values
    scores = np.empty(len(norms) + 1, np.float32)
    sizes = np.zeros(len(block), np.int64)
    out_books = np.empty(len(block) * min(neighbours, len(norms)), np.uint32)
    out_scores = np.empty(len(out_books), np.float32)
    written = 0
    for position, book in enumerate(block):
        span = slice(book_starts[book], book_starts[book + 1])
        readers, values = book_readers[span], book_values[span]
        count = start = 0
        for end in (first_end, second_end):
            stop = int(np.searchsorted(readers, end))
            cohort = readers[start:stop], values[start:stop]
            size = _add_up(cohort, table, cohort_dots, cohort_shared, cohort_met, 0)
            for other in cohort_met[:size]:
                if cohort_shared[other] >= min_hidden:
                    met[count] = other
                    count += shared[other] == 0
                    shared[other] += cohort_shared[other]
                    dots[other] += cohort_dots[other]
                cohort_dots[other], cohort_shared[other] = 0, 0
            start = stop
        count = _add_up((readers[start:], values[start:]), table, dots, shared, met, count)

        shared[book] = 0
        found, norm, shrink = 0, norms[book], np.float32(shrinkage)
        floor = np.float32(0)
        for at in range(count):
            other = met[at]
            score = dots[other] / (norm * norms[other] + shrink)
            if score > floor and shared[other] >= min_shared:
                met[found], scores[found] = other, score
                found += 1
                if found == 3 * neighbours:
                    floor, found = keep_best(met, scores, found, neighbours), neighbours
            dots[other], shared[other] = 0, 0
        if found > neighbours:
            keep_best(met, scores, found, neighbours)
            found = neighbours
        out_books[written : written + found] = met[:found]
        out_scores[written : written + found] = scores[:found]
        sizes[position] = found
        written += found
    return sizes, out_books[:written], out_scores[:written]


@numba.njit(cache=True, nogil=True)
def _add_up(
    readers: tuple[Ints, Floats],
    table: tuple[Ints, Ints, Floats],
    dots: Floats,
    shared: Ints,
    met: Ints,
    count: int,
) -> int:
    """Add these readers' rows to the sums, and new books to `met`. Returns how many it holds."""
    (numbers, values), (starts, books, entries) = readers, table
    for position, reader in enumerate(numbers):
        value = values[position]
        for at in range(starts[reader], starts[reader + 1]):
            other = books[at]
            met[count] = other
            count += shared[other] == 0
            shared[other] += 1
            dots[other] += value * entries[at]
    return count
