"""The cosine among one author's books, which tells apart the series and styles that they write."""

from recommender.engine.arrays import Arrays, Bools, Ints
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.signals.interface import Candidates, Columns, Seeds, Signal
from recommender.engine.personal.sums import add_rows
from recommender.engine.similar.cosine import CosineOptions, neighbours_by_votes


class FanCosine(Signal):
    name = "fan_cosine"
    scores = ("interest", "liked", "largest")
    features = ("part_of_author", "author_total")
    main_score = "interest"

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        # A reader counts as a different person for each of their authors.
        shape = (len(data.author_interest), len(data.authors))
        votes = data.votes._replace(readers=data.author_vote_of, shape=shape)
        options = CosineOptions(
            neighbours=40, shrinkage=1, damping=2, min_shared=1, min_hidden=data.smallest_group
        )
        return neighbours_by_votes(votes, votes.interest, options).named("fan_cosine.nearest")

    def __init__(self, model: FittedModel, seeds: Seeds) -> None:
        weights = {"interest": seeds.interest, "liked": seeds.is_liked}
        matrix = model.matrices["fan_cosine.nearest"]
        self._sums = add_rows(matrix, seeds.books, weights, model.book_count)

    def propose(self, excluded: Bools) -> Ints:
        return self._sums.best("interest", 40, excluded)

    def describe(self, candidates: Candidates) -> Columns:
        sums = self._sums.at(candidates.books)
        return {**sums, **candidates.within_author(sums["interest"])}
