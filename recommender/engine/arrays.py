"""Array types, and sparse rows that can be memory-mapped."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Arrays = Mapping[str, NDArray[Any]]


class SparseRows(NamedTuple):
    """A CSR matrix as bare arrays. Unlike SciPy's, it opens without a copy or a check."""

    indptr: Ints
    indices: Ints
    data: Floats

    @classmethod
    def of(cls, matrix: Any) -> SparseRows:
        matrix = matrix.tocsr()
        return cls.frozen(matrix.indptr, matrix.indices, matrix.data)

    @classmethod
    def frozen(cls, indptr: Ints, indices: Ints, data: Floats) -> SparseRows:
        """With the types of rows read from a build, so that Numba compiles each kernel once."""
        rows = cls(indptr.astype(np.int64), indices.astype(np.int32), data.astype(np.float32))
        for array in rows:
            array.setflags(write=False)
        return rows

    @classmethod
    def best_of(
        cls, rows: Ints, columns: Ints, values: Floats, row_count: int, most: int
    ) -> SparseRows:
        """From entries in any order, each row's `most` largest, largest first."""
        order = np.lexsort((-values, rows))
        order = order[rank_within(rows[order]) < most]
        indptr = np.searchsorted(rows[order], np.arange(row_count + 1))
        return cls.frozen(indptr, columns[order], values[order])

    @classmethod
    def load(cls, arrays: Arrays, name: str) -> SparseRows:
        return cls(*(arrays[f"{name}.{part}"] for part in cls._fields))

    def named(self, name: str) -> Arrays:
        return {f"{name}.{part}": array for part, array in self._asdict().items()}

    @property
    def row_count(self) -> int:
        return len(self.indptr) - 1

    def row(self, index: int) -> tuple[Ints, Floats]:
        span = slice(self.indptr[index], self.indptr[index + 1])
        return self.indices[span], self.data[span]

    def gather(self, rows: Ints) -> tuple[Ints, Ints, Floats]:
        """Every entry of these rows: its row's position in `rows`, its column and its value."""
        starts = self.indptr[rows]
        lengths = self.indptr[rows + 1] - starts
        owners = np.repeat(np.arange(len(rows)), lengths)
        at = np.arange(len(owners)) + (starts - (np.cumsum(lengths) - lengths))[owners]
        return owners, self.indices[at], self.data[at]

    def block(self, rows: Ints, columns: Ints) -> Floats:
        """The dense `matrix[rows][:, columns]`, for distinct columns."""
        owners, found, values = self.gather(rows)
        order = np.argsort(columns)
        at = positions(columns[order], found)
        dense = np.zeros((len(rows), len(columns)), np.float32)
        dense[owners[at >= 0], order[at[at >= 0]]] = values[at >= 0]
        return dense

    def weighted_sum(self, rows: Ints, weights: Floats) -> tuple[Ints, Floats]:
        """The columns, ascending, and values of `weights @ matrix[rows]`."""
        owners, columns, values = self.gather(rows)
        distinct, at = np.unique(columns, return_inverse=True)
        return distinct, sum_by(at, values * weights[owners], len(distinct))


def sum_by(groups: Ints, values: Floats | Ints | Bools, group_count: int) -> Floats:
    return np.bincount(groups, values, group_count).astype(np.float64, copy=False)


def positions(sorted_ids: Ints, ids: Ints) -> Ints:
    """Where each id stands in `sorted_ids`, or -1."""
    if not len(sorted_ids):
        return np.full(len(ids), -1)
    at = np.minimum(np.searchsorted(sorted_ids, ids), len(sorted_ids) - 1)
    return np.where(sorted_ids[at] == ids, at, -1)


def rank_within(groups: Ints) -> Ints:
    """For each element, how many earlier ones are in its group."""
    order = np.argsort(groups, kind="stable")
    ranks = np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return ranks
