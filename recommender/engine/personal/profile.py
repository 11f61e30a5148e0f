from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Arrays, Bools, Ints
from recommender.engine.facts import Demographics
from recommender.engine.similar.lists import Alike
from recommender.engine.votes import DISLIKED, INTEREST, Votes

NO_BOOKS = np.zeros(0, np.int64)
# Bounds the cost of a request. Books beyond these still count towards their authors.
MOST_SOURCES = 400
# Of those, so many are matched by their words.
MOST_TITLES = 100


class NewSource(NamedTuple):
    """A reader's book that the build lacks, with the build's books that are like it."""

    book_id: int
    score: int
    audience: int
    alike: Alike

    @property
    def is_disliked(self) -> bool:
        return 0 < self.score <= DISLIKED


class Profile(NamedTuple):
    """What is known of one reader, in the numbering of one build."""

    # Those to recommend from, the latest first, with 0 for "read, not scored".
    books: Ints
    scores: Ints
    # Others that they have read, which say nothing of their taste.
    also_read: Ints = NO_BOOKS
    # Dismissed, given up or still to read: not to be offered.
    unwanted: Ints = NO_BOOKS
    new_authors_only: bool = False
    age_band: int = 0
    country: int = 0
    # Not to be offered, and no sign of anything: withdrawn books, and twins of the reader's own.
    withheld: Ints = NO_BOOKS
    # For each of `books`, as in `Votes.days`. None if there are no dates.
    days: Ints | None = None
    new_sources: tuple[NewSource, ...] = ()

    @classmethod
    def among(cls, votes: Votes, spans: Ints, demographics: Demographics, reader: int) -> Profile:
        own = np.arange(spans[reader], spans[reader + 1])
        days = None
        if votes.given_days is not None:
            own = own[np.argsort(-votes.given_days[own], kind="stable")]
            days = votes.given_days[own]
        age_band, country = demographics.age_bands[reader], demographics.countries[reader]
        return cls(
            votes.books[own], votes.scores[own], age_band=age_band, country=country, days=days
        )

    @property
    def dislikes(self) -> Bools:
        return (self.scores > 0) & (self.scores <= DISLIKED)

    @property
    def read(self) -> Ints:
        return np.concatenate([self.books, self.also_read])

    def sources(self) -> Ints:
        """Positions of the books to look for more of: the latest, and then the best liked."""
        at = np.flatnonzero(~self.dislikes)
        if len(at) <= MOST_SOURCES:
            return at
        latest, rest = np.split(at, [MOST_SOURCES // 8])
        best = rest[np.argsort(-INTEREST[self.scores[rest]], kind="stable")]
        return np.concatenate([latest, best])[:MOST_SOURCES]

    def excluded(self, arrays: Arrays) -> Bools:
        """For each book, whether it may not be offered."""
        excluded: Bools = arrays["is_disliked"].copy()
        excluded[self.read] = excluded[self.unwanted] = excluded[self.withheld] = True
        if self.new_authors_only:
            known = arrays["authors"][self.read]
            excluded |= np.isin(arrays["authors"], known[known >= 0], kind="table")
        return excluded
