"""The personal stage that serves, and readers put into its numbering."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from catalog.readers import hints
from catalog.readers.models import Reader
from recommender.building.builds import open_arrays
from recommender.engine.arrays import Arrays, Ints
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import Profile
from recommender.models import Build
from recommender.serving.current import CurrentBuild, latest_folders
from recommender.serving.shelves import shelves_of
from recommender.serving.twins import twins_in_build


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

    def profile_of(self, reader: Reader) -> Profile:
        """From the reader's rows as they stand, so that a new rating counts at once."""
        own = shelves_of(reader)
        numbers = self.numbers(own.books)
        used = (numbers >= 0) & own.is_used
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
        )


@lru_cache(maxsize=1)
def _open(version: tuple[object, ...], *folders: str) -> PersonalBuild:
    arrays = {name: array for each in folders for name, array in (open_arrays(each) or {}).items()}
    return PersonalBuild(arrays, version, FittedModel(arrays))
