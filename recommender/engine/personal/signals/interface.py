"""What every signal takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from recommender.engine.arrays import Arrays, Bools, Floats, Ints, sum_by
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import NO_BOOKS, Profile
from recommender.engine.personal.recency import ages_of_sources, freshness
from recommender.engine.votes import INTEREST, LIKED

# By name: a value for each candidate, or one value for them all.
Columns = Mapping[str, NDArray[Any] | float]


class Seeds:
    """The reader's books to find more of. There is at least one."""

    def __init__(self, model: FittedModel, profile: Profile) -> None:
        sources = profile.sources()
        self.profile, self.books = profile, profile.books[sources]
        self.interest: Floats = INTEREST[profile.scores[sources]]
        self.is_liked: Bools = profile.scores[sources] >= LIKED
        self.ages = ages_of_sources(profile, int(model.arrays["latest_day"]))
        self.recent_interest: Floats = self.interest * freshness(self.ages)
        authors = model.arrays["author_numbers"][self.books]
        self.authors, positions = np.unique(authors, return_inverse=True)
        self.author_interest = sum_by(positions, self.interest, len(self.authors))


class Candidates:
    """The books that the signals proposed, and the reader's own books by the same authors."""

    def __init__(self, model: FittedModel, profile: Profile, books: Ints) -> None:
        author_numbers = model.arrays["author_numbers"]
        self.books, self.authors = books, author_numbers[books]
        self._author_groups = np.unique(self.authors, return_inverse=True)[1]
        # Candidate k shares its author with own_books[own_starts[k]:own_ends[k]].
        order = np.argsort(author_numbers[profile.books])
        self.own_books = profile.books[order].astype(np.int64)
        self.own_scores = profile.scores[order].astype(np.int64)
        own_authors = author_numbers[self.own_books]
        self.own_starts = np.searchsorted(own_authors, self.authors)
        self.own_ends = np.searchsorted(own_authors, self.authors, "right")

    def within_author(self, scores: Floats) -> Columns:
        """What each candidate's author gets from a score in all, and the candidate's part of it."""
        parts = np.maximum(scores, 0) + 1e-4
        totals = sum_by(self._author_groups, parts, 0)[self._author_groups]
        return {"part_of_author": np.log(parts / totals), "author_total": np.log(totals)}


class Signal(ABC):
    """One kind of evidence that a reader will like a book.

    A rebuild calls `fit`. A request makes an instance for one reader, calls `propose`, and then
    calls `describe` with the candidates of all the signals together.
    """

    # The name of its module. The names of its arrays start with this and a dot.
    name: ClassVar[str]
    # The columns of `describe` whose size depends on the reader. The ranker sees each of them
    # twice: on a logarithmic scale, and relative to the reader's best candidate.
    scores: ClassVar[tuple[str, ...]] = ()
    # The other columns, which the ranker sees as they are.
    features: ClassVar[tuple[str, ...]] = ()
    # A score that ranks well by itself, if any. Training uses it to find hard negative examples.
    main_score: ClassVar[str | None] = None
    # A signal that reads only the catalog is fitted once, and not again for each fold.
    uses_votes: ClassVar[bool] = True

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        """Arrays to keep in the build. Import slow libraries here, to spare the web processes."""
        return {}

    def __init__(self, model: FittedModel, seeds: Seeds) -> None:
        self.model, self.seeds = model, seeds

    def propose(self, excluded: Bools) -> Ints:
        """Books worth ranking, in any order. `excluded` has a value for every book."""
        return NO_BOOKS

    @abstractmethod
    def describe(self, candidates: Candidates) -> Columns:
        """A column for each name in `scores` and `features`."""
