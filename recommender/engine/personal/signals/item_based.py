from typing import ClassVar

from recommender.engine.arrays import Bools, Ints
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.signals.interface import Candidates, Columns, Seeds, Signal
from recommender.engine.personal.sums import add_rows


class ItemBased(Signal):
    """For signals that fit a matrix of books by books, called `NAME.weights`.

    A candidate's scores are sums of its weights from the reader's books.
    """

    scores = ("interest", "liked", "largest")
    features = ("part_of_author", "author_total")
    main_score = "interest"
    proposal_count: ClassVar[int]

    def __init__(self, model: FittedModel, seeds: Seeds) -> None:
        weights = {"interest": seeds.interest, "liked": seeds.is_liked}
        matrix = model.matrices[f"{self.name}.weights"]
        self._sums = add_rows(matrix, seeds.books, weights, model.book_count)

    def propose(self, excluded: Bools) -> Ints:
        return self._sums.best("interest", self.proposal_count, excluded)

    def describe(self, candidates: Candidates) -> Columns:
        sums = self._sums.at(candidates.books)
        return {**sums, **candidates.within_author(sums["interest"])}
