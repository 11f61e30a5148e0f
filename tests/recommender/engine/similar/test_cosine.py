import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.engine.similar.cosine import CosineOptions, cosine_neighbours


def test_the_worked_example():
    books = np.array([[1, 1, 1, 1, 1, 0, 0], [1, 1, 0, 0, 0, 1, 1]])
    plain = CosineOptions(shrinkage=0, damping=None, min_shared=1)
    others, scores = cosine_neighbours(sp.csr_array(books.T), plain).row(0)
    assert others.tolist() == [1]
    assert scores[0] == pytest.approx(0.44721, abs=5e-6)


def dense_cosine(matrix, options, hidden):
    if options.damping:
        matrix = matrix / np.sqrt(1 + (matrix > 0).sum(axis=1, keepdims=True) / options.damping)
    read = (matrix > 0).astype(int)
    *cohorts, public = np.split(np.arange(len(matrix)), hidden)
    dots, shared = (m[public].T @ m[public] for m in (matrix, read))
    for rows in cohorts:
        counts = (read[rows].T @ read[rows]) >= options.min_hidden
        dots = dots + counts * (matrix[rows].T @ matrix[rows])
        shared = shared + counts * (read[rows].T @ read[rows])
    norms = np.linalg.norm(matrix, axis=0)
    similarity = dots / np.maximum(np.outer(norms, norms) + options.shrinkage, 1e-30)
    similarity[shared < options.min_shared] = 0
    np.fill_diagonal(similarity, 0)
    return similarity


@settings(max_examples=200)
@given(
    shape=st.tuples(st.integers(0, 25), st.integers(0, 40)),
    density=st.floats(0, 1),
    seed=st.integers(0, 1000),
    hidden=st.tuples(st.integers(0, 25), st.integers(0, 25)).map(sorted),
    options=st.builds(
        CosineOptions,
        neighbours=st.integers(1, 12),
        shrinkage=st.sampled_from([0, 0.5, 10]),
        damping=st.sampled_from([None, 2, 20]),
        min_shared=st.integers(1, 4),
    ),
)
def test_it_agrees_with_a_dense_computation(shape, density, seed, hidden, options):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(1, 4, shape) * (rng.random(shape) < density)
    expected = dense_cosine(matrix, options, hidden)
    found = cosine_neighbours(sp.csr_array(matrix), options, hidden)
    for book, row in enumerate(expected):
        others, scores = found.row(book)
        assert len(set(others)) == len(others)
        np.testing.assert_allclose(scores, row[others], rtol=1e-4)
        best = np.sort(row[row > 0])[-options.neighbours :]
        np.testing.assert_allclose(np.sort(scores), best, rtol=1e-4)
