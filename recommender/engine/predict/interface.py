"""What every predictor of ratings takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from recommender.engine.arrays import Bools, Floats, Ints
from recommender.engine.facts import Facts
from recommender.engine.votes import Votes


@dataclass(frozen=True)
class Ratings:
    """At most one for each user and item, on any scale. Both are numbered from 0."""

    users: Ints
    items: Ints
    values: Floats
    shape: tuple[int, int]
    # The users and items of what was read and not scored.
    unscored: tuple[Ints, Ints]
    facts: Facts

    @classmethod
    def of(cls, votes: Votes, facts: Facts) -> Ratings:
        scored, rest = votes.where(votes.scores > 0), votes.where(votes.scores == 0)
        values, unscored = scored.scores.astype(np.float64), (rest.readers, rest.books)
        return cls(scored.readers, scored.books, values, votes.shape, unscored, facts)

    def where(self, keep: Bools) -> Ratings:
        return replace(
            self, users=self.users[keep], items=self.items[keep], values=self.values[keep]
        )

    @property
    def mean(self) -> float:
        return float(self.values.mean())

    @property
    def spread(self) -> float:
        return float(self.values.std()) or 1.0

    def knows(self, users: Ints, items: Ints) -> Bools:
        """Whether both the user and the item have a rating."""
        return np.isin(users, self.users, kind="table") & np.isin(items, self.items, kind="table")


@dataclass(frozen=True)
class Options:
    neighbours: int = 40
    min_shared: int = 1
    seed: int = 0


# Takes users and items. Gives a rating for each pair, and whether the method itself could say:
# where it could not, the rating is a fallback.
Predictor = Callable[[Ints, Ints], tuple[Floats, Bools]]
Method = Callable[[Ratings, Options], Predictor]
