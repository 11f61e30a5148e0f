"""The build that serves."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress
from typing import Any

import numpy as np
from django.db.models import QuerySet, Subquery

from catalog.books.models import Book
from catalog.books.queries import withdrawn_ids
from catalog.core.prepared import prepared
from catalog.ratings.standing import is_young_site
from catalog.site.models import Revision
from recommender.building.builds import open_arrays
from recommender.engine.arrays import Arrays, Bools, Ints, SparseRows, positions
from recommender.models import Build


@prepared
def latest_folders(stage: Build.Stage) -> QuerySet[Build, Any]:
    """Its own, that of the stage which it rests on, and then the books' version."""
    builds = Build.objects.compatible().published(stage)
    return builds.values_list("folder", "rests_on__folder", *_books_version())[:1]


@prepared
def _version_without_build() -> QuerySet[Revision, Any]:
    return Revision.objects.values_list(*_books_version())


def _books_version() -> list[Subquery]:
    """It changes whenever a book does, but not with a rating."""
    latest = Book.with_merged.order_by("-revision").values("revision")[:1]
    counters = [Revision.objects.values(name)[:1] for name in ("era", "last_bulk_change")]
    return [Subquery(each) for each in [*counters, latest]]


@lru_cache(maxsize=1)
def _withdrawn(version: object) -> Ints:
    """`version` is only the cache's key."""
    return np.array(withdrawn_ids(), np.int64)


@dataclass(frozen=True)
class CurrentBuild:
    """A request asks for this once, so that all it shows comes from one build."""

    # Empty until the first rebuild, and for a few seconds after an upgrade.
    arrays: Arrays
    # Of the books as they are now, for what is kept in memory about them.
    books_version: tuple[object, ...]

    @classmethod
    def now(cls) -> CurrentBuild:
        for folder, _, *version in latest_folders(Build.Stage.SIMILAR):
            return cls(open_arrays(folder) or {}, tuple(version))
        return cls.missing()

    @staticmethod
    def missing() -> CurrentBuild:
        return CurrentBuild({}, tuple(_version_without_build()))

    @property
    def withdrawn_ids(self) -> Ints:
        """Ascending, and as of now, so that no list waits for a rebuild to drop them."""
        return _withdrawn(self.books_version)

    def are_withdrawn(self, book_ids: list[int] | Ints) -> Bools:
        return positions(self.withdrawn_ids, np.asarray(book_ids, np.int64)) >= 0

    def not_withdrawn(self, book_ids: list[int]) -> list[int]:
        return list(compress(book_ids, ~self.are_withdrawn(book_ids)))

    @cached_property
    def has_latest_import(self) -> bool:
        """Whether imported readers and their Favourites are still as the build has them."""
        return int(self.arrays.get("revision", -1)) >= Revision.load().last_bulk_change

    @cached_property
    def is_young(self) -> bool:
        """Whether so few readers have standing that every public rating counts."""
        return bool(self.arrays["is_young"]) if self.arrays else is_young_site()

    def numbers(self, book_ids: list[int] | Ints) -> Ints:
        """Each book's row in the arrays, or -1 if it is newer than the build."""
        known = self.arrays.get("book_ids", np.zeros(0, np.int64))
        return positions(known, np.asarray(book_ids, np.int64))

    def ids(self, numbers: Ints) -> list[int]:
        ids: list[int] = self.arrays["book_ids"][numbers].tolist()
        return ids

    def worded(self, reason: str) -> str:
        """With the name of the site's background in the place of "{background}"."""
        return reason.format(background=self.arrays.get("background.title", ""))

    def readers_of(self, book_ids: list[int] | Ints) -> Ints:
        numbers = self.numbers(book_ids)
        readers = np.zeros(len(numbers), np.int64)
        if self.arrays:
            readers[numbers >= 0] = self.arrays["readers"][numbers[numbers >= 0]]
        return readers

    def holders(self, name: str, book_ids: list[int] | Ints, count: int) -> dict[int, int]:
        """The imported "likers" or "favourites" that have most of these books, and how many."""
        if not self.has_latest_import:
            return {}
        numbers = self.numbers(book_ids)
        found = SparseRows.load(self.arrays, name).gather(numbers[numbers >= 0])[1]
        ids, shared = np.unique(found, return_counts=True)
        best = np.argsort(-shared, kind="stable")[:count]
        return dict(zip(ids[best].tolist(), shared[best].tolist(), strict=True))

    def most_read_first(self, book_ids: list[int]) -> list[int]:
        return [book_ids[at] for at in np.argsort(-self.readers_of(book_ids), kind="stable")]
