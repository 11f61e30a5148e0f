"""Our best predictor: a Bayesian factorisation that also knows what books are, and who read them.

    rating = mean + b(user) + c(item) + p(user)·q(item) + Σ labels (l(label) + t(user, label))

The labels are an item's author, series, subject and publisher. The priors of (b, p) and (c, q)
follow from which items were read, whatever their ratings. Gibbs sampling learns every variance, so
nothing is tuned to one data set. Only the items' side is kept: a user's is fitted when asked for.
"""

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn.utils.extmath import randomized_svd

from recommender.engine.arrays import Arrays, Bools, Floats, Ints, sum_by
from recommender.engine.facts import Facts
from recommender.engine.predict.interface import Options, Predictor, Ratings
from recommender.engine.predict.sampling import Effect, Side, step_factors
from recommender.engine.predict.taste import habits, noise_weights, pair_keys, predict_ratings

STEPS, BURN_IN = 70, 25
MOST_FACTORS, EXTRA_HABITS = 24, 8
RIDGE = 30


def fit_hybrid(train: Ratings, options: Options) -> Predictor:
    model, (user_count, item_count) = learn(train, options.seed), train.shape

    def predict(users: Ints, items: Ints) -> tuple[Floats, Bools]:
        own = (train.users, train.items, train.values)
        ratings = predict_ratings(model, own, train.unscored, user_count, (users, items))
        has_ratings = np.bincount(train.items, minlength=item_count) > 0
        return ratings, np.isin(users, train.users) | has_ratings[items]

    return predict


def learn(train: Ratings, seed: int = 0) -> dict[str, NDArray[Any]]:
    rng, users, items = np.random.default_rng(seed), train.users, train.items
    nodes = len(np.unique(users)) + len(np.unique(items))
    width = 1 + int(np.clip(len(users) / nodes / 2, 2, MOST_FACTORS))
    bases = _bases(train, width + EXTRA_HABITS, seed)
    user_habits = habits(bases[1], (users, items), train.unscored, train.shape[0])
    item_habits = habits(bases[0], (items, users), train.unscored[::-1], train.shape[1])
    of_users = _Factors(Side.of(users, items, train.shape[0]), user_habits, width, rng)
    of_items = _Factors(Side.of(items, users, train.shape[1]), item_habits, width, rng)

    labels = _labels(train.facts)
    shared = [Effect(field[items], int(field.max()), 0.02) for field in labels]
    keys = (np.unique(np.r_[0, pair_keys(users, field[items])], return_inverse=True) for field in labels)
    tastes = [Effect(groups[1:], len(distinct) - 1, 0.04) for distinct, groups in keys]

    errors = (train.values - train.mean) / train.spread
    errors -= np.einsum("ij,ij->i", of_users.values[users], of_items.values[items])
    weights: Floats = np.ones(len(errors))
    noise, totals = 1.0, {}
    for step in range(STEPS):
        of_users.step(of_items, errors, weights, rng)
        of_items.step(of_users, errors, weights, rng)
        for effect in shared + tastes:
            effect.step(errors, weights, rng)
            effect.rescale(errors, weights)
        noise = float(errors @ errors + 1) / (len(errors) + 2)
        weights = noise_weights(users, errors**2, noise)
        if step >= BURN_IN:
            factors = of_items.values.copy()
            for effect, field in zip(shared, labels, strict=True):
                factors[:, 0] += effect.values[field]
            drawn = {
                "items": factors,
                "priors": of_users.coefficients,
                "variances": of_users.variances,
                "tastes": np.array([effect.variance for effect in tastes]),
                "noise": np.array([noise]),
            }
            totals = {name: totals.get(name, 0) + array for name, array in drawn.items()}
    model = {name: (total / (STEPS - BURN_IN)).astype(np.float32) for name, total in totals.items()}
    scale = np.array([train.mean, train.spread, train.values.min(), train.values.max()])
    return model | {"basis": bases[1], "labels": labels, "scale": scale}


class _Factors:
    """One side's biases and factors, with the prior that its habits give."""

    def __init__(self, side: Side, traits: Floats, width: int, rng: np.random.Generator) -> None:
        self._side, self._traits = side, traits
        self._active = np.flatnonzero(np.diff(side.starts))
        known = traits[self._active].astype(np.float64)
        ridge = RIDGE * np.diag(known.var(axis=0) + 1e-9)
        self._solver = np.linalg.solve(known.T @ known + ridge, known.T).astype(np.float32)
        self.values: Floats = 0.1 * rng.standard_normal((len(traits), width), np.float32)
        self.values[:, 0] = 0
        self.variances: Floats = np.array([0.2, *[0.04] * (width - 1)], np.float32)
        self._priors: Floats = np.zeros_like(self.values)

    def step(self, other: "_Factors", errors: Floats, weights: Floats, rng: np.random.Generator) -> None:
        noise = rng.standard_normal(self.values.shape, np.float32)
        prior = (self._priors, self.variances)
        step_factors(*self._side, self.values, other.values, *prior, errors, weights, noise)
        active = self.values[self._active]
        self.coefficients: Floats = self._solver @ active
        self._priors = self._traits @ self.coefficients
        squares = ((active - self._priors[self._active]) ** 2).sum(axis=0)
        self.variances = (squares + np.float32(0.5)) / np.float32(len(active) + 5)


def _bases(train: Ratings, rank: int, seed: int) -> tuple[Floats, Floats]:
    """Where each user and each item lies, by who read what."""
    users, items = map(np.concatenate, zip((train.users, train.items), train.unscored, strict=True))
    user_weights, item_weights = (
        (np.bincount(each, minlength=count) + 10.0) ** -0.5
        for each, count in zip((users, items), train.shape, strict=True)
    )
    values = (user_weights[users] * item_weights[items]).astype(np.float32)
    matrix = sp.csr_array((values, (users, items)), train.shape)
    left, _, right = randomized_svd(matrix, rank, n_iter=4, random_state=seed)
    return (
        np.ascontiguousarray(left * user_weights[:, None], np.float32),
        np.ascontiguousarray(right.T * item_weights[:, None], np.float32),
    )


def _labels(facts: Facts) -> Ints:
    """Shape (fields, items), numbered from 1, with 0 for none."""
    subjects = np.array([text.partition(";")[0] or None for text in facts.subjects], object)
    # An ISBN starts with its language and publisher.
    publishers = np.full(len(subjects), -1)
    prefixes = np.array([code[:4] for code in facts.editions.codes], object)
    publishers[facts.editions.books] = pd.factorize(prefixes)[0]
    fields = np.array([facts.authors, facts.series, pd.factorize(subjects)[0], publishers], np.int32)
    return np.asarray(fields[fields.max(axis=1) >= 0] + 1)
