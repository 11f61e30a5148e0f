"""What the site's background says: which books are alike, in one series, or well known."""

import numpy as np

from recommender.engine.arrays import Bools, Ints
from recommender.engine.borrowed import Borrowed
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import NO_BOOKS
from recommender.engine.personal.signals.interface import Candidates, Columns, Seeds, Signal
from recommender.engine.personal.sums import Sums, add_rows


class BackgroundMatch(Signal):
    """On a site with no background it proposes nothing, and all its columns are 0."""

    name = "background"
    scores = ("alike", "series")
    features = ("taste", "renown", "is_matched")
    uses_votes = False

    def __init__(self, model: FittedModel, seeds: Seeds) -> None:
        super().__init__(model, seeds)
        self._borrowed = borrowed = Borrowed.among(model.arrays)
        if borrowed:
            books, sums = borrowed.alike(seeds.books, seeds.interest)
            values = sums.astype(np.float32)[:, None]
            self._alike = Sums(books.astype(np.int64), values, ("interest",), model.book_count)
            weights = {"interest": seeds.interest}
            self._series = add_rows(borrowed.series, seeds.books, weights, model.book_count)

    def propose(self, excluded: Bools) -> Ints:
        if not self._borrowed:
            return NO_BOOKS
        alike = self._alike.best("interest", 30, excluded)
        return np.concatenate([alike, self._series.best("interest", 15, excluded)])

    def describe(self, candidates: Candidates) -> Columns:
        borrowed, books = self._borrowed, candidates.books
        if not borrowed:
            return dict.fromkeys([*self.scores, *self.features], 0.0)
        return {
            "alike": self._alike.at(books)["interest"],
            "series": self._series.at(books)["interest"],
            "taste": borrowed.taste(self.seeds.books, self.seeds.interest, books),
            "renown": borrowed.renown[books],
            "is_matched": borrowed.is_matched[books],
        }
