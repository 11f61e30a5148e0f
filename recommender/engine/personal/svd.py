"""A truncated SVD of readers by books, which links books that share no reader directly."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn.utils.extmath import randomized_svd

from recommender.engine.personal.factors import FINE
from recommender.engine.votes import Votes

MOST_BOOKS = 30_000


def fit_factors(votes: Votes) -> dict[str, NDArray[Any]]:
    """`rows` gives each book's row of `vectors`. Row 0 is empty, for the books left out."""
    lengths = np.bincount(votes.readers, minlength=votes.shape[0])
    readers = np.bincount(votes.books, minlength=votes.shape[1])
    head = np.argsort(-readers, kind="stable")[: min(MOST_BOOKS, (readers > 1).sum())]
    # Or bestsellers and heavy readers would take up most of the factors.
    weights = ((readers + 5.0) ** -0.35).astype(np.float32)
    values = votes.interest * weights[votes.books] * (1 + lengths[votes.readers] / 20) ** -0.5
    matrix = sp.csr_array((values.astype(np.float32), (votes.readers, votes.books)), votes.shape)
    matrix = matrix[lengths > 1][:, head]
    vectors, strengths = np.zeros((len(head) + 1, FINE), np.float32), np.zeros(FINE, np.float32)
    if count := min(FINE, min(matrix.shape) // 2):
        _, strengths[:count], found = randomized_svd(matrix, count, n_iter=3, random_state=0)
        vectors[1:, :count] = found.T
    rows = np.zeros(len(readers), np.int32)
    rows[head] = np.arange(1, len(head) + 1)
    parts = {"rows": rows, "vectors": vectors, "strengths": strengths, "weights": weights}
    return {f"factors.{name}": array for name, array in parts.items()}
