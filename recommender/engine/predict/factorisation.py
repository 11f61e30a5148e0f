"""A Bayesian factorisation that also knows what books are, and who read them.

    rating = b(user) + c(item) + p(user)·q(item) + Σ labels (l(label) + t(user, label))

The labels are an item's author, series, subject and publisher. The priors of (b, p) and (c, q)
follow from which items were read, whatever their ratings. Gibbs sampling learns every variance.
Only the items' side is kept: `taste` fits a user's when it is asked for.
"""

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn.utils.extmath import randomized_svd

from recommender.engine.arrays import Floats, Ints
from recommender.engine.facts import Facts
from recommender.engine.predict.interface import Ratings
from recommender.engine.predict.sampling import Effect, Side, step_factors
from recommender.engine.predict.taste import habits, pair_keys

MOST_FACTORS, EXTRA_HABITS = 24, 8
RIDGE = 10


def factorise(train: Ratings, steps: int, seed: int) -> dict[str, NDArray[Any]]:
    """For ratings with a mean of 0 and a spread of 1. It averages the last two thirds of steps."""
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
    keys = (
        np.unique(np.r_[0, pair_keys(users, field[items])], return_inverse=True) for field in labels
    )
    tastes = [Effect(groups[1:], len(distinct) - 1, 0.02) for distinct, groups in keys]
    if len(train.facts.editions.codes) or train.facts.authors.max() >= 0:
        # It is slow to learn how alike a reader finds one author's books, so it starts high.
        tastes[0].variance = 0.25

    errors = train.values.copy()
    errors -= np.einsum("ij,ij->i", of_users.values[users], of_items.values[items])
    weights: Floats = np.ones(len(errors))
    totals: dict[str, Any] = {}
    for step in range(steps):
        of_users.step(of_items, errors, weights, rng)
        of_items.step(of_users, errors, weights, rng)
        for effect in shared + tastes:
            effect.step(errors, weights, rng)
            effect.rescale(errors, weights)
        noise = float(errors @ errors + 1) / (len(errors) + 2)
        weights = np.full(len(errors), 1 / noise)
        if step >= steps // 3:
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
    model = {
        name: (total / (steps - steps // 3)).astype(np.float32) for name, total in totals.items()
    }
    return model | {"basis": bases[1], "labels": labels}


class _Factors:
    """One side's biases and factors, with the prior that its habits give."""

    def __init__(self, side: Side, traits: Floats, width: int, rng: np.random.Generator) -> None:
        self._side, self._traits = side, traits
        self._active = np.flatnonzero(np.diff(side.starts))
        known = traits[self._active].astype(np.float64)
        ridge = (RIDGE + len(known) / 30) * np.diag(known.var(axis=0) + 1e-9)
        self._solver = np.linalg.solve(known.T @ known + ridge, known.T).astype(np.float32)
        self.values: Floats = 0.1 * rng.standard_normal((len(traits), width), np.float32)
        self.values[:, 0] = 0
        self.variances: Floats = np.array([0.2, *[0.04] * (width - 1)], np.float32)
        self._priors: Floats = np.zeros_like(self.values)

    def step(
        self, other: _Factors, errors: Floats, weights: Floats, rng: np.random.Generator
    ) -> None:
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
    # An ISBN starts with its language and publisher. More of it gives books that came out together.
    publishers, batches = np.full((2, len(subjects)), -1)
    for found, length in ((publishers, 4), (batches, 6)):
        prefixes = np.array([code[:length] for code in facts.editions.codes], object)
        found[facts.editions.books] = pd.factorize(prefixes)[0]
    authors = np.where(
        (facts.authors < 0) & (batches >= 0), facts.authors.max() + 1 + batches, facts.authors
    )
    fields = np.array([authors, facts.series, pd.factorize(subjects)[0], publishers], np.int32)
    return np.asarray(fields[fields.max(axis=1) >= 0] + 1)
