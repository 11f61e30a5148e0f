"""Sparse sums for one reader, at a cost that follows the entries met, not the catalog's size."""

import threading
from typing import NamedTuple

import numba
import numpy as np

from recommender.engine.arrays import Arrays, Bools, Floats, Ints, SparseRows

_scratch = threading.local()


class Sums(NamedTuple):
    """A sparse vector with several named channels."""

    columns: Ints
    # Shape (columns, channels).
    values: Floats
    names: tuple[str, ...]
    # The length of the dense vector.
    size: int

    def channel(self, name: str) -> Floats:
        return self.values[:, self.names.index(name)]

    def with_channels(self, **channels: Floats) -> Sums:
        """The same columns, with other values."""
        return Sums(self.columns, _side_by_side(channels), tuple(channels), self.size)

    def at(self, wanted: Ints) -> dict[str, Floats]:
        """Each channel's values in these columns, with 0 where there is none."""
        found = _at(self.columns, self.values, _ints(wanted), _slots(self.size))
        return dict(zip(self.names, found.T, strict=True))

    def best(
        self, name: str, count: int, excluded: Bools | None = None, prior: Floats | None = None
    ) -> Ints:
        """The columns that are highest in a channel, times a prior, in no order."""
        keys = self.channel(name) if prior is None else self.channel(name) * prior[self.columns]
        usable = keys > 0 if excluded is None else (keys > 0) & ~excluded[self.columns]
        columns, keys = self.columns[usable], keys[usable]
        return columns[np.argpartition(-keys, count)[:count]] if len(keys) > count else columns


def add_rows(matrix: SparseRows, rows: Ints, weights: Arrays, size: int) -> Sums:
    """A channel `weights[name] @ matrix[rows]` for each name, and the first's "largest" term."""
    columns, values = _add_rows(*matrix, _ints(rows), _side_by_side(weights), _slots(size))
    return Sums(columns, values, (*weights, "largest"), size)


def dot_rows(matrix: SparseRows, rows: Ints, vector: Sums) -> dict[str, Floats]:
    """`matrix[rows] @ vector` by channel, the first's "largest" term, and the terms' "count"."""
    found = _dot_rows(*matrix, _ints(rows), vector.columns, vector.values, _slots(vector.size))
    return dict(zip((*vector.names, "largest", "count"), found.T, strict=True))


def dot_fields(
    matrix: SparseRows, rows: Ints, vector: Sums, fields: Ints, field_count: int
) -> Floats:
    """`matrix[rows] @ vector` in the first channel, summed apart for each column's field."""
    slots = _slots(vector.size)
    return _dot_fields(
        *matrix, _ints(rows), vector.columns, vector.values, slots, fields, field_count
    )


def _side_by_side(channels: Arrays) -> Floats:
    return np.ascontiguousarray(np.array(list(channels.values()), np.float32).T)


def _ints(values: Ints) -> Ints:
    return np.array(values, np.int64)


def _slots(size: int) -> Ints:
    """Maps columns to positions while a kernel runs. Each kernel leaves it all -1."""
    if len(getattr(_scratch, "slots", ())) <= size:
        _scratch.slots = np.full(size + 1, -1, np.int32)
    slots: Ints = _scratch.slots
    return slots


@numba.njit(cache=True, nogil=True)
def _add_rows(
    indptr: Ints, indices: Ints, data: Floats, rows: Ints, weights: Floats, slots: Ints
) -> tuple[Ints, Floats]:
    entries, channels = 0, weights.shape[1]
    for row in rows:
        entries += indptr[row + 1] - indptr[row]
    columns = np.empty(min(entries, len(slots)), np.int64)
    values = np.zeros((len(columns), channels + 1), np.float32)
    count = 0
    for k, row in enumerate(rows):
        for entry in range(indptr[row], indptr[row + 1]):
            column = indices[entry]
            if slots[column] < 0:
                slots[column], columns[count] = count, column
                count += 1
            slot = slots[column]
            for channel in range(channels):
                values[slot, channel] += weights[k, channel] * data[entry]
            values[slot, channels] = max(values[slot, channels], weights[k, 0] * data[entry])
    _release(columns[:count], slots)
    return columns[:count], values[:count]


@numba.njit(cache=True, nogil=True)
def _at(columns: Ints, values: Floats, wanted: Ints, slots: Ints) -> Floats:
    found = np.zeros((len(wanted), values.shape[1]), np.float32)
    _occupy(columns, slots)
    for k, column in enumerate(wanted):
        if slots[column] >= 0:
            for channel in range(values.shape[1]):
                found[k, channel] = values[slots[column], channel]
    _release(columns, slots)
    return found


@numba.njit(cache=True, nogil=True)
def _dot_rows(
    indptr: Ints,
    indices: Ints,
    data: Floats,
    rows: Ints,
    columns: Ints,
    values: Floats,
    slots: Ints,
) -> Floats:
    channels = values.shape[1]
    found = np.zeros((len(rows), channels + 2), np.float32)
    _occupy(columns, slots)
    for k, row in enumerate(rows):
        for entry in range(indptr[row], indptr[row + 1]):
            slot = slots[indices[entry]]
            if slot >= 0:
                for channel in range(channels):
                    found[k, channel] += data[entry] * values[slot, channel]
                found[k, channels] = max(found[k, channels], data[entry] * values[slot, 0])
                found[k, channels + 1] += 1
    _release(columns, slots)
    return found


@numba.njit(cache=True, nogil=True)
def _dot_fields(
    indptr: Ints,
    indices: Ints,
    data: Floats,
    rows: Ints,
    columns: Ints,
    values: Floats,
    slots: Ints,
    fields: Ints,
    field_count: int,
) -> Floats:
    found = np.zeros((len(rows), field_count), np.float32)
    _occupy(columns, slots)
    for k, row in enumerate(rows):
        for entry in range(indptr[row], indptr[row + 1]):
            column = indices[entry]
            if slots[column] >= 0:
                found[k, fields[column]] += data[entry] * values[slots[column], 0]
    _release(columns, slots)
    return found


@numba.njit(cache=True, nogil=True)
def _occupy(columns: Ints, slots: Ints) -> None:
    for slot, column in enumerate(columns):
        slots[column] = slot


@numba.njit(cache=True, nogil=True)
def _release(columns: Ints, slots: Ints) -> None:
    for column in columns:
        slots[column] = -1
