"""The contract that every signal keeps, and what it takes to add one."""

import sys
from functools import cache

import numpy as np
import pytest
import scipy.sparse as sp

from recommender.building import schedule
from recommender.engine.background.digest import digest
from recommender.engine.background.lending import lend
from recommender.engine.facts import Demographics, Editions, Facts, TextVectors
from recommender.engine.personal import signals, training
from recommender.engine.personal.digest import signals_digest
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import Profile
from recommender.engine.personal.recommend import recommend
from recommender.engine.personal.shortlist import Shortlist, feature_names
from recommender.engine.personal.signals import registry
from recommender.engine.personal.signals.interface import Candidates, Seeds
from recommender.engine.similar.stage import fit_similar_stage
from recommender.engine.votes import IMPORTED, PUBLIC, Votes

every_signal = pytest.mark.parametrize("signal", registry.all_signals(), ids=lambda each: each.name)
SMALLEST_GROUP, UNREAD = 3, -1


def facts_of(book_count):
    """Authors have four books each, and every other author's are a series."""
    books = np.arange(book_count)
    return Facts.blank(book_count)._replace(
        authors=books // 4,
        series=np.where(books // 4 % 2, -1, books // 4),
        volumes=np.where(books // 4 % 2, 0, books % 4 + 1).astype(np.int32),
        years=(1990 + books % 7).astype(np.int16),
        titles=[f"word{book % 5} other{book % 3}" for book in books],
        subjects=[f"subject{book % 2}" for book in books],
        subject_terms=[[f"subject{book % 2}"] for book in books],
        editions=Editions(books, [f"{book % 3}14{book:07}" for book in books], books % 2, books),
        background=background_of(book_count),
        text_vectors=TextVectors(books, books, np.eye(6, dtype=np.int8)[books % 6]),
    )


@cache
def background_of(book_count):
    """It knows every book, and has each on one of three shelves."""
    books = np.arange(book_count)
    shelves = sp.csr_array((1.0 + books, (books, books % 3)))
    digested = digest(sp.csr_array((1, book_count), dtype=np.int8), shelves, books // 4, 3)
    in_series = {"series": books // 4, "volumes": books % 4 + 1}
    return lend({**digested, **in_series}, books, np.full(book_count, -1))


def votes_of(scores, is_public=True, is_dated=True):
    readers, books = np.nonzero(scores != UNREAD)
    cohorts = np.broadcast_to(np.where(is_public, PUBLIC, IMPORTED), len(scores))
    given = scores[readers, books].astype(np.int8)
    days = 738_000 + 7 * books if is_dated else None
    return Votes(readers, books, given, cohorts[readers], scores.shape, days)


def random_scores(reader_count=120, book_count=24):
    rng = np.random.default_rng(0)
    scores = rng.integers(11, size=(reader_count, book_count))
    return np.where(rng.random(scores.shape) < 0.35, scores, UNREAD)


def fit_data(votes, facts=None):
    facts = facts or facts_of(votes.shape[1])
    groups = np.where(np.arange(votes.shape[0]) < 60, 1, 2)
    first_stage = fit_similar_stage(facts, votes, SMALLEST_GROUP, threshold=0)
    return FitData(facts, votes, Demographics(groups, groups), first_stage, SMALLEST_GROUP)


def answers(signal, data, own_books):
    """Its proposals and columns, from a model that holds no other signal's arrays."""
    arrays = {**data.first_stage, **data.shared, **signal.fit(data)}
    model = FittedModel(training.read_only(arrays))
    scores = np.resize([9, 0, 2], len(own_books))
    profile = Profile(np.array(own_books), scores, age_band=1, country=1 + own_books[0] % 2)
    for_reader = signal(model, Seeds(model, profile))
    proposed = for_reader.propose(profile.excluded(model.arrays))
    assert set(proposed.tolist()) <= set(range(model.book_count)) - set(own_books)
    columns = for_reader.describe(Candidates(model, profile, np.arange(model.book_count)))
    assert sorted(columns) == sorted([*signal.scores, *signal.features])
    for name, column in columns.items():
        assert np.shape(column) in [(), (model.book_count,)] and np.isfinite(column).all(), name
    return proposed, dict(columns)


def test_names_are_unique_and_match_the_columns():
    data = fit_data(votes_of(random_scores()))
    arrays = {**data.first_stage, **data.shared}
    for signal in registry.all_signals():
        arrays |= signal.fit(data)
    model, names = FittedModel(training.read_only(arrays)), feature_names()
    profile = Profile(np.array([0, 5]), np.array([9, 0]))
    shortlist = Shortlist(model, profile, profile.excluded(model.arrays))
    table = dict(zip(names, shortlist.features().T, strict=True))
    assert len(table) == len(names)
    candidates = Candidates(model, profile, shortlist.books)
    for signal in registry.all_signals():
        columns = signal(model, Seeds(model, profile)).describe(candidates)
        for name in signal.features:
            np.testing.assert_allclose(table[f"{signal.name}.{name}"], columns[name], rtol=1e-5)
        for name in signal.scores:
            best = np.argmax(columns[name])
            for view in (table[f"{signal.name}.{name}"], table[f"{signal.name}.{name}.relative"]):
                assert view[best] == pytest.approx(view.max())


@every_signal
def test_it_names_its_arrays_and_its_features(signal):
    assert signal.__module__.endswith(f".{signal.name}")
    # A build is told from another by its features, so a signal must have one.
    assert signal.scores or signal.features
    assert signal.main_score in (None, *signal.scores)
    arrays = signal.fit(fit_data(votes_of(random_scores())))
    assert all(name.startswith(f"{signal.name}.") for name in arrays)
    assert not any(array.dtype.hasobject for array in arrays.values())


@every_signal
def test_it_is_repeatable_and_tells_readers_or_books_apart(signal):
    votes = votes_of(random_scores())
    first, again = (answers(signal, fit_data(votes), [0, 5, 6]) for _ in range(2))
    np.testing.assert_equal(first, again)
    with pytest.raises(AssertionError):
        np.testing.assert_equal(first[1], answers(signal, fit_data(votes), [9])[1])


@every_signal
@pytest.mark.parametrize("is_public", [True, False])
@pytest.mark.parametrize(
    "scores", [[[UNREAD]], [[UNREAD] * 3] * 2, [[0]], [[8, 0]], [[0, 0, UNREAD]] * 6], ids=str
)
def test_it_answers_on_a_tiny_site_with_a_bare_catalog(signal, scores, is_public):
    votes = votes_of(np.array(scores), is_public)
    answers(signal, fit_data(votes, Facts.blank(votes.shape[1])), [0])


@every_signal
def test_two_hidden_readers_of_a_book_change_nothing(signal):
    scores, is_public = random_scores(), np.arange(120) >= 2
    without = np.where(is_public[:, None], scores, UNREAD)
    np.testing.assert_equal(
        *(signal.fit(fit_data(votes_of(each, is_public))) for each in (scores, without))
    )


@every_signal
@pytest.mark.parametrize("books", [(0, 4, 8, 12), (0, 1, 2, 3)], ids=["apart", "one author"])
def test_it_does_not_show_which_books_two_hidden_readers_share(signal, books):
    def fitted(*pairs):
        """Each book has five hidden readers, and so counts. Only two of them have each pair."""
        shelves = [*pairs, *pairs, *[[book] for book in books] * 3]
        hidden = np.full((len(shelves), 24), UNREAD)
        for reader, shelf in enumerate(shelves):
            hidden[reader, shelf] = 8
        scores = np.vstack([random_scores(), hidden])
        return signal.fit(fit_data(votes_of(scores, np.arange(len(scores)) < 120)))

    first, second, third, fourth = books
    np.testing.assert_equal(
        fitted([first, second], [third, fourth]), fitted([first, fourth], [third, second])
    )


@every_signal
def test_it_reads_no_votes_if_it_says_so(signal):
    if not signal.uses_votes:
        scores = random_scores()
        fits = (signal.fit(fit_data(votes_of(each))) for each in (scores, scores[:50]))
        np.testing.assert_equal(*fits)


TOY = """
import numpy as np

from recommender.engine.personal.signals.interface import Signal


class Toy(Signal):
    name = "toy"
    features = ("is_twin",)

    @classmethod
    def fit(cls, data):
        return {"toy.twins": np.arange(len(data.authors))[::-1]}

    def propose(self, excluded):
        twins = self.model.arrays["toy.twins"][self.seeds.books]
        return twins[~excluded[twins]]

    def describe(self, candidates):
        twins = self.model.arrays["toy.twins"][self.seeds.books]
        return {"is_twin": np.isin(candidates.books, twins)}
"""


@pytest.fixture
def add_toy(tmp_path, monkeypatch):
    def add():
        (tmp_path / "toy.py").write_text(TOY)
        monkeypatch.setattr(signals, "__path__", [*signals.__path__, str(tmp_path)])
        monkeypatch.setattr(registry, "SIGNALS", [*registry.SIGNALS, "toy:Toy"])
        signals_digest.cache_clear()

    yield add
    signals_digest.cache_clear()
    sys.modules.pop(f"{signals.__name__}.toy", None)


def test_a_new_signal_is_one_file_and_one_line(add_toy):
    """Each book has a twin at the far end of the catalog, which few pairs of readers show."""
    rng, book_count = np.random.default_rng(0), 1500
    scores = np.full((600, book_count), UNREAD)
    for shelf in scores:
        books = rng.choice(book_count, 2)
        shelf[[*books, *(book_count - 1 - books), *rng.choice(book_count, 8)]] = 9
    # Hidden, so that no pair links the twins unless three readers share it.
    data = fit_data(votes_of(scores, is_public=False, is_dated=False), Facts.blank(book_count))
    books = np.flatnonzero(data.shared["readers"])[:40]

    def twins_found():
        stage = data.facts, data.votes, data.demographics, data.first_stage, SMALLEST_GROUP
        model = FittedModel({**data.first_stage, **training.fit_personal_stage(*stage)})
        lists = [recommend(model, Profile(np.array([book]), np.array([9])), 1) for book in books]
        return np.count_nonzero([shown[0] for shown, _ in lists] == book_count - 1 - books)

    assert twins_found() < 20
    add_toy()
    assert "toy.is_twin" in feature_names()
    assert twins_found() > 35


def test_a_new_signal_brings_a_rebuild(shop, add_toy):
    assert not schedule.is_due()
    add_toy()
    assert schedule.is_due()
