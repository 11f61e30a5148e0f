"""The cosine between books' readers. It reaches the rarer books, which EASE leaves out."""

from recommender.engine.arrays import Arrays, Bools, Ints
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.signals.interface import Candidates, Columns, Seeds, Signal
from recommender.engine.personal.sums import add_rows
from recommender.engine.similar.cosine import CosineOptions, neighbours_by_votes


class BookCosine(Signal):
    name = "book_cosine"
    scores = ("interest", "liked", "largest")
    features = ("part_of_author", "author_total")
    main_score = "interest"

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        options = CosineOptions(min_shared=2, min_hidden=data.smallest_group)
        nearest = neighbours_by_votes(data.votes, data.votes.interest, options)
        return nearest.named("book_cosine.nearest")

    def __init__(self, model: FittedModel, seeds: Seeds) -> None:
        weights = {"interest": seeds.interest, "liked": seeds.is_liked}
        matrix = model.matrices["book_cosine.nearest"]
        self._sums = add_rows(matrix, seeds.books, weights, model.book_count)

    def propose(self, excluded: Bools) -> Ints:
        return self._sums.best("interest", 50, excluded)

    def describe(self, candidates: Candidates) -> Columns:
        sums = self._sums.at(candidates.books)
        return {**sums, **candidates.within_author(sums["interest"])}
