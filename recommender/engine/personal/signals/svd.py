"""A truncated SVD of public readers by books, which links books that share no reader directly."""

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import Arrays, Floats
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.signals.interface import Candidates, Columns, Signal

# The first few factors are broad genres, and the rest finer tastes.
BROAD, FINE = 24, 192


class Svd(Signal):
    name = "svd"
    scores = ("broad", "fine")
    features = ("broad_cosine", "fine_cosine", "nearest_cosine", "near_cosines")

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        """`rows` gives each book's row of `vectors`. Row 0 is empty, for the books left out."""
        from sklearn.utils.extmath import randomized_svd

        votes = data.public_votes()
        book_counts = np.bincount(votes.readers, minlength=votes.shape[0])
        readers = np.bincount(votes.books, minlength=votes.shape[1])
        head = np.argsort(-readers, kind="stable")[: min(data.size.svd_books, (readers > 1).sum())]
        # Or bestsellers and heavy readers would take up most of the factors.
        weights = ((readers + 5.0) ** -0.35).astype(np.float32)
        values = (
            votes.interest * weights[votes.books] / np.sqrt(1 + book_counts / 20)[votes.readers]
        )
        cells = values.astype(np.float32), (votes.readers, votes.books)
        matrix = sp.csr_array(cells, votes.shape)[book_counts > 1][:, head]
        vectors, strengths = np.zeros((len(head) + 1, FINE), np.float32), np.zeros(FINE, np.float32)
        if count := min(FINE, min(matrix.shape) // 2):
            _, strengths[:count], found = randomized_svd(matrix, count, n_iter=3, random_state=0)
            vectors[1:, :count] = found.T
        rows = np.zeros(len(readers), np.int32)
        rows[head] = np.arange(1, len(head) + 1)
        parts = {"rows": rows, "vectors": vectors, "strengths": strengths, "weights": weights}
        return {f"svd.{name}": array for name, array in parts.items()}

    def describe(self, candidates: Candidates) -> Columns:
        arrays, books, interest = self.model.arrays, self.seeds.books, self.seeds.interest
        vectors, rows, weights = arrays["svd.vectors"], arrays["svd.rows"], arrays["svd.weights"]
        own, offered = vectors[rows[books]], vectors[rows[candidates.books]]
        taste = (interest * weights[books]) @ own
        own_units = _unit(own * arrays["svd.strengths"])
        units = _unit(offered * arrays["svd.strengths"])
        centre, cosines = interest @ own_units, units @ own_units.T
        # A mean in which the few close books count, not the many unrelated ones.
        cubes = (cosines * cosines * np.maximum(cosines, 0)) @ interest / interest.sum()
        return {
            "broad": offered[:, :BROAD] @ taste[:BROAD] / weights[candidates.books],
            "fine": offered @ taste / weights[candidates.books],
            "broad_cosine": _unit(units[:, :BROAD]) @ _unit(centre[:BROAD]),
            "fine_cosine": units @ _unit(centre),
            "nearest_cosine": cosines.max(axis=1),
            "near_cosines": np.cbrt(cubes),
        }


def _unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    units: Floats = vectors / (lengths[..., None] + np.float32(1e-6))
    return units
