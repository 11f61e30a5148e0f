"""Books whose series, title, subjects or description are like those of the reader's, by TF-IDF."""

import numpy as np

from recommender.engine.arrays import Arrays, Bools, Ints
from recommender.engine.facts import CONTENT_FIELDS
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import MOST_TITLES
from recommender.engine.personal.signals.interface import Candidates, Columns, Seeds, Signal
from recommender.engine.personal.sums import add_rows


class ContentMatch(Signal):
    name = "content"
    scores = ("match",)

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        # Of two books that match alike, the better known is the better candidate.
        return {"content.prior": (1 + np.log1p(data.shared["readers"])).astype(np.float32)}

    def __init__(self, model: FittedModel, seeds: Seeds) -> None:
        super().__init__(model, seeds)
        terms_of_book = model.matrices["terms_of_book"]
        books_of_term = model.matrices["books_of_term"]
        books, weights = seeds.books[:MOST_TITLES], {"interest": seeds.interest[:MOST_TITLES]}
        terms = add_rows(terms_of_book, books, weights, books_of_term.row_count)
        # The authors' terms come first, and other signals cover those.
        is_word = terms.columns >= model.arrays["field_starts"][CONTENT_FIELDS.index("series")]
        weights = {"match": terms.channel("interest")[is_word]}
        self._sums = add_rows(books_of_term, terms.columns[is_word], weights, model.book_count)

    def propose(self, excluded: Bools) -> Ints:
        return self._sums.best("match", 20, excluded, self.model.arrays["content.prior"])

    def describe(self, candidates: Candidates) -> Columns:
        return {"match": self._sums.at(candidates.books)["match"]}
