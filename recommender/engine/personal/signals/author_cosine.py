"""The cosine between authors' readers."""

import numpy as np

from recommender.engine.arrays import Arrays
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.signals.interface import Candidates, Columns, Seeds, Signal
from recommender.engine.personal.sums import add_rows
from recommender.engine.similar.cosine import CosineOptions, neighbours_by_votes


class AuthorCosine(Signal):
    name = "author_cosine"
    scores = ("interest", "largest")

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        options = CosineOptions(min_shared=2, min_hidden=data.smallest_group)
        nearest = neighbours_by_votes(data.author_votes, data.author_interest, options)
        return nearest.named("author_cosine.nearest")

    def __init__(self, model: FittedModel, seeds: Seeds) -> None:
        matrix = model.matrices["author_cosine.nearest"]
        weights = {"interest": np.sqrt(seeds.author_interest)}
        self._authors = add_rows(matrix, seeds.authors, weights, matrix.row_count)

    def describe(self, candidates: Candidates) -> Columns:
        return self._authors.at(candidates.authors)
