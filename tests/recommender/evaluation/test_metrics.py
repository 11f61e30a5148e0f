import numpy as np
import pytest

from recommender.evaluation import metrics


def test_each_measure_on_a_list_worked_out_on_paper():
    shown, wanted = np.array([5, 7, 9]), np.array([9, 5, 1, 2])
    # Hits at ranks 1 and 3, of an ideal 1 + 0.6309 + 0.5 + 0.4307.
    assert metrics.ndcg(shown, wanted) == pytest.approx(1.5 / 2.5616, abs=1e-4)
    assert metrics.recall(shown, wanted) == 0.5
    assert metrics.coverage([shown, wanted], 10) == 0.5
    assert metrics.popularity_bias([shown, wanted], np.arange(10)) == pytest.approx(2 / 7)
    assert metrics.ndcg(shown[:0], wanted) == 0
