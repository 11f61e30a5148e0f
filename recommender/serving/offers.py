"""The one rule for lists that offer books: none that the reader is not interested in.

A list is ranked with those books still in it, and a page starts at a place in that ranking. So a
book that is dismissed between two pages moves no other from the second to the first.
"""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from catalog.readers.models import Reader
from catalog.readers.visibility import Viewer
from recommender.engine.arrays import Bools, Ints
from recommender.engine.personal.profile import NO_BOOKS
from recommender.serving.popular import PopularList
from recommender.serving.recommendations import Recommendation
from recommender.serving.shelves import dismissed_ids


class RankedBooks(NamedTuple):
    """The best first. Recommendations take time to make, so only those that are shown are made."""

    book_ids: Ints
    # Takes ascending places in `book_ids`, and leaves out books that no longer exist.
    recommend_at: Callable[[Ints], list[Recommendation]]
    # Books that keep their places, as dismissed ones do, and are not offered either.
    withheld: Ints = NO_BOOKS

    @classmethod
    def of(cls, recommendations: Sequence[Recommendation]) -> RankedBooks:
        ids = np.array([each.book.id for each in recommendations], np.int64)
        return cls(ids, lambda places: [recommendations[at] for at in places.tolist()])

    @classmethod
    def popular(cls, books: PopularList) -> RankedBooks:
        def recommend_at(places: Ints) -> list[Recommendation]:
            wanted = set(books.book_ids[places].tolist())
            return [each for each in books[places[0] : places[-1] + 1] if each.book.id in wanted]

        return cls(books.book_ids, recommend_at)


class Offered(NamedTuple):
    recommendations: list[Recommendation]
    # The place at which the next page starts, if there is one.
    next_start: int | None


class Offers:
    """What one viewer may be offered, for the length of one request."""

    def __init__(self, viewer: Viewer) -> None:
        self._dismissed = frozenset(dismissed_ids(viewer.id) if isinstance(viewer, Reader) else ())

    def allows(self, book_id: int) -> bool:
        return book_id not in self._dismissed

    def allows_each(self, book_ids: Ints) -> Bools:
        return ~np.isin(book_ids, list(self._dismissed))

    def among(self, book_ids: Sequence[int]) -> list[int]:
        return [book_id for book_id in book_ids if self.allows(book_id)]

    def reach(self, book_ids: Sequence[int], count: int) -> int:
        """How many of these it takes, from the first, to offer `count`."""
        places = (at for at, book_id in enumerate(book_ids) if self.allows(book_id))
        return next(islice(places, count, None), len(book_ids))

    def places(self, ranked: RankedBooks) -> Ints:
        is_withheld = np.isin(ranked.book_ids, ranked.withheld)
        return np.flatnonzero(self.allows_each(ranked.book_ids) & ~is_withheld)

    def page(self, ranked: RankedBooks, count: int, start: int = 0) -> Offered:
        """The first `count` from this place on."""
        places = self.places(ranked)
        places = places[places >= start]
        recommendations: list[Recommendation] = []
        while len(places) and len(recommendations) < count:
            batch, places = np.split(places, [count - len(recommendations)])
            recommendations += ranked.recommend_at(batch)
        return Offered(recommendations, int(places[0]) if len(places) else None)
