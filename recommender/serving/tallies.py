"""A book's readers and scores: the build's counts, plus the public votes made on the site."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, QuerySet

from catalog.core.prepared import prepared
from catalog.ratings.models import Rating, RatingQuerySet
from catalog.readers.models import Standing
from recommender.engine.arrays import Ints, positions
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
    if rows := [(pk, book, score or 0) for pk, book, score in _site_votes(ids.tolist())]:
        rating_ids, books, scores = np.array(rows).T
        # A reader who has just gone public may already be counted among the hidden.
        is_new = positions(build.arrays["counted_site_ratings"], rating_ids) < 0
        np.add.at(histogram, (positions(ids, books[is_new]), scores[is_new]), 1)
    return histogram


def _from_database(ids: Ints) -> Ints:
    """Until there is a build. The database counts, since a bestseller has thousands of votes."""
    histogram = np.zeros((len(ids), COLUMNS), np.int64)
    counts = _public_votes(ids.tolist()).values_list("book", "score").annotate(Count("id"))
    for book_id, score, count in counts:
        histogram[ids.searchsorted(book_id), score or 0] += count
    return histogram


def _public_votes(book_ids: list[int]) -> RatingQuerySet:
    votes = Rating.objects.reads().public().filter(book__in=book_ids)
    return votes.exclude(reader__standing=Standing.DISCOUNTED)


@prepared
def _site_votes(book_ids: list[int]) -> QuerySet[Rating, Any]:
    return _public_votes(book_ids).made_on_site().values_list("id", "book", "score")
