import numpy as np
import scipy.sparse as sp

from recommender.engine.similar.als import fit_als
from recommender.engine.similar.stage import fit_similar_stage
from tests.recommender.engine.test_signals import UNREAD, facts_of, votes_of

BOOKS, GENRES = 2000, 10


def genre_scores(reader_count=1500):
    """Each reader keeps to one genre, which is a block of books."""
    rng, size = np.random.default_rng(0), BOOKS // GENRES
    is_own = np.arange(BOOKS) // size == np.arange(reader_count)[:, None] % GENRES
    return np.where(is_own & (rng.random(is_own.shape) < 0.12), 8, UNREAD)


def test_als_solves_the_least_squares_that_it_states():
    rng = np.random.default_rng(0)
    confidence = rng.random((30, 20)) * 5 * (rng.random((30, 20)) < 0.3)
    rows, columns = fit_als(sp.csr_array(confidence), factors=3, ridge=0.5)
    assert np.abs(columns).max() > 0.1
    for column, found in zip(confidence.T, columns, strict=True):
        left = rows.T @ (rows * (1 + column[:, None])) + 0.5 * np.eye(3)
        exact = np.linalg.solve(left, rows.T @ ((1 + column) * (column > 0)))
        np.testing.assert_allclose(found, exact, atol=1e-3)


def test_factors_find_the_genres():
    arrays = fit_similar_stage(facts_of(BOOKS), votes_of(genre_scores()), 3, 0)
    for name in ("book_factors", "author_factors"):
        factors = arrays[name] / 127
        genres = np.arange(len(factors)) * GENRES // len(factors)
        cosines, is_same = factors @ factors.T, genres[:, None] == genres
        assert cosines[is_same].mean() > 0.6 and cosines[~is_same].max() < 0.3


def test_factors_do_not_show_which_books_two_hidden_readers_share():
    def fitted(*pairs):
        shelves = [*pairs, *pairs, *[[book] for book in (0, 4, 400, 800)] * 3]
        hidden = np.full((len(shelves), BOOKS), UNREAD)
        for reader, shelf in enumerate(shelves):
            hidden[reader, shelf] = 8
        votes = votes_of(np.vstack([genre_scores(), hidden]), is_public=False)
        return fit_similar_stage(facts_of(BOOKS), votes, 3, 0)

    first = fitted([0, 400], [4, 800])
    assert first["book_factors"].any() and first["author_factors"].any()
    np.testing.assert_equal(first, fitted([0, 800], [4, 400]))
