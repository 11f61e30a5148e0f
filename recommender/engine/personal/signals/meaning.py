"""Books that the text model finds close to the reader's. Without a model it says nothing."""

import numpy as np

from recommender.engine.arrays import Bools, Ints
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import MOST_TITLES, NO_BOOKS
from recommender.engine.personal.signals.interface import Candidates, Columns, Seeds, Signal
from recommender.engine.similar.text_vectors import cosines, largest, unit_rows

CANDIDATES = 20


class Meaning(Signal):
    name = "meaning"
    # The cosine with the mean of the reader's books, and with the nearest of them.
    features = ("taste", "nearest")
    uses_votes = False

    def __init__(self, model: FittedModel, seeds: Seeds) -> None:
        super().__init__(model, seeds)
        self._vectors = model.arrays.get("text.meanings")
        if self._vectors is not None:
            self._own = unit_rows(self._vectors[seeds.books[:MOST_TITLES]])
            self._taste = unit_rows(seeds.interest[:MOST_TITLES] @ self._own)

    def propose(self, excluded: Bools) -> Ints:
        if self._vectors is None:
            return NO_BOOKS
        closeness = cosines(self._vectors, self._taste)
        books = np.flatnonzero((closeness > 0) & ~excluded)
        return largest(books, closeness[books], CANDIDATES)

    def describe(self, candidates: Candidates) -> Columns:
        if self._vectors is None:
            return dict.fromkeys(self.features, 0.0)
        theirs = unit_rows(self._vectors[candidates.books])
        return {"taste": theirs @ self._taste, "nearest": (theirs @ self._own.T).max(axis=1)}
