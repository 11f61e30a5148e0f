"""The hybrid model's users: fitted from their ratings as they stand, one or many at a time."""

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import Arrays, Floats, Ints, positions, sum_by
from recommender.engine.predict.sampling import Effect, Side, step_factors

SWEEPS = 12
# Until a user has this many ratings, they are taken to be mostly as erratic as anyone.
NOISE_PRIOR = 8

_NO_NOISE = np.zeros((0, 0), np.float32)


def predict_ratings(
    model: Arrays,
    ratings: tuple[Ints, Ints, Floats],
    unscored: tuple[Ints, Ints],
    user_count: int,
    wanted: tuple[Ints, Ints],
) -> Floats:
    users, items, values = ratings
    mean, spread, lowest, highest = model["scale"]
    noise = float(model["noise"][0])
    priors = habits(model["basis"], (users, items), unscored, user_count) @ model["priors"]
    own, theirs = priors.copy(), model["items"][items]
    side = Side.of(users, np.arange(len(items)), user_count)
    keys, tastes = [], []
    for field, variance in zip(model["labels"], model["tastes"].tolist(), strict=True):
        distinct, groups = np.unique(np.r_[0, pair_keys(users, field[items])], return_inverse=True)
        keys.append(distinct)
        tastes.append(Effect(groups[1:], len(distinct) - 1, variance))

    errors = (values - mean) / spread - _scores(own[users], theirs)
    weights: Floats = np.full(len(errors), 1 / noise)
    for _ in range(SWEEPS):
        variances = np.array(model["variances"])
        step_factors(*side, own, theirs, priors, variances, errors, weights, _NO_NOISE)
        for taste in tastes:
            taste.step(errors, weights, None)
        weights = noise_weights(users, errors**2 + 0.15 * noise, noise)

    users, items = wanted
    scores = _scores(own[users], model["items"][items])
    for field, distinct, taste in zip(model["labels"], keys, tastes, strict=True):
        scores += taste.values[np.maximum(positions(distinct, pair_keys(users, field[items])), 0)]
    return np.asarray(np.clip(mean + spread * scores, lowest, highest))


def habits(
    basis: Floats, scored: tuple[Ints, ...], unscored: tuple[Ints, ...], count: int
) -> Floats:
    """For each row, what can be told from which entries it has, without their ratings."""
    rows, columns = map(np.concatenate, zip(scored, unscored, strict=True))
    given, withheld = (np.bincount(each[0], minlength=count) for each in (scored, unscored))
    total = given + withheld
    shares = (1 / np.sqrt(total[rows] * (total[rows] + 3.0))).astype(np.float32)
    places = sp.csr_array((shares, (rows, columns)), (count, len(basis))) @ basis
    counts = [np.ones(count), np.log1p(given), np.log1p(withheld), withheld / (total + 1)]
    return np.column_stack([*counts, 1 / (1 + total), places]).astype(np.float32)


def noise_weights(users: Ints, squared_errors: Floats, usual: float) -> Floats:
    """For each rating, one over the variance of its user's errors."""
    totals = sum_by(users, squared_errors, 0) + NOISE_PRIOR * usual
    return np.asarray(((np.bincount(users) + NOISE_PRIOR) / totals)[users])


def pair_keys(users: Ints, labels: Ints) -> Ints:
    """0 where there is no label."""
    return np.where(labels > 0, users.astype(np.int64) << 32 | labels, 0)


def _scores(own: Floats, theirs: Floats) -> Floats:
    products = np.einsum("ij,ij->i", own[:, 1:], theirs[:, 1:])
    return np.asarray(own[:, 0] + theirs[:, 0] + products, np.float64)
