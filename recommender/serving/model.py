"""The personal model that serves, and readers put into its numbering."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from django.db.models import F

from catalog.ratings.models import Rating, Shelf
from catalog.readers import hints
from catalog.readers.models import Reader
from recommender.builds import open_arrays
from recommender.engine.arrays import Arrays, Ints
from recommender.engine.personal.evidence import Signals
from recommender.engine.personal.profile import Profile
from recommender.models import Build
from recommender.serving.current import Serving


@dataclass(frozen=True)
class Model(Serving):
    signals: Signals

    @classmethod
    def serving(cls) -> "Model | None":
        """The latest ranker with the stage that it rests on, or else the latest first stage."""
        latest = Build.objects.published(Build.Stage.PERSONAL)
        folders = latest.values_list("rests_on__folder", "folder").first()
        if folders and all(folder and open_arrays(folder) for folder in folders):
            return _open(*folders)
        folder = (
            Build.objects.published(Build.Stage.SIMILAR).values_list("folder", flat=True).first()
        )
        return _open(folder) if folder and open_arrays(folder) else None

    @cached_property
    def predictor(self) -> Arrays:
        names = (name for name in self.arrays if name.startswith("predictor."))
        return {name.partition(".")[2]: self.arrays[name] for name in names}

    def known(self, book_ids: "list[int] | Ints") -> Ints:
        numbers = self.numbers(book_ids)
        return numbers[numbers >= 0]

    def profile_of(self, reader: Reader) -> Profile:
        """From the reader's rows as they stand, so that a new rating counts at once."""
        ratings = Rating.objects.of(reader).order_by(F("changed_at").desc(nulls_last=True), "book")
        rows = [
            (
                book,
                score or 0,
                score or shelf in (Shelf.READ, Shelf.READING),
                not ignored and (score or shelf == Shelf.READ),
            )
            for book, score, shelf, ignored in ratings.values_list(
                "book", "score", "shelf", "is_ignored"
            )
        ]
        ids, scores, is_begun, is_used = np.array(rows, np.int64).reshape(-1, 4).T
        numbers = self.numbers(ids)
        used = (numbers >= 0) & (is_used > 0)
        dismissed = list(reader.dismissals.values_list("book", flat=True))
        return Profile(
            numbers[used],
            scores[used],
            also_read=self.known(ids[(is_begun > 0) & (is_used == 0)]),
            unwanted=self.known([*ids[is_begun == 0], *dismissed]),
            new_authors_only=reader.new_authors_only,
            age_band=hints.age_band_number(reader.age),
            country=hints.country_number(reader.location),
        )


@lru_cache(maxsize=1)
def _open(*folders: str) -> Model:
    arrays = {name: array for each in folders for name, array in (open_arrays(each) or {}).items()}
    return Model(arrays, Signals(arrays))
