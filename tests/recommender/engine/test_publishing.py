from datetime import date

import numpy as np
import pytest

from recommender.engine.personal.ease import fit_ease
from recommender.engine.publishing import publish, with_small_groups
from recommender.engine.tallies import showable
from recommender.engine.votes import ACCOUNTS, IMPORTED, PUBLIC, Votes

UNREAD = -1


def votes_of(table, cohorts):
    readers, books = np.nonzero(table != UNREAD)
    return Votes(readers, books, table[readers, books], cohorts[readers], table.shape)


def table_of(votes):
    table = np.full(votes.shape, UNREAD)
    table[votes.readers, votes.books] = votes.scores
    return table


@pytest.mark.parametrize("seed", range(20))
def test_whatever_readers_do_each_cohort_changes_by_none_or_by_three(seed):
    rng, cohorts = np.random.default_rng(seed), np.repeat([IMPORTED, ACCOUNTS], 7)
    table = np.full((14, 4), UNREAD)
    published, before, releases = votes_of(table, cohorts), table.copy(), 0
    for _ in range(150):
        for _ in range(rng.integers(1, 4)):
            table[rng.integers(14), rng.integers(4)] = rng.choice([UNREAD, UNREAD, 0, 0, 4, 9])
        live = votes_of(table, cohorts)
        published = publish(published, live, 3)
        assert (table_of(publish(published, live, 3)) == table_of(published)).all()
        shown = showable(published, 3)
        after = table_of(shown)
        assert (table_of(showable(with_small_groups(shown, live, 3), 3)) == after).all()
        for own in (cohorts == IMPORTED, cohorts == ACCOUNTS):
            readers = (before != after)[own].sum(axis=0)
            scores = (before.clip(0) != after.clip(0))[own].sum(axis=0)
            assert not np.isin([readers, scores], [1, 2]).any()
            # Nor does it fall behind by more than two readers, and two others' scores.
            is_stale = (after == UNREAD) != (table == UNREAD)
            assert is_stale[own].sum(axis=0).max() <= 4
            releases += readers.any()
        before = after
    assert releases > 20


def test_a_fresh_import_loses_nothing():
    table = np.random.default_rng(0).choice([UNREAD] * 6 + [0, 0, 7], (12, 200))
    live = votes_of(table, np.full(12, IMPORTED))
    shown = showable(publish(live.where(live.scores > 10), live, 3), 3)
    assert (table_of(shown) == table_of(showable(live, 3))).all()
    assert (table_of(with_small_groups(shown, live, 3)) == table).all()


@pytest.mark.parametrize("others", [ACCOUNTS, PUBLIC])
def test_ease_leaves_a_borrower_out_of_a_pair_that_others_link(others):
    table = np.full((11, 3), UNREAD)
    table[:3] = 0
    for at, borrowers in enumerate([(3, 4, 5), (3, 6, 7), (8, 9, 10)]):
        table[borrowers, at] = 0
    votes = votes_of(table, np.repeat([others, IMPORTED], [3, 8]))
    weights = fit_ease(votes, np.ones(len(votes.books)), 3, 1, 3).row(0)[1]
    assert weights[0] == pytest.approx(weights[1]) and weights[0] > 0


def test_ease_survives_accounts_that_link_every_pair():
    # Three borrowers share the first book and each other one, and two of them share all.
    table = np.full((44, 41), UNREAD)
    table[:2] = table[-2:] = table[2:-2, 0] = 0
    table[np.arange(2, 42), np.arange(1, 41)] = 0
    votes = votes_of(table, np.repeat([IMPORTED, PUBLIC], [42, 2]))
    weights = fit_ease(votes, np.where(votes.is_public, 0.1, 1), 41, 0.5, 3)
    assert np.isfinite(weights.data).all() and (weights.row(0)[1] > 0).sum() == 40


def test_dates_are_published_by_the_week_and_change_in_threes():
    thursday = date(2023, 6, 15).toordinal()
    live = votes_of(np.zeros((5, 1), int), np.full(5, IMPORTED))
    live = live._replace(given_days=thursday + np.array([-3, -1, 0, 2, 3]))
    published = publish(live.where(live.scores > 10), live, 3)
    assert published.days.tolist() == [thursday] * 5
    for moved, shown in [(1, 0), (2, 0), (3, 3)]:
        later = live._replace(given_days=live.days + 70 * (np.arange(5) < moved))
        assert np.count_nonzero(publish(published, later, 3).days == thursday + 70) == shown
    # A reader who leaves keeps their date for as long as their vote stays.
    assert publish(published, live.where(live.readers > 0), 3).days.tolist() == [thursday] * 5
