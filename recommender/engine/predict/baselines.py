"""The predictors that every other has to beat."""

import numpy as np

from recommender.engine.arrays import Bools, Floats, Ints, sum_by
from recommender.engine.predict.interface import Options, Predictor, Ratings

USER_SHRINKAGE, ITEM_SHRINKAGE, SWEEPS = 4, 5, 10


def fit_random(train: Ratings, options: Options) -> Predictor:
    """Uniform over the scale."""

    def predict(users: Ints, items: Ints) -> tuple[Floats, Bools]:
        rng, values = np.random.default_rng(options.seed), train.values
        return rng.uniform(values.min(), values.max(), len(users)), np.ones(len(users), bool)

    return predict


def fit_average(train: Ratings, options: Options) -> Predictor:
    return lambda users, items: (np.full(len(users), train.mean), np.ones(len(users), bool))


class Baseline:
    """mean + b(user) + b(item), by alternating ridge regressions."""

    def __init__(self, train: Ratings) -> None:
        self._mean, (user_count, item_count) = train.mean, train.shape
        users, items, centred = train.users, train.items, train.values - train.mean
        user_weights = np.bincount(users, minlength=user_count) + USER_SHRINKAGE
        item_weights = np.bincount(items, minlength=item_count) + ITEM_SHRINKAGE
        self._users: Floats = np.zeros(user_count)
        for _ in range(SWEEPS):
            self._items = sum_by(items, centred - self._users[users], item_count) / item_weights
            self._users = sum_by(users, centred - self._items[items], user_count) / user_weights
        self.residuals: Floats = train.values - self(users, items)

    def __call__(self, users: Ints, items: Ints) -> Floats:
        return self._mean + self._users[users] + self._items[items]


def fit_baseline(train: Ratings, options: Options) -> Predictor:
    baseline = Baseline(train)
    return lambda users, items: (baseline(users, items), train.knows(users, items))
