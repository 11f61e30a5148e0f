"""Alternating least squares for implicit feedback (Hu, Koren and Volinsky, 2008).

    minimise  Σ (1 + c(r, k)) · (p(r, k) - x(r)·y(k))²  +  ridge · (|X|² + |Y|²)

where c is the matrix given, and p is 1 where it has an entry and 0 elsewhere. Each row takes a few
steps of conjugate gradients from where it stood, so a sweep costs entries × factors.
"""

from typing import Any

import numba
import numpy as np

from recommender.engine.arrays import Floats, Ints, SparseRows

SWEEPS, STEPS = 8, 3


def fit_als(confidence: Any, factors: int, ridge: float) -> tuple[Floats, Floats]:
    """The factors of a sparse matrix's rows, and those of its columns."""
    by_row, by_column = SparseRows.of(confidence), SparseRows.of(confidence.T)
    rng = np.random.default_rng(0)
    rows = np.zeros((confidence.shape[0], factors), np.float32)
    columns = 0.01 * rng.standard_normal((confidence.shape[1], factors), np.float32)
    penalty = ridge * np.eye(factors, dtype=np.float32)
    for _ in range(SWEEPS):
        _improve(*by_row, rows, columns, columns.T @ columns + penalty)
        _improve(*by_column, columns, rows, rows.T @ rows + penalty)
    return rows, columns


@numba.njit(cache=True, nogil=True, fastmath=True)
def _improve(
    starts: Ints, others: Ints, confidence: Floats, moving: Floats, fixed: Floats, gram: Floats
) -> None:
    """Move each row of `moving` towards its least-squares solution."""
    residual, product = np.empty(len(gram), np.float32), np.empty(len(gram), np.float32)
    for row in range(len(moving)):
        span = slice(starts[row], starts[row + 1])
        entries, vector = (others[span], confidence[span]), moving[row]
        _apply(gram, fixed, entries, vector, np.float32(1), residual)
        residual *= -1
        direction, size = residual.copy(), _dot(residual, residual)
        for _ in range(STEPS):
            if size < 1e-14:
                break
            _apply(gram, fixed, entries, direction, np.float32(0), product)
            step = size / _dot(direction, product)
            for at in range(len(gram)):
                vector[at] += step * direction[at]
                residual[at] -= step * product[at]
            before, size = size, _dot(residual, residual)
            for at in range(len(gram)):
                direction[at] = residual[at] + size / before * direction[at]


@numba.njit(cache=True, nogil=True, fastmath=True)
def _apply(
    gram: Floats,
    fixed: Floats,
    entries: tuple[Ints, Floats],
    vector: Floats,
    target: np.float32,
    out: Floats,
) -> None:
    """The left side of one row's normal equations at `vector`, less `target` times the right."""
    for at in range(len(gram)):
        out[at] = _dot(gram[at], vector)
    others, confidence = entries
    for entry in range(len(others)):
        other = fixed[others[entry]]
        weight = confidence[entry] * (_dot(other, vector) - target) - target
        for at in range(len(gram)):
            out[at] += weight * other[at]


@numba.njit(cache=True, nogil=True, fastmath=True)
def _dot(first: Floats, second: Floats) -> np.float32:
    total = np.float32(0)
    for at in range(len(first)):
        total += first[at] * second[at]
    return total
