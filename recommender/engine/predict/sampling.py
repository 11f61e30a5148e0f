"""One Gibbs step for each kind of term in the hybrid model. With no noise, each gives its mean."""

from typing import NamedTuple

import numba
import numpy as np

from recommender.engine.arrays import Floats, Ints, sum_by


class Side(NamedTuple):
    """The ratings as seen from the users, or from the items."""

    starts: Ints
    # Each entry's position among the ratings, and its row on the other side.
    entries: Ints
    others: Ints

    @classmethod
    def of(cls, rows: Ints, others: Ints, count: int) -> Side:
        order = np.argsort(rows, kind="stable")
        starts = np.searchsorted(rows[order], np.arange(count + 1))
        return cls(starts, order, others[order].astype(np.int64))


class Effect:
    """One number for each group of ratings, such as an author's. Group 0 is those with none."""

    def __init__(self, groups: Ints, count: int, variance: float) -> None:
        self.groups, self.variance = groups, variance
        self.values: Floats = np.zeros(count + 1)
        self._is_used = np.bincount(groups, minlength=count + 1) > 0
        self._is_used[0] = False

    def step(self, errors: Floats, weights: Floats, rng: np.random.Generator | None) -> None:
        """Updates `errors` in place."""
        size = len(self.values)
        evidence = sum_by(self.groups, weights, size)
        precision = evidence + 1 / self.variance
        values = (sum_by(self.groups, weights * errors, size) + evidence * self.values) / precision
        if rng:
            values += rng.standard_normal(size) / np.sqrt(precision)
        values *= self._is_used
        errors -= (values - self.values)[self.groups]
        self.values = values

    def rescale(self, errors: Floats, weights: Floats) -> None:
        """Learn the variance. Fitting a factor too gets there in a few steps, not hundreds."""
        terms = self.values[self.groups]
        weighted = weights * terms
        change = (weighted @ errors) / (weighted @ terms + 30)
        errors -= change * terms
        self.values *= 1 + change
        self.variance = float(self.values @ self.values + 0.05) / int(self._is_used.sum() + 10)


@numba.njit(cache=True, nogil=True, fastmath=True)
def step_factors(
    starts: Ints,
    entries: Ints,
    others: Ints,
    own: Floats,
    theirs: Floats,
    priors: Floats,
    variances: Floats,
    errors: Floats,
    weights: Floats,
    noise: Floats,
) -> None:
    """Update `own` and `errors` in place. Column 0 is a bias; the rest multiply `theirs`."""
    width, longest = own.shape[1], np.diff(starts).max()
    columns = np.ones((width, longest), np.float32)
    left, trust = np.empty(longest, np.float32), np.empty(longest, np.float32)
    for row in range(len(own)):
        first, count = starts[row], starts[row + 1] - starts[row]
        for at in range(count):
            left[at], trust[at] = errors[entries[first + at]], weights[entries[first + at]]
            for factor in range(1, width):
                columns[factor, at] = theirs[others[first + at], factor]
        for factor in range(width):
            pull, evidence = np.float32(0), np.float32(0)
            for at in range(count):
                pull += trust[at] * columns[factor, at] * left[at]
                evidence += trust[at] * columns[factor, at] * columns[factor, at]
            pull += (priors[row, factor] - own[row, factor]) / variances[factor]
            precision = evidence + 1 / variances[factor]
            change = np.float32(pull / precision)
            if len(noise) and count:
                change += np.float32(noise[row, factor] / np.sqrt(precision))
            own[row, factor] += change
            for at in range(count):
                left[at] -= change * columns[factor, at]
        for at in range(count):
            errors[entries[first + at]] = left[at]
