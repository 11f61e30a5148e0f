"""User-based and item-based kNN, and Slope One. None of them stores a matrix of pairs."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import Bools, Floats, Ints, SparseRows
from recommender.engine.best import keep_best
from recommender.engine.predict.baselines import Baseline
from recommender.engine.predict.interface import Options, Predictor, Ratings
from recommender.engine.similar.similarity import PairFinder, Pairs

# A similarity on this many shared ratings is halved, and so is the say of this many neighbours.
SHRINKAGE, FEW_NEIGHBOURS = 50, 6


def fit_knn(train: Ratings, options: Options, *, measure: str, by_item: bool) -> Predictor:
    """baseline + the mean of the k nearest neighbours' residuals, weighted by similarity."""
    baseline = Baseline(train)
    rows, columns = (train.items, train.users) if by_item else (train.users, train.items)
    shape = train.shape[::-1] if by_item else train.shape
    finder = PairFinder((rows, columns, train.values), shape, measure)
    residuals = SparseRows.of(sp.csr_array((baseline.residuals, (columns, rows)), shape[::-1]))

    def weigh(pairs: Pairs) -> tuple[Floats, Floats]:
        weights = finder.similarity(pairs) * pairs.n / (pairs.n + SHRINKAGE)
        return weights, np.zeros(len(weights))

    def predict(users: Ints, items: Ints) -> tuple[Floats, Bools]:
        queries = (items, users) if by_item else (users, items)
        means, counts = _ask(finder, residuals, weigh, queries, options)
        return baseline(users, items) + means * counts / (counts + FEW_NEIGHBOURS), counts > 0

    return predict


def fit_slope_one(train: Ratings, options: Options) -> Predictor:
    """Each of the user's ratings plus the mean difference between the two items, weighted by
    how many rated both (Lemire and Maclachlan).
    """
    baseline = Baseline(train)
    finder = PairFinder((train.items, train.users, train.values), train.shape[::-1], "msd")
    ratings = SparseRows.of(sp.csr_array((train.values, (train.users, train.items)), train.shape))
    everyone = Options(neighbours=train.shape[1], min_shared=options.min_shared)

    def predict(users: Ints, items: Ints) -> tuple[Floats, Bools]:
        means, counts = _ask(
            finder, ratings, lambda p: (p.n, (p.x - p.y) / p.n), (items, users), everyone
        )
        return np.where(counts > 0, means, baseline(users, items)), counts > 0

    return predict


def _ask(
    finder: PairFinder,
    by_column: SparseRows,
    weigh: Callable[[Pairs], tuple[Floats, Floats]],
    queries: tuple[Ints, ...],
    options: Options,
) -> tuple[Floats, Floats]:
    """For each (row, column), what the row's neighbours say of the column, and how many do."""
    order = np.argsort(queries[0], kind="stable")
    rows, columns = (each[order].astype(np.int64) for each in queries)
    answers = np.zeros((2, len(rows)))
    row_count = 1 + max(by_column.indices.max(initial=0), rows.max(initial=0))

    def answer(block: Ints, pairs: Pairs) -> None:
        spans = np.searchsorted(rows, block), np.searchsorted(rows, block, "right")
        weights, shifts = (each.astype(np.float32) for each in weigh(pairs))
        neighbours = (pairs.starts, pairs.others, weights, shifts, int(row_count))
        queried: list[Any] = [*spans, columns, *by_column, options.neighbours, answers]
        _average(*neighbours, *queried)

    finder.map(np.unique(rows), options.min_shared, answer)
    means, counts = answers[:, np.argsort(order)]
    return means, counts


@numba.njit(cache=True, nogil=True)
def _average(
    starts: Ints,
    others: Ints,
    weights: Floats,
    shifts: Floats,
    row_count: int,
    firsts: Ints,
    lasts: Ints,
    columns: Ints,
    indptr: Ints,
    indices: Ints,
    values: Floats,
    most: int,
    answers: Floats,
) -> None:
    weight_of, shift_of = np.zeros(row_count, np.float32), np.zeros(row_count, np.float32)
    entries, nearness = np.empty(row_count + 1, np.int64), np.empty(row_count + 1, np.float32)
    for row in range(len(firsts)):
        for at in range(starts[row], starts[row + 1]):
            weight_of[others[at]], shift_of[others[at]] = weights[at], shifts[at]
        for query in range(firsts[row], lasts[row]):
            count, floor = 0, np.float32(0)
            for entry in range(indptr[columns[query]], indptr[columns[query] + 1]):
                entries[count], nearness[count] = entry, weight_of[indices[entry]]
                count += nearness[count] > floor
                if count == 3 * most:
                    floor, count = keep_best(entries, nearness, count, most), most
            if count > most:
                keep_best(entries, nearness, count, most)
                count = most
            total, weight = 0.0, 1e-30
            for at in range(count):
                total += nearness[at] * (values[entries[at]] + shift_of[indices[entries[at]]])
                weight += nearness[at]
            answers[0, query], answers[1, query] = total / weight, count
        for at in range(starts[row], starts[row + 1]):
            weight_of[others[at]] = 0
