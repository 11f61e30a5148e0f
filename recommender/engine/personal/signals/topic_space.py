"""Books on related topics, which need share no word: by an SVD of the catalog's terms."""

import numpy as np

from recommender.engine.arrays import Arrays, Floats
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.signals.interface import Candidates, Columns, Signal
from recommender.engine.similar.text_vectors import quantised, unit_rows

# How many factors tell broad fields apart, and how many fine ones.
SIZES = {"broad": 24, "fine": 128}
# These bound the cost: of the reader's books, and of those that the factors are found from.
MOST_BOOKS, MOST_FITTED = 50, 30_000


class TopicSpace(Signal):
    name = "topic_space"
    features = tuple(
        f"{kind}.{size}" for size in SIZES for kind in ("mean", "recent", "best", "focus")
    )
    uses_votes = False

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        import scipy.sparse as sp
        from sklearn.preprocessing import normalize
        from sklearn.utils.extmath import randomized_svd

        terms = data.topics.only("subjects", "words")
        if not terms.nnz:
            return {}
        sample = np.random.default_rng(0).permutation(terms.shape[0])[:MOST_FITTED]
        factors = randomized_svd(terms[sample], SIZES["fine"], n_iter=3, random_state=0)[2]
        vectors = terms @ factors.T
        # An author's other books speak for one that the catalog says little about.
        books = np.arange(len(vectors))
        wrote = sp.csr_array((np.ones(len(books), np.float32), (data.authors, books)))
        vectors += 0.5 * (normalize(wrote, "l1") @ vectors)[data.authors]
        return {"topic_space.vectors": quantised(vectors)}

    def describe(self, candidates: Candidates) -> Columns:
        vectors = self.model.arrays.get("topic_space.vectors")
        if vectors is None:
            return dict.fromkeys(self.features, 0.0)
        own, theirs = vectors[self.seeds.books[:MOST_BOOKS]], vectors[candidates.books]
        interest, recent = (
            weights[:MOST_BOOKS] / weights[:MOST_BOOKS].sum()
            for weights in (self.seeds.interest, self.seeds.recent_interest)
        )
        columns: dict[str, Floats | float] = {}
        for name, size in SIZES.items():
            directions = unit_rows(own[:, :size])
            cosines = directions @ unit_rows(theirs[:, :size]).T
            columns[f"mean.{name}"] = interest @ cosines
            columns[f"recent.{name}"] = recent @ np.maximum(cosines, 0) ** 3
            columns[f"best.{name}"] = cosines.max(axis=0)
            # How closely the reader keeps to one topic.
            columns[f"focus.{name}"] = float(np.linalg.norm(interest @ directions))
        return columns
