"""Similarity between the rows of a sparse table, whether those are readers or books.

Every measure is a formula on six sums over the columns that two rows share. Pairs are made a block
of rows at a time, so that all of them are never held at once. What is undefined is 0.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numba
import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import Floats, Ints, sum_by

PAIRS_A_BLOCK = 300_000
# Spearman ranks a finer scale by its percentiles.
MOST_LEVELS = 101


class Pairs(NamedTuple):
    """Each pair of rows that share a column, with sums over those that they share."""

    # The pairs of the block's row k are those from starts[k] to starts[k + 1].
    starts: Ints
    rows: Ints
    others: Ints
    n: Floats
    x: Floats
    y: Floats
    xx: Floats
    yy: Floats
    xy: Floats
    # By row, over all of its columns.
    sizes: Floats
    norms: Floats


def _ratio(above: Floats, below: Floats) -> Floats:
    return np.divide(above, below, out=np.zeros(len(above)), where=below > 1e-9)


def _cosine(p: Pairs) -> Floats:
    return _ratio(p.xy, p.norms[p.rows] * p.norms[p.others])


def _shared_cosine(p: Pairs) -> Floats:
    return _ratio(p.xy, np.sqrt(p.xx * p.yy))


def _correlation(p: Pairs) -> Floats:
    spread_x, spread_y = p.n * p.xx - p.x**2, p.n * p.yy - p.y**2
    # Rounding leaves equal ratings with a spread that is not quite 0.
    varies = (spread_x > 1e-11 * p.n * p.xx) & (spread_y > 1e-11 * p.n * p.yy)
    return _ratio(p.n * p.xy - p.x * p.y, np.sqrt(spread_x * spread_y * varies))


def _squared_distance(p: Pairs) -> Floats:
    return np.maximum(p.xx + p.yy - 2 * p.xy, 0)


MEASURES: dict[str, Callable[[Pairs], Floats]] = {
    "cosine": _cosine,
    # On values less their column's mean.
    "adjusted-cosine": _shared_cosine,
    "pearson": _correlation,
    # On ranks among the shared columns.
    "spearman": _correlation,
    "msd": lambda p: 1 / (1 + _squared_distance(p) / p.n),
    "euclidean": lambda p: 1 / (1 + np.sqrt(_squared_distance(p))),
    "jaccard": lambda p: p.n / (p.sizes[p.rows] + p.sizes[p.others] - p.n),
    "dice": lambda p: 2 * p.n / (p.sizes[p.rows] + p.sizes[p.others]),
}


class PairFinder:
    """A table, made ready for one measure.

    Two cohorts of hidden columns come first, and end at `hidden_ends`. Each counts towards a pair
    only if the pair shares `min_hidden` of its columns.
    """

    def __init__(
        self,
        entries: tuple[Ints, Ints, Floats],
        shape: tuple[int, int],
        measure: str,
        hidden_ends: tuple[int, int] = (0, 0),
        min_hidden: int = 0,
    ) -> None:
        rows, columns, values = entries
        values, levels = values.astype(np.float64), 0
        lengths = np.bincount(columns, minlength=shape[1])
        if measure == "adjusted-cosine":
            values -= sum_by(columns, values, shape[1])[columns] / lengths[columns]
        elif measure == "spearman":
            steps = np.unique(values)
            if len(steps) > MOST_LEVELS:
                steps = np.quantile(values, np.linspace(0, 1, MOST_LEVELS))
            values, levels = np.searchsorted(steps, values).astype(np.float64), len(steps)
        by_row = sp.csr_array((values, (rows, columns)), shape)
        self._tables: list[Any] = [
            part
            for table in (by_row, by_row.T.tocsr())
            for part in (
                table.indptr.astype(np.uint64),
                table.indices.astype(np.uint32),
                table.data,
            )
        ]
        self._tables += [levels, *hidden_ends, min_hidden]
        self._sizes = np.diff(by_row.indptr).astype(np.float64)
        self._norms = np.sqrt(sum_by(rows, values**2, shape[0]))
        self._most_pairs = np.minimum(sum_by(rows, lengths[columns] * 1.0, shape[0]), shape[0])
        self.similarity = MEASURES[measure]

    def map[T](self, rows: Ints, min_shared: int, use: Callable[[Ints, Pairs], T]) -> list[T]:
        """Call `use` on these rows a block at a time, with their pairs."""

        def run(block: Ints) -> T:
            room = int(self._most_pairs[block].sum())
            starts, others, sums = _sums(block, room, min_shared, *self._tables)
            owners = np.repeat(block, np.diff(starts))
            pairs = Pairs._make([starts, owners, others, *sums, self._sizes, self._norms])
            return use(block, pairs)

        size = max(PAIRS_A_BLOCK, 3 * len(self._sizes))
        cuts = np.flatnonzero(np.diff(np.cumsum(self._most_pairs[rows]) // size)) + 1
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(run, np.split(rows.astype(np.int64), cuts)))


@numba.njit(cache=True, nogil=True)
def _sums(
    block: Ints,
    room: int,
    min_shared: int,
    row_starts: Ints,
    row_columns: Ints,
    row_values: Floats,
    column_starts: Ints,
    column_rows: Ints,
    column_values: Floats,
    levels: int,
    first_end: int,
    second_end: int,
    min_hidden: int,
) -> tuple[Ints, Ints, Floats]:
    row_count = len(row_starts) - 1
    sums, hidden_shared = np.zeros((row_count, 6)), np.zeros((2, row_count), np.int32)
    ranks = np.zeros((row_count if levels else 0, 2, levels), np.float32)
    met, is_met = np.empty(row_count + 1, np.uint32), np.zeros(row_count, np.bool_)
    starts, others, found = np.zeros(len(block) + 1, np.int64), np.empty(room, np.int32), 0
    out = np.empty((6, room))
    for position, row in enumerate(block):
        count = 0
        # Count the hidden columns, then the ratings at each level, and then add up.
        for stage in range(3):
            if (stage == 0 and not second_end) or (stage == 1 and not levels):
                continue
            for entry in range(row_starts[row], row_starts[row + 1]):
                column, value = row_columns[entry], row_values[entry]
                is_hidden, cohort = column < second_end, int(column >= first_end)
                if stage == 0 and not is_hidden:
                    continue
                for at in range(column_starts[column], column_starts[column + 1]):
                    other, x, y = column_rows[at], value, column_values[at]
                    met[count] = other
                    count += not is_met[other]
                    is_met[other] = True
                    if stage == 0:
                        hidden_shared[cohort, other] += 1
                    elif is_hidden and hidden_shared[cohort, other] < min_hidden:
                        continue
                    elif stage == 1:
                        ranks[other, 0, int(x)] += 1
                        ranks[other, 1, int(y)] += 1
                    else:
                        if levels:
                            x, y = ranks[other, 0, int(x)], ranks[other, 1, int(y)]
                        sums[other, 0] += 1
                        sums[other, 1] += x
                        sums[other, 2] += y
                        sums[other, 3] += x * x
                        sums[other, 4] += y * y
                        sums[other, 5] += x * y
            if stage == 1:
                _rank(ranks, met[:count])
        for other in met[:count]:
            if other != row and sums[other, 0] >= max(min_shared, 1):
                others[found] = other
                for part in range(6):
                    out[part, found] = sums[other, part]
                found += 1
            for part in range(6):
                sums[other, part] = 0
            is_met[other] = False
            hidden_shared[0, other] = hidden_shared[1, other] = 0
            if levels:
                ranks[other] = 0
        starts[position + 1] = found
    return starts, others[:found], out[:, :found]


@numba.njit(cache=True, nogil=True)
def _rank(counts: Floats, rows: Ints) -> None:
    """Turn counts at each level into ranks, with ties sharing their mean."""
    for row in rows:
        for side in range(2):
            below = 0.0
            for level in range(counts.shape[2]):
                tied = counts[row, side, level]
                counts[row, side, level] = below + (tied + 1) / 2
                below += tied
