"""Learning from dated loans, and what may not be learned from them."""

import numpy as np
import pytest

from recommender.building.subjects import subject_terms
from recommender.engine.facts import Demographics, Editions, Facts
from recommender.engine.personal import training
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.folds import HORIZON, folds_by_chance, folds_in_time
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import Profile
from recommender.engine.personal.recency import latest_day
from recommender.engine.personal.recommend import recommend
from recommender.engine.personal.shortlist import feature_names
from recommender.engine.personal.signals.demand import RecentDemand
from recommender.engine.personal.signals.topic_links import TopicLinks
from recommender.engine.similar.stage import fit_similar_stage
from recommender.engine.votes import ACCOUNTS, IMPORTED, Votes

SUBJECTS, BOOKS_PER_SUBJECT, READERS = 12, 60, 260
BOOKS = SUBJECTS * BOOKS_PER_SUBJECT
# In the 1990s, so that nothing is recent by the clock.
START = 728_000


def votes_of(loans, book_count=BOOKS):
    """From rows of reader, book, day and cohort."""
    loans = np.array(loans)
    loans = loans[np.unique(loans[:, :2], axis=0, return_index=True)[1]]
    readers, books, days, cohorts = loans.T
    scores = np.zeros(len(books), np.int8)
    return Votes(readers, books, scores, cohorts, (readers.max() + 1, book_count), START + days)


def catalog():
    books = np.arange(BOOKS)
    codes = [f"2{book * 100:08}0" for book in books]
    subjects = [f"s{book // BOOKS_PER_SUBJECT}x; Handbooks" for book in books]
    return Facts.blank(BOOKS)._replace(
        authors=books // 2,
        subjects=subjects,
        subject_terms=[subject_terms(each, []) for each in subjects],
        editions=Editions(books, codes, books % 3, books * 0),
    )


def stage(votes):
    facts, nobody = catalog(), np.zeros(votes.shape[0], np.int64)
    return facts, votes, Demographics(nobody, nobody), fit_similar_stage(facts, votes, 3, 0), 3


@pytest.fixture(scope="module")
def loans():
    """Each reader keeps to a subject for half a year. Every tenth book is never lent."""
    rng, rows = np.random.default_rng(0), []
    lent = np.flatnonzero(np.arange(BOOKS_PER_SUBJECT) % 10)
    for reader in range(READERS):
        subjects, shift = rng.choice(SUBJECTS, 3), rng.integers(180)
        for day in rng.integers(360, size=12):
            book = subjects[(day + shift) // 180] * BOOKS_PER_SUBJECT + rng.choice(lent)
            rows.append((reader, book, day, IMPORTED))
    return votes_of(rows)


@pytest.fixture(scope="module")
def model(loans):
    given = stage(loans)
    return FittedModel({**given[3], **training.fit_personal_stage(*given)})


def test_folds_in_time_ask_only_for_what_came_next(loans):
    folds = list(folds_in_time(loans))
    assert len(folds) > 1
    for fold in folds:
        cut = loans.days[fold.is_known].max()
        assert loans.days[~fold.is_known].min() > cut
        assert cut < loans.days[fold.is_answer].min()
        assert loans.days[fold.is_answer].max() <= cut + HORIZON


@pytest.mark.parametrize("folds", [folds_in_time, folds_by_chance])
def test_a_book_that_was_not_lent_yet_teaches_nothing(loans, folds):
    for fold in folds(loans):
        assert set(np.flatnonzero(fold.may_teach)) == set(loans.books[fold.is_known])
        assert fold.may_teach[loans.books[fold.is_answer]].all()


def test_the_ranker_is_blind_to_a_records_number_and_place(model):
    is_used = dict(zip(feature_names(), np.isfinite(model.arrays["ranker.spread"]), strict=True))
    assert is_used["topic_match.recent"]
    for name in ("tags.match.isbn_7", "popularity.rank_in_author", "popularity.editions"):
        assert not is_used[name], name


@pytest.mark.parametrize(("old", "new"), [(2, 7), (7, 2)])
def test_a_list_follows_the_readers_latest_subject(model, old, new):
    books = np.repeat([new, old], 3) * BOOKS_PER_SUBJECT + [1, 13, 25] * 2
    days = START + np.array([355, 350, 345, 100, 95, 90])
    shown, _ = recommend(model, Profile(books, books * 0, days=days), 10)
    assert np.count_nonzero(shown // BOOKS_PER_SUBJECT == new) >= 8


def test_books_that_nobody_has_borrowed_are_offered(model):
    shown, _ = recommend(model, Profile(np.array([1]), np.array([0]), days=np.array([START])), 60)
    assert {10, 20, 30, 40, 50} <= set(shown.tolist())


def test_a_stray_date_does_not_move_the_latest_day(loans):
    days = loans.days.copy()
    days[:3] += 9000
    assert abs(latest_day(loans._replace(given_days=days)) - (START + 359)) <= 3


def test_demand_counts_hidden_loans_in_threes_of_one_cohort():
    def demand(*more):
        usual = [(reader, book, 100, IMPORTED) for reader in range(3) for book in (0, 1)]
        usual += [(reader, 0, 100, ACCOUNTS) for reader in range(3, 6)]
        rows = [(6 + at, 0, 100, cohort) for at, cohort in enumerate(more)]
        data = FitData(*stage(votes_of(usual + rows)))
        return RecentDemand.fit(data)["demand.statistics"]

    np.testing.assert_equal(demand(), demand(IMPORTED, IMPORTED, ACCOUNTS, ACCOUNTS))
    assert demand(IMPORTED, IMPORTED, IMPORTED)[0, 0] > demand()[0, 0]


@pytest.mark.parametrize(
    ("cohorts", "is_linked"),
    [([IMPORTED] * 2, False), ([IMPORTED, IMPORTED, ACCOUNTS], False), ([IMPORTED] * 3, True)],
)
def test_three_readers_of_one_cohort_link_a_subject_to_a_book(cohorts, is_linked):
    """They have different books of the subject, and each book has readers enough to count."""
    other = BOOKS - 1
    rows = [(at, book, 0, each) for at, each in enumerate(cohorts) for book in (2 * at, other)]
    alone = [(book, each) for book in (0, 2, 4, other) for each in (IMPORTED, ACCOUNTS)] * 3
    rows += [(10 + at, book, 0, each) for at, (book, each) in enumerate(alone)]
    arrays = TopicLinks.fit(FitData(*stage(votes_of(rows))))
    links, labels = (
        FittedModel({**arrays, "authors": np.zeros(BOOKS)}).matrices[f"topic_links.{name}"]
        for name in ("to_books", "labels")
    )
    own_labels = np.setdiff1d(labels.row(0)[0], labels.row(other)[0])
    assert (other in links.gather(own_labels)[1]) == is_linked


def test_links_do_not_show_that_one_reader_has_two_books_by_an_author():
    def fitted(second_reader):
        rows = [(2 + at, at % 2, 0, IMPORTED) for at in range(6)]
        rows += [(0, 0, 0, IMPORTED), (second_reader, 1, 0, IMPORTED)]
        return TopicLinks.fit(FitData(*stage(votes_of(rows))))

    np.testing.assert_equal(fitted(0), fitted(1))
