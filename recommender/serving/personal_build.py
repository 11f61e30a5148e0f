"""The personal stage that serves, and readers put into its numbering."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from catalog.books.models import Book
from catalog.readers import hints
from catalog.readers.models import Reader
from recommender.building.builds import open_arrays
from recommender.engine.arrays import Arrays, Ints
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import NewSource, Profile
from recommender.models import Build
from recommender.serving.current import CurrentBuild, latest_folders
from recommender.serving.new_books import unscored_sources
from recommender.serving.shelves import shelves_of
from recommender.serving.twins import twins_in_build

# Bounds the cost of a request, for a reader who has added hundreds of books.
MOST_NEW_SOURCES = 12
NEW_SOURCES_KEPT = 1000


@dataclass(frozen=True)
class PersonalBuild(CurrentBuild):
    model: FittedModel

    @classmethod
    def serving(cls) -> PersonalBuild | None:
        """The latest ranker with the stage that it rests on, or else the latest first stage."""
        for personal, similar, *version in latest_folders(Build.Stage.PERSONAL):
            if similar and open_arrays(similar) and open_arrays(personal):
                return _open(tuple(version), similar, personal)
        for similar, _, *version in latest_folders(Build.Stage.SIMILAR):
            return _open(tuple(version), similar) if open_arrays(similar) else None
        return None

    @cached_property
    def predictor(self) -> Arrays:
        names = (name for name in self.arrays if name.startswith("predictor."))
        return {name.partition(".")[2]: self.arrays[name] for name in names}

    def known(self, book_ids: list[int] | Ints) -> Ints:
        numbers = self.numbers(book_ids)
        return numbers[numbers >= 0]

    @cached_property
    def _withdrawn_numbers(self) -> Ints:
        return self.known(self.withdrawn_ids)

    def withheld_from(self, book_ids: Ints) -> Ints:
        """What is not offered to somebody who has these: their twins, and withdrawn books."""
        return np.concatenate([self._withdrawn_numbers, twins_in_build(self, book_ids)])

    @cached_property
    def _new_sources(self) -> dict[int, NewSource]:
        """By book. They last until a book changes, since that opens the build anew."""
        return {}

    def new_sources(self, book_ids: Ints, scores: Ints) -> tuple[NewSource, ...]:
        """For the first few of these books, which the build lacks."""
        rated = dict(zip(book_ids[:MOST_NEW_SOURCES].tolist(), scores.tolist(), strict=False))
        found = {pk: each for pk in rated if (each := self._new_sources.get(pk))}
        if missing := [pk for pk in rated if pk not in found]:
            made = unscored_sources(self, Book.objects.in_order(missing))
            found |= {each.book_id: each for each in made}
            if len(self._new_sources) > NEW_SOURCES_KEPT:
                self._new_sources.clear()
            self._new_sources.update(found)
        return tuple(found[pk]._replace(score=score) for pk, score in rated.items() if pk in found)

    def profile_of(self, reader: Reader) -> Profile:
        """From the reader's rows as they stand, so that a new rating counts at once."""
        own = shelves_of(reader)
        numbers = self.numbers(own.books)
        used = (numbers >= 0) & own.is_used
        is_new = (numbers < 0) & own.is_used
        return Profile(
            numbers[used],
            own.scores[used],
            also_read=self.known(own.books[own.is_begun & ~own.is_used]),
            unwanted=self.known(np.concatenate([own.books[~own.is_begun], own.dismissed])),
            new_authors_only=reader.new_authors_only,
            age_band=hints.age_band_number(reader.age),
            country=hints.country_number(reader.location),
            withheld=self.withheld_from(np.concatenate([own.books, own.dismissed])),
            days=own.days[used],
            new_sources=self.new_sources(own.books[is_new], own.scores[is_new]),
        )


@lru_cache(maxsize=1)
def _open(version: tuple[object, ...], *folders: str) -> PersonalBuild:
    arrays = {name: array for each in folders for name, array in (open_arrays(each) or {}).items()}
    return PersonalBuild(arrays, version, FittedModel(arrays))
