import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from scipy.spatial import distance

from recommender.engine.similar import similarity
from recommender.engine.similar.similarity import MEASURES, PairFinder
from recommender.models import Measure

NONE = np.nan
TABLES = arrays(
    float,
    st.tuples(st.integers(2, 5), st.integers(1, 7)),
    elements=st.sampled_from([NONE, NONE, 0, 0.1, 1, 2, 3.5, 10, -4]),
    fill=st.nothing(),
)


def ours(table, measure, min_shared=1, **hiding):
    rows, columns = np.nonzero(~np.isnan(table))
    finder = PairFinder((rows, columns, table[rows, columns]), table.shape, measure, **hiding)
    found = np.zeros((len(table), len(table)))

    def keep(block, pairs):
        found[pairs.rows, pairs.others] = finder.similarity(pairs)

    finder.map(np.arange(len(table)), min_shared, keep)
    return found


def direct(table, measure, a, b):
    has = ~np.isnan(table)
    shared = has[a] & has[b]
    x, y = table[a, shared], table[b, shared]
    if a == b or not shared.any():
        return 0
    if measure == "cosine":
        x, y = np.nan_to_num(table[[a, b]])
    if measure == "adjusted-cosine":
        x, y = (each - np.nanmean(table[:, shared], axis=0) for each in (x, y))
    if "cosine" in measure:
        return 1 - distance.cosine(x, y) if min(abs(x).max(), abs(y).max()) > 1e-9 else 0
    if measure in ("pearson", "spearman"):
        return getattr(stats, f"{measure}r")(x, y)[0] if np.ptp(x) and np.ptp(y) else 0
    if measure in ("jaccard", "dice"):
        return 1 - getattr(distance, measure)(has[a], has[b])
    return 1 / (1 + (np.mean((x - y) ** 2) if measure == "msd" else distance.euclidean(x, y)))


@pytest.mark.parametrize("measure", MEASURES)
@given(TABLES)
@example(np.array([[1, NONE], [NONE, 2]])).via("no overlap")
@example(np.array([[1, 3, NONE], [NONE, 2, 5]])).via("one shared rating")
@example(np.array([[0.1, 0.1, 0.1], [1, 2, 5], [3, 3, 3]])).via("constant ratings")
def test_each_equals_a_direct_computation(measure, table):
    span = range(len(table))
    expected = [[direct(table, measure, a, b) for b in span] for a in span]
    np.testing.assert_allclose(ours(table, measure), expected, atol=1e-6)


def test_the_papers_worked_value():
    table = np.array([[1, 1, 1, 1, 1, NONE, NONE], [1, 1, NONE, NONE, NONE, 1, 1]])
    assert ours(table, "cosine")[0, 1] == pytest.approx(0.44721, abs=1e-5)


@pytest.mark.parametrize("measure", ["pearson", "spearman", "msd"])
def test_too_few_hidden_columns_count_for_nothing(measure):
    table = np.array([[1.0, 9, 2, 3, 5], [9, 1, 2, 4, 5]])
    assert ours(table, measure, hidden_ends=(2, 2), min_hidden=3) == pytest.approx(
        ours(table[:, 2:], measure)
    )
    for ends, counted in {(2, 2): table, (0, 2): table, (1, 2): table[:, 2:]}.items():
        found = ours(table, measure, hidden_ends=ends, min_hidden=2)
        assert found == pytest.approx(ours(counted, measure))
    assert not ours(table, measure, min_shared=6).any()


def test_blocks_do_not_change_the_result(monkeypatch):
    table = np.random.default_rng(0).choice([NONE, 1, 2, 3], (30, 20))
    whole = ours(table, "spearman")
    monkeypatch.setattr(similarity, "PAIRS_A_BLOCK", 1)
    assert (ours(table, "spearman") == whole).all()


def test_the_operator_can_choose_each():
    assert Measure.values == list(MEASURES)
