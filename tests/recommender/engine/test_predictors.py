"""The contract that every predictor keeps, and what some must give exactly."""

from dataclasses import replace

import numpy as np
import pytest

from recommender.engine.facts import Facts
from recommender.engine.predict import hybrid, neighbours
from recommender.engine.predict.baselines import Baseline
from recommender.engine.predict.interface import Options, Ratings
from recommender.engine.predict.methods import METHODS
from recommender.evaluation.ratings import Plan, measure

every_method = pytest.mark.parametrize("name", METHODS)


def ratings_of(table):
    """With a last user and a last item that have no rating."""
    users, items = np.nonzero(table)
    shape = (table.shape[0] + 1, table.shape[1] + 1)
    facts = Facts.blank(shape[1])._replace(authors=np.arange(shape[1]) % 2)
    return Ratings(users, items, table[users, items] * 1.0, shape, (users[:0], items[:0]), facts)


def two_camps(user_count=120, item_count=60):
    """Each camp reads and likes one of two authors more."""
    rng = np.random.default_rng(0)
    agrees = np.arange(user_count)[:, None] % 2 == np.arange(item_count) % 2
    table = np.where(agrees, 4, 2) + rng.integers(-1, 2, agrees.shape) * (
        rng.random(agrees.shape) < 0.3
    )
    table = table + (np.arange(item_count) % 3 == 0)
    ratings = ratings_of(table * (rng.random(table.shape) < np.where(agrees, 0.9, 0.45)))
    [hidden] = Plan().splits(len(ratings.values))
    return ratings.where(~hidden), ratings.where(hidden)


TRAIN, TEST = two_camps()


def predicted(name, train=TRAIN, users=TEST.users, items=TEST.items, **options):
    return METHODS[name](train, Options(**options))(users, items)


@every_method
def test_it_answers_for_anyone_and_is_repeatable(name):
    users, items = np.array([120, 0, 120, 3, 3]), np.array([60, 60, 0, 5, 5])
    values, is_own = predicted(name, TRAIN, users, items)
    assert np.isfinite(values).all() and values.shape == is_own.shape == (5,)
    assert is_own[0] == (name in ("random", "global-average")) and is_own[3]
    assert (predicted(name, TRAIN, users, items)[0] == values).all()
    assert len(predicted(name, TRAIN, users[:0], items[:0])[0]) == 0


@every_method
def test_the_scale_does_not_matter(name):
    scaled = replace(TRAIN, values=TRAIN.values * 20)
    # These two weigh neighbours by a distance, which is in the scale's units.
    tolerance = 0.3 if name.endswith(("msd", "euclidean")) else 0.02
    assert np.abs(predicted(name, scaled)[0] / 20 - predicted(name)[0]).mean() < tolerance


@every_method
@pytest.mark.parametrize("table", [[[3]], [[3, 3], [3, 0], [0, 3]]])
def test_constant_ratings_are_predicted(name, table):
    ratings = ratings_of(np.array(table))
    assert measure(name, Options(), ratings, ratings).rmse == 0


@pytest.mark.parametrize("name", [n for n in METHODS if n not in ("random", "global-average")])
def test_it_learns(name):
    rival, factor = ("global-average", 1) if name == "baseline" else ("baseline", 0.97)
    rmse = {each: measure(each, Options(), TRAIN, TEST).rmse for each in (name, rival)}
    # Slope One, like the baseline, has no notion of taste.
    assert rmse[name] < (1.02 if name == "slope-one" else factor) * rmse[rival]


def test_slope_one_on_its_papers_kind_of_example():
    ratings = ratings_of(np.array([[5, 3, 2], [3, 4, 0], [0, 2, 5]]))
    [value], _ = predicted("slope-one", ratings, np.array([2]), np.array([0]))
    assert value == pytest.approx((2 * (2 + 0.5) + 1 * (5 + 3)) / 3)


@pytest.mark.parametrize("count", [1, 3, 500])
def test_knn_takes_the_nearest_who_rated_it(count):
    rng = np.random.default_rng(1)
    table = rng.uniform(1, 5, (40, 12)) * (rng.random((40, 12)) < 0.7)
    table[0, 0] = 0
    ratings = ratings_of(table)
    baseline, shared = Baseline(ratings), (table > 0) @ (table[0] > 0).astype(int)
    weights = table @ table[0] / np.linalg.norm(table, axis=1) / np.linalg.norm(table[0])
    weights *= shared / (shared + neighbours.SHRINKAGE) * (table[:, 0] > 0) * (shared >= 4)
    near = np.argsort(-weights)[: min(count, np.count_nonzero(weights))]
    mean = np.average(table[near, 0] - baseline(near, near * 0), weights=weights[near])
    zero = np.array([0])
    expected = baseline(zero, zero) + mean * len(near) / (len(near) + neighbours.FEW_NEIGHBOURS)
    found, _ = predicted("user-knn-cosine", ratings, zero, zero, neighbours=count, min_shared=4)
    assert found == pytest.approx(expected, abs=1e-5)


def test_the_hybrid_with_its_corrector_is_close_to_the_noise():
    train, test = two_camps(700, 70)
    assert "centre" in hybrid.learn(train)
    assert measure("hybrid", Options(), train, test).rmse < 0.48


def test_folds_hide_each_rating_once():
    assert (np.sum(list(Plan(folds=4).splits(23)), axis=0) == 1).all()
