from collections import Counter

import numpy as np
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_softmax

from recommender.engine.arrays import SparseRows
from recommender.engine.facts import Demographics, Editions, Facts
from recommender.engine.personal import network, training
from recommender.engine.personal.ease import fit_ease
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import Profile
from recommender.engine.personal.reasons import explain
from recommender.engine.personal.recommend import recommend
from recommender.engine.personal.signals.interface import Candidates, Seeds
from recommender.engine.personal.signals.svd import Svd
from recommender.engine.personal.sums import add_rows, dot_fields, dot_rows
from recommender.engine.similar.stage import fit_similar_stage
from recommender.engine.votes import IMPORTED, PUBLIC, Votes
from recommender.evaluation.metrics import ndcg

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
    matrix, rows = SparseRows.of(sp.csr_array(dense)), rng.integers(9, size=rng.integers(5))
    weights = {"first": rng.random(len(rows)), "second": rng.random(len(rows))}
    fields = rng.integers(3, size=14)
    sums = add_rows(matrix, rows, weights, 14)
    found, products = sums.at(np.arange(14)), dot_rows(matrix, np.arange(9), sums)
    for name in weights:
        np.testing.assert_allclose(found[name], weights[name] @ dense[rows], rtol=1e-5)
        np.testing.assert_allclose(products[name], dense @ found[name], rtol=1e-5)
    terms = weights["first"][:, None] * dense[rows]
    np.testing.assert_allclose(found["largest"], terms.max(axis=0, initial=0), rtol=1e-5)
    np.testing.assert_allclose(products["count"], (dense * found["first"] > 0).sum(axis=1))
    by_field = (dense * found["first"]) @ np.eye(3)[fields]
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
    data = FitData(Facts.blank(5), votes, None, {}, 3)
    model = FittedModel({"authors": data.authors, **data.shared, **Svd.fit(data)})
    profile = Profile(np.array([0]), np.array([7]))
    found = Svd(model, Seeds(model, profile)).describe(Candidates(model, profile, np.array([2, 4])))
    assert found["fine"][0] > 0.01 > abs(found["fine"][1])
    assert found["fine_cosine"][0] > 0.9 > 0.01 > abs(found["fine_cosine"][1])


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


def test_with_no_votes_to_count_editions_and_a_short_backlist_decide():
    """The reader has books 0 and 2. Book 5 has three editions, and its author has four others."""
    books = np.array([0, 1, 2, 3, 4, 5, 5, 5, 6])
    editions = Editions(books, [f"014{at:07}" for at in range(9)], books * 0, books * 0)
    facts = Facts.blank(7)._replace(authors=np.array([0, 0, 1, 1, 1, 1, 1]), editions=editions)
    votes = votes_of(np.isin(np.arange(7), [0, 2])[None], is_public=False)
    model = FittedModel(fit_similar_stage(facts, votes, 3, 15))
    shown, scores = recommend(model, Profile(np.array([0, 2]), np.array([8, 8])), 3)
    assert shown.tolist() == [5, 1, 3] and scores[1] > scores[2]


def test_a_few_lists_teach_the_ranker_the_one_feature_that_matters():
    """The other hundred are noise, which the networks alone would learn by heart."""
    rng = np.random.default_rng(0)
    features = rng.normal(size=(440, 30, 101)).astype(np.float32)
    answers = (features[..., 0] + rng.gumbel(size=(440, 30))).argmax(axis=1)
    targets = np.eye(30)[answers, :, None] * [1, 0]
    examples = zip(features[:40], targets, np.zeros((40, 30)), strict=False)
    lists, ranker = network.pool_lists(examples, 40)
    ranker |= network.combine([network.train(lists, seed=0)], lists)
    unseen = features[40:].reshape(-1, 101)
    assert np.corrcoef(network.score(ranker, unseen), unseen[:, 0])[0, 1] > 0.45


def test_a_club_learns_from_books_that_only_one_member_has_read():
    """Each of twenty private readers has half of the books of an author of their own."""
    books, nobody = np.arange(400), np.zeros(20, np.int64)
    read = (books // 20 == np.arange(20)[:, None]) & (books % 2 == 0)
    votes, facts = votes_of(read, is_public=False), Facts.blank(400)._replace(authors=books // 20)
    first_stage = fit_similar_stage(facts, votes, 3, 15)
    ranker = training.fit_personal_stage(facts, votes, Demographics(nobody, nobody), first_stage, 3)
    assert ranker["ranker.lists"] == 100
    shown, _ = recommend(FittedModel(first_stage | ranker), Profile(books[:2], books[:2] * 0), 3)
    assert (shown // 20).tolist() == [0, 0, 0]


def test_the_learned_ranker_beats_simple_scoring():
    """Readers keep to a genre, and like only one of its books in four.

    The books that they do not like are read most, so neither a count nor a cosine finds the others.
    """
    rng, reader_count, book_count = np.random.default_rng(0), 900, 240
    books = np.arange(book_count)
    is_good = books // 3 % 4 == 0
    in_genre = np.arange(reader_count)[:, None] % 3 == books % 3
    read = rng.random(in_genre.shape) < in_genre * np.where(is_good, 0.1, 0.3)
    scores = np.broadcast_to(np.where(is_good, 8, 0), read.shape).astype(np.int8)
    wanted = read & is_good & (np.arange(reader_count) < 200)[:, None]
    votes, facts = votes_of(read & ~wanted, scores), Facts.blank(book_count)
    nobody = np.zeros(reader_count, np.int64)
    demographics = Demographics(nobody, nobody)

    def mean_ndcg(arrays):
        model, spans, found = FittedModel(arrays), votes.reader_spans(), []
        for reader in np.flatnonzero(wanted.any(axis=1)):
            shown, _ = recommend(model, Profile.among(votes, spans, demographics, reader), 10)
            found.append(ndcg(shown, np.flatnonzero(wanted[reader])))
        return np.mean(found)

    simple = fit_similar_stage(facts, votes, 3, 15)
    learned = simple | training.fit_personal_stage(facts, votes, demographics, simple, 3)
    assert mean_ndcg(learned) > mean_ndcg(simple) + 0.2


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
    demographics = Demographics(rng.integers(3, size=12), rng.integers(3, size=12))
    arrays = fit_similar_stage(facts, votes, 3, 15)
    model = FittedModel(arrays | training.fit_personal_stage(facts, votes, demographics, arrays, 3))
    for reader in range(12):
        profile = Profile.among(votes, votes.reader_spans(), demographics, reader)
        books, found = recommend(model, profile, 20)
        assert len(set(books) - set(profile.books)) == len(books)
        assert np.isfinite(found).all() and (np.diff(found) <= 0).all()
        for start in range(len(books)):
            window = authors[books[start : start + 10]]
            assert max(Counter(window[window >= 0]).values(), default=0) <= 3
        for reason in explain(model, profile, books):
            assert reason.source is None or profile.scores[reason.source] in (0, 7, 8, 9, 10)
