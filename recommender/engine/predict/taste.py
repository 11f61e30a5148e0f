"""The hybrid model's users: fitted from their ratings as they stand, one or many at a time."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import Arrays, Floats, Ints, positions
from recommender.engine.predict.sampling import Effect, Side, step_factors

SWEEPS = 12

_NO_NOISE = np.zeros((0, 0), np.float32)


class UserRatings(NamedTuple):
    """What some users have read, with ratings in the model's units."""

    users: Ints
    items: Ints
    values: Floats
    unscored: tuple[Ints, Ints]
    user_count: int


def expected(model: Arrays, known: UserRatings, wanted: tuple[Ints, Ints]) -> Floats:
    users, items, values, unscored, user_count = known
    priors = habits(model["basis"], (users, items), unscored, user_count) @ model["priors"]
    own, theirs = priors.copy(), model["items"][items]
    side = Side.of(users, np.arange(len(items)), user_count)
    keys, tastes = [], []
    for field, variance in zip(model["labels"], model["tastes"].tolist(), strict=True):
        distinct, groups = np.unique(np.r_[0, pair_keys(users, field[items])], return_inverse=True)
        keys.append(distinct)
        tastes.append(Effect(groups[1:], len(distinct) - 1, variance))

    errors = values - _scores(own[users], theirs)
    weights: Floats = np.full(len(errors), 1 / float(model["noise"][0]))
    variances = np.array(model["variances"])
    for _ in range(SWEEPS):
        step_factors(*side, own, theirs, priors, variances, errors, weights, _NO_NOISE)
        for taste in tastes:
            taste.step(errors, weights, None)

    users, items = wanted
    scores = _scores(own[users], model["items"][items])
    for field, distinct, taste in zip(model["labels"], keys, tastes, strict=True):
        scores += taste.values[np.maximum(positions(distinct, pair_keys(users, field[items])), 0)]
    return scores


def habits(
    basis: Floats, scored: tuple[Ints, ...], unscored: tuple[Ints, ...], count: int
) -> Floats:
    """For each row, what can be told from which entries it has, without their ratings."""
    rows, columns = map(np.concatenate, zip(scored, unscored, strict=True))
    given, withheld = (np.bincount(each[0], minlength=count) for each in (scored, unscored))
    given = np.maximum(given, 1)
    total = given + withheld
    shares = (1 / np.sqrt(total[rows] * (total[rows] + 3.0))).astype(np.float32)
    places = sp.csr_array((shares, (rows, columns)), (count, len(basis))) @ basis
    counts = [np.ones(count), np.log1p(given), np.log1p(withheld), withheld / (total + 1)]
    return np.column_stack([*counts, 1 / (1 + total), places]).astype(np.float32)


def pair_keys(users: Ints, labels: Ints) -> Ints:
    """0 where there is no label."""
    return np.where(labels > 0, users.astype(np.int64) << 32 | labels, 0)


def _scores(own: Floats, theirs: Floats) -> Floats:
    products = np.einsum("ij,ij->i", own[:, 1:], theirs[:, 1:])
    return np.asarray(own[:, 0] + theirs[:, 0] + products, np.float64)
