import numpy as np

from recommender.engine.twins import books_with, index_twins, keys_of


def test_a_title_cut_short_matches_only_a_whole_one():
    books, keys, is_whole = np.arange(4), np.array([7, 7, 9, 9]), np.array([0, 0, 0, 1], bool)
    arrays = index_twins(books, keys, is_whole, np.zeros(4, np.int32))
    found = [books_with(arrays, keys_of(arrays, books[[at]])).tolist() for at in books]
    assert found == [[], [], [2, 3], [2, 3]]
