"""Matrix factorisations. They work on ratings less their mean, in units of their spread."""

import numba
import numpy as np
import scipy.sparse as sp
from sklearn.utils.extmath import randomized_svd

from recommender.engine.arrays import Bools, Floats, Ints, sum_by
from recommender.engine.predict.baselines import Baseline
from recommender.engine.predict.interface import Options, Predictor, Ratings

FACTORS, EPOCHS, RATE, REGULARISATION = 32, 30, 0.012, 0.06
STEPWISE_FACTORS, STEPWISE_SWEEPS, STEPWISE_SHRINKAGE = 12, 6, 16
SVD_RANK = 20


def fit_mf(train: Ratings, options: Options, *, biased: bool) -> Predictor:
    """mean + p(user)·q(item), perhaps with biases, by stochastic gradient descent."""
    rng = np.random.default_rng(options.seed)
    of_users, of_items = (
        0.05 * rng.standard_normal((count, FACTORS), np.float32) for count in train.shape
    )
    of_users[np.bincount(train.users, minlength=len(of_users)) == 0] = 0
    of_items[np.bincount(train.items, minlength=len(of_items)) == 0] = 0
    user_biases, item_biases = (np.zeros(count, np.float32) for count in train.shape)
    order = rng.permutation(len(train.values))
    pairs = train.users[order].astype(np.uint32), train.items[order].astype(np.uint32)
    targets = ((train.values[order] - train.mean) / train.spread).astype(np.float32)
    _descend(*pairs, targets, of_users, of_items, user_biases, item_biases, biased)

    def predict(users: Ints, items: Ints) -> tuple[Floats, Bools]:
        scores = _dots(of_users, of_items, users, items) + user_biases[users] + item_biases[items]
        return train.mean + train.spread * scores.astype(np.float64), train.knows(users, items)

    return predict


def fit_factorwise(train: Ratings, options: Options) -> Predictor:
    """One factor at a time, each fitted to what those before it left (Bell, Koren, Volinsky)."""
    rng, baseline = np.random.default_rng(options.seed), Baseline(train)
    users, items, left = train.users, train.items, baseline.residuals / train.spread

    def solve(rows: Ints, theirs: Floats, count: int) -> Floats:
        evidence = sum_by(rows, theirs**2, count) + STEPWISE_SHRINKAGE
        return sum_by(rows, left * theirs, count) / evidence

    factors = []
    for _ in range(STEPWISE_FACTORS):
        of_items: Floats = rng.normal(0, 0.5, train.shape[1])
        for _ in range(STEPWISE_SWEEPS):
            of_users = solve(users, of_items[items], train.shape[0])
            of_items = solve(items, of_users[users], train.shape[1])
        left = left - of_users[users] * of_items[items]
        factors.append((train.spread * of_users, of_items))
    return _on_top(train, baseline, *map(np.column_stack, zip(*factors, strict=True)))


def fit_svd(train: Ratings, options: Options) -> Predictor:
    """The truncated SVD of the baseline's residuals, with 0 where there is no rating."""
    baseline = Baseline(train)
    matrix = sp.csr_array((baseline.residuals, (train.users, train.items)), train.shape)
    left, strengths, right = randomized_svd(matrix, SVD_RANK, random_state=options.seed)
    return _on_top(train, baseline, left * strengths, right.T)


def _on_top(train: Ratings, baseline: Baseline, of_users: Floats, of_items: Floats) -> Predictor:
    return lambda users, items: (
        baseline(users, items) + _dots(of_users, of_items, users, items),
        train.knows(users, items),
    )


def _dots(of_users: Floats, of_items: Floats, users: Ints, items: Ints) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", of_users[users], of_items[items]))


@numba.njit(cache=True, nogil=True, fastmath=True)
def _descend(
    users: Ints,
    items: Ints,
    targets: Floats,
    of_users: Floats,
    of_items: Floats,
    user_biases: Floats,
    item_biases: Floats,
    biased: bool,
) -> None:
    rate, decay = np.float32(RATE), np.float32(REGULARISATION)
    for _ in range(EPOCHS):
        for at in range(len(targets)):
            user, item = users[at], items[at]
            error = targets[at] - user_biases[user] - item_biases[item]
            for factor in range(of_users.shape[1]):
                error -= of_users[user, factor] * of_items[item, factor]
            if biased:
                user_biases[user] += rate * (error - decay * user_biases[user])
                item_biases[item] += rate * (error - decay * item_biases[item])
            for factor in range(of_users.shape[1]):
                p, q = of_users[user, factor], of_items[item, factor]
                of_users[user, factor] = p + rate * (error * q - decay * p)
                of_items[item, factor] = q + rate * (error * p - decay * q)
