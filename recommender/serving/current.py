"""The build that serves."""

from dataclasses import dataclass

import numpy as np

from recommender.builds import open_arrays
from recommender.engine.arrays import Arrays, Ints, positions
from recommender.models import Build


@dataclass(frozen=True)
class Serving:
    """A request asks for this once, so that all it shows comes from one build."""

    # Empty until the first rebuild.
    arrays: Arrays

    @classmethod
    def now(cls) -> "Serving":
        latest = Build.objects.published(Build.Stage.SIMILAR).values_list("folder", flat=True)
        folder = latest.first()
        return cls((open_arrays(folder) if folder else None) or {})

    def numbers(self, book_ids: "list[int] | Ints") -> Ints:
        """Each book's row in the arrays, or -1 if it is newer than the build."""
        known = self.arrays.get("book_ids", np.zeros(0, np.int64))
        return positions(known, np.asarray(book_ids, np.int64))

    def ids(self, numbers: Ints) -> list[int]:
        ids: list[int] = self.arrays["book_ids"][numbers].tolist()
        return ids

    def readers_of(self, book_ids: "list[int] | Ints") -> Ints:
        numbers = self.numbers(book_ids)
        readers = np.zeros(len(numbers), np.int64)
        if self.arrays:
            readers[numbers >= 0] = self.arrays["readers"][numbers[numbers >= 0]]
        return readers

    def most_read_first(self, book_ids: list[int]) -> list[int]:
        return [book_ids[at] for at in np.argsort(-self.readers_of(book_ids), kind="stable")]
