"""EASE between the most-read books."""

import numpy as np

from recommender.engine.arrays import Arrays, Bools, Ints
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.signals.interface import Candidates, Columns, Seeds, Signal
from recommender.engine.personal.sums import add_rows

# The dense matrix is this many squared, whatever the catalog's size.
MOST_BOOKS, RIDGE = 7000, 120


class BookEase(Signal):
    name = "book_ease"
    scores = ("interest", "liked", "largest")
    main_score = "interest"

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        from recommender.engine.personal.ease import fit_ease

        values = data.votes.interest / np.sqrt(1 + data.book_counts[data.votes.readers] / 200)
        weights = fit_ease(data.votes, values, MOST_BOOKS, RIDGE, data.smallest_group)
        return weights.named("book_ease.weights")

    def __init__(self, model: FittedModel, seeds: Seeds) -> None:
        weights = {"interest": seeds.interest, "liked": seeds.is_liked}
        matrix = model.matrices["book_ease.weights"]
        self._sums = add_rows(matrix, seeds.books, weights, model.book_count)

    def propose(self, excluded: Bools) -> Ints:
        return self._sums.best("interest", 80, excluded)

    def describe(self, candidates: Candidates) -> Columns:
        return self._sums.at(candidates.books)
