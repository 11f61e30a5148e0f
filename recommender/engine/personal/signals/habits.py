"""How the reader reads. It is the same for every candidate, and tells which signals to trust."""

import numpy as np

from recommender.engine.personal.signals.interface import Candidates, Columns, Signal
from recommender.engine.votes import LIKED


class ReaderHabits(Signal):
    name = "habits"
    features = ("books", "liked", "scored", "fan_rate", "authors_per_book")

    def describe(self, candidates: Candidates) -> Columns:
        scores = self.seeds.profile.scores
        return {
            "books": np.log(len(scores)),
            "liked": np.count_nonzero(scores >= LIKED) / len(scores),
            "scored": np.count_nonzero(scores) / len(scores),
            "fan_rate": self.model.arrays["fan_rate"][self.seeds.books].mean(),
            "authors_per_book": len(set(candidates.own_authors.tolist())) / len(scores),
        }
