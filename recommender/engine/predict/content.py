"""Predicting from what items are, and not from who else rated them."""

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import Bools, Floats, Ints, sum_by
from recommender.engine.predict.baselines import Baseline
from recommender.engine.predict.interface import Options, Predictor, Ratings
from recommender.engine.similar.content import content_vectors

SHRINKAGE = 3


def fit_content(train: Ratings, options: Options) -> Predictor:
    """baseline + the user's own residuals, weighted by the TF-IDF cosine to the item."""
    baseline, vectors = Baseline(train), content_vectors(train.facts)[0]
    profiles = [
        (sp.csr_array((values, (train.users, train.items)), train.shape) @ vectors).sorted_indices()
        for values in (baseline.residuals, np.ones(len(train.values)))
    ]

    def predict(users: Ints, items: Ints) -> tuple[Floats, Bools]:
        terms = vectors[items].tocoo()
        if not terms.nnz:
            return baseline(users, items), np.zeros(len(users), bool)
        total, weight = (
            sum_by(terms.row, terms.data * profile[users[terms.row], terms.col], len(users))
            for profile in profiles
        )
        return baseline(users, items) + total / (weight + SHRINKAGE), weight > 0

    return predict
