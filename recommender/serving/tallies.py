"""A book's readers and scores: the build's counts, plus the public votes made on the site.

Of the votes without standing, a book takes only the earliest few.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, QuerySet

from catalog.core.prepared import prepared
from catalog.ratings.models import Rating, RatingQuerySet
from catalog.ratings.standing import allowance, standing_column
from catalog.readers.models import Standing
from recommender.engine.arrays import Ints, positions, rank_within
from recommender.engine.tallies import COLUMNS, counts_and_sums
from recommender.serving.current import CurrentBuild


class Tally(NamedTuple):
    # By score, with readers who gave none at 0.
    histogram: list[int]
    readers: int
    scores: int
    mean: float | None

    @property
    def stars(self) -> float | None:
        return self.mean / 2 if self.mean else None


def tallies_of(build: CurrentBuild, book_ids: Iterable[int]) -> dict[int, Tally]:
    ids = np.array(sorted(set(book_ids)), np.int64)
    histogram = _from_build(build, ids) if build.arrays else _from_database(ids)
    _add_site_votes(histogram, build, ids)
    counts, sums = counts_and_sums(histogram)
    return {
        book_id: Tally(row, sum(row), count, total / count if count else None)
        for book_id, row, count, total in zip(
            ids.tolist(), histogram.tolist(), counts.tolist(), sums.tolist(), strict=True
        )
    }


def _from_build(build: CurrentBuild, ids: Ints) -> Ints:
    histogram, numbers = np.zeros((len(ids), COLUMNS), np.int64), build.numbers(ids)
    histogram[numbers >= 0] = build.arrays["histograms"][numbers[numbers >= 0]]
    return histogram


def _from_database(ids: Ints) -> Ints:
    """Until there is a build. The database counts, since a bestseller has thousands of votes."""
    histogram = np.zeros((len(ids), COLUMNS), np.int64)
    imported = _public_votes(ids.tolist()).exclude(batch=None)
    counts = imported.values_list("book", "score").annotate(Count("id"))
    for book_id, score, count in counts:
        histogram[ids.searchsorted(book_id), score or 0] += count
    return histogram


def _add_site_votes(histogram: Ints, build: CurrentBuild, ids: Ints) -> None:
    rows = [(pk, book, score or 0, has) for pk, book, score, has in _site_votes(ids.tolist())]
    if not rows:
        return
    votes = np.array(sorted(rows))
    if build.arrays:
        # A reader who has just gone public may already be counted among the hidden.
        votes = votes[positions(build.arrays["counted_site_ratings"], votes[:, 0]) < 0]
    books, scores = positions(ids, votes[:, 1]), votes[:, 2]
    counts = (votes[:, 3] == 1) | build.is_young
    np.add.at(histogram, (books[counts], scores[counts]), 1)

    books, scores = books[~counts], scores[~counts]
    # Scores are allowed by the book's scores, so that its many loans leave its mean no more open.
    others = np.where(scores > 0, histogram[books, 1:].sum(axis=1), histogram[books, 0])
    is_allowed = rank_within(2 * books + (scores > 0)) < list(map(allowance, others.tolist()))
    np.add.at(histogram, (books[is_allowed], scores[is_allowed]), 1)


def _public_votes(book_ids: list[int]) -> RatingQuerySet:
    votes = Rating.objects.reads().public().filter(book__in=book_ids)
    return votes.exclude(reader__standing=Standing.DISCOUNTED)


@prepared
def _site_votes(book_ids: list[int]) -> QuerySet[Rating, Any]:
    votes = _public_votes(book_ids).made_on_site()
    return votes.values_list("id", "book", "score", standing_column("reader__"))
