import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from recommender.engine.votes import PUBLIC, Votes
from recommender.evaluation.splits import HIDDEN_DAYS, split_votes

START = 738_000


def split(days, seed=0):
    """Each row of `days` is a reader, and each column a book."""
    readers, books = np.indices(days.shape).reshape(2, -1)
    votes = Votes(readers, books, 0 * books, 0 * books + PUBLIC, days.shape, days.ravel())
    return votes, split_votes(votes, votes.is_wanted(), seed)


@given(st.integers(0, 10_000), st.integers(30, 1000))
def test_nothing_is_learned_from_after_the_cut(seed, span):
    votes, made = split(START + np.random.default_rng(seed).integers(span, size=(80, 20)), seed)
    assert votes.days[~made.is_hidden].max() < made.first_day <= votes.days[made.is_hidden].min()
    assert 0 < made.is_hidden.mean() <= 0.2
    assert set(made.readers) <= set(votes.readers[made.is_hidden])


def test_a_few_much_newer_votes_do_not_move_the_cut():
    days = START + np.random.default_rng(0).integers(1000, size=(80, 20))
    days[0, :5] = START + 3000
    assert abs(split(days)[1].first_day - (START + 1000 - HIDDEN_DAYS)) < 20


def test_dates_that_say_nothing_give_a_random_split():
    one_day = np.full((80, 20), START)
    few = (START + np.arange(20)) * (np.arange(80) < 30)[:, None]
    for days in (0 * one_day, one_day, few):
        _, made = split(days)
        assert made.first_day == 0 and 0.15 < made.is_hidden.mean() < 0.25
