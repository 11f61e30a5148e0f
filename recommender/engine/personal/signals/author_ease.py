"""EASE between the most-read authors."""

import numpy as np

from recommender.engine.arrays import Arrays, Bools, Ints
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.signals.interface import Candidates, Columns, Seeds, Signal
from recommender.engine.personal.sums import add_rows

# The dense matrix is this many squared, whatever the catalog's size.
MOST_AUTHORS, RIDGE = 3000, 150
NEAREST_AUTHORS = 30


class AuthorEase(Signal):
    name = "author_ease"
    scores = ("author", "book")

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        from recommender.engine.personal.ease import fit_ease

        votes = data.author_votes
        values = data.author_interest / np.sqrt(1 + data.book_counts[votes.readers] / 200)
        weights = fit_ease(votes, values, MOST_AUTHORS, RIDGE, data.smallest_group)
        return weights.named("author_ease.weights")

    def __init__(self, model: FittedModel, seeds: Seeds) -> None:
        super().__init__(model, seeds)
        matrix = model.matrices["author_ease.weights"]
        weights = {"interest": np.sqrt(seeds.author_interest)}
        self._authors = add_rows(matrix, seeds.authors, weights, matrix.row_count)

    def propose(self, excluded: Bools) -> Ints:
        authors = self._authors.best("interest", NEAREST_AUTHORS)
        weights = {"interest": self._authors.at(authors)["interest"]}
        books = add_rows(self.model.matrices["books_of_author"], authors, weights, len(excluded))
        return books.best("interest", 30, excluded)

    def describe(self, candidates: Candidates) -> Columns:
        scores = self._authors.at(candidates.authors)["interest"]
        shares = self.model.arrays["share_of_author"][candidates.books]
        return {"author": scores, "book": scores * shares}
