from collections import Counter

import numpy as np
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_softmax

from recommender.engine.arrays import Rows
from recommender.engine.facts import Editions, Facts, Groups
from recommender.engine.personal import network, training
from recommender.engine.personal.ease import fit_ease
from recommender.engine.personal.evidence import Signals
from recommender.engine.personal.factors import by_factors
from recommender.engine.personal.profile import Profile
from recommender.engine.personal.reasons import explain
from recommender.engine.personal.recommend import recommend
from recommender.engine.personal.sums import add_rows, dot_fields, dot_rows
from recommender.engine.personal.svd import fit_factors
from recommender.engine.similar.stage import fit_similar_stage
from recommender.engine.votes import IMPORTED, PUBLIC, Votes

seeds = st.integers(0, 10_000)


def votes_of(read, scores=None, is_public=True):
    readers, books = np.nonzero(read)
    scores = np.zeros(len(books), np.int8) if scores is None else scores[readers, books]
    cohorts = np.broadcast_to(np.where(is_public, PUBLIC, IMPORTED), len(read))
    return Votes(readers, books, scores, cohorts[readers], read.shape)


@given(seeds)
def test_sparse_sums_agree_with_dense_ones(seed):
    rng = np.random.default_rng(seed)
    dense = rng.random((9, 14)) * (rng.random((9, 14)) < 0.3)
    matrix, rows = Rows.of(sp.csr_array(dense)), rng.integers(9, size=rng.integers(5))
    weights, fields = rng.random((len(rows), 2)), rng.integers(3, size=14)
    sums = add_rows(matrix, rows, weights, 14)
    expected = dense[rows].T @ weights
    np.testing.assert_allclose(sums.at(np.arange(14))[:, :2], expected, rtol=1e-5)
    np.testing.assert_allclose(
        dot_rows(matrix, np.arange(9), sums)[:, :2], dense @ expected, rtol=1e-5
    )
    by_field = (dense * expected[:, 0]) @ np.eye(3)[fields]
    np.testing.assert_allclose(
        dot_fields(matrix, np.arange(9), sums, fields, 3), by_field, rtol=1e-5
    )


def test_ease_is_each_books_ridge_regression_on_the_others():
    read = np.random.default_rng(0).random((60, 6)) < 0.5
    votes = votes_of(read)
    weights = fit_ease(votes, np.ones(len(votes.books)), 6, 5, 3).block(np.arange(6), np.arange(6))
    for book in range(6):
        others = np.delete(read, book, axis=1).astype(float)
        expected = np.linalg.solve(others.T @ others + 5 * np.eye(5), others.T @ read[:, book])
        np.testing.assert_allclose(np.delete(weights[:, book], book), expected, atol=1e-5)


def test_ease_links_no_books_that_only_two_hidden_readers_share():
    read = np.array([[1, 0]] * 4 + [[0, 1]] * 4 + [[1, 1]] * 2)
    for is_public in (True, False):
        votes = votes_of(read, is_public=is_public)
        assert (fit_ease(votes, np.ones(12), 2, 1, 3).data.max() > 0) == is_public


def test_factors_link_books_that_share_no_reader():
    chain = np.array([[1, 1, 0]] * 6 + [[0, 1, 1]] * 6)
    votes = votes_of(np.kron(np.eye(2), chain)[:, :5])
    scores, cosines = by_factors(fit_factors(votes), [0], np.ones(1, np.float32), [2, 4])
    assert scores[0, 1] > 0.01 > abs(scores[1, 1])
    assert cosines[0, 1] > 0.9 > 0.01 > abs(cosines[1, 1])


def test_the_gradients_are_those_of_the_loss():
    rng = np.random.default_rng(0)
    parameters = [rng.normal(size=shape) for shape in [(4, 5), (1, 5), (5, 2), (1, 2), (4, 2)]]
    lists = network.Lists(
        rng.normal(size=(3, 6, 4)), rng.random((3, 6, 2)), rng.normal(size=(3, 6))
    )

    def loss():
        first, bias, second, last_bias, direct = parameters
        scores = np.maximum(lists.features @ first + bias, 0) @ second + last_bias
        scores += lists.features @ direct + lists.offsets[..., None]
        return -(lists.targets * log_softmax(scores, axis=1)).sum() / 3

    for parameter, slope in zip(parameters, network.gradients(parameters, lists), strict=True):
        for at in np.ndindex(parameter.shape):
            before = loss()
            parameter[at] += 1e-6
            assert abs((loss() - before) / 1e-6 - slope[at]) < 1e-3


@settings(max_examples=25)
@given(
    seeds,
    st.integers(1, 45),
    st.sampled_from([0.03, 0.3]),
    st.sampled_from([0, 0.5, 1]),
    st.booleans(),
)
def test_any_site_gives_lists_that_keep_the_rules(monkeypatch, seed, size, density, public, scored):
    monkeypatch.setattr(training, "FEWEST_LISTS", 5)
    monkeypatch.setattr(network, "FEWEST_STEPS", 3)
    rng = np.random.default_rng(seed)
    authors, series = rng.integers(-1, 5, size), rng.integers(-1, 2, size)
    nothing = np.zeros(0, np.int64)
    facts = Facts(
        authors,
        series,
        np.arange(size),
        rng.random(size) < 0.1,
        rng.integers(4, size=size).astype(np.int32),
        (rng.integers(2, size=size) * 1990).astype(np.int16),
        [f"word{rng.integers(9)}" for _ in range(size)],
        [""] * size,
        [""] * size,
        Editions(nothing, [], nothing, nothing),
    )
    scores = (rng.integers(11, size=(12, size)) * scored).astype(np.int8)
    votes = votes_of(rng.random((12, size)) < density, scores, rng.random(12) < public)
    groups = Groups(rng.integers(3, size=12), rng.integers(3, size=12))
    arrays = fit_similar_stage(facts, votes, 3, 15)
    signals = Signals(arrays | training.fit_personal_stage(facts, votes, groups, arrays, 3))
    for reader in range(12):
        profile = Profile.among(votes, votes.reader_spans(), groups, reader)
        books, found = recommend(signals, profile, 20)
        assert len(set(books) - set(profile.books)) == len(books)
        assert np.isfinite(found).all() and (np.diff(found) <= 0).all()
        for start in range(len(books)):
            window = authors[books[start : start + 10]]
            assert max(Counter(window[window >= 0]).values(), default=0) <= 3
        for reason in explain(signals, profile, books):
            assert reason.source is None or profile.scores[reason.source] in (0, 7, 8, 9, 10)
