"""A book's readers and scores: the build's counts, plus the public votes made on the site."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from catalog.core.prepared import prepared
from catalog.ratings.models import Rating
from catalog.readers.models import Standing
from recommender.engine.arrays import positions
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


def tallies_of(serving: CurrentBuild, book_ids: Iterable[int]) -> dict[int, Tally]:
    ids = np.array(sorted(set(book_ids)), np.int64)
    histogram = np.zeros((len(ids), COLUMNS), np.int64)
    if serving.arrays:
        numbers = serving.numbers(ids)
        histogram[numbers >= 0] = serving.arrays["settled"][numbers[numbers >= 0]]
    if rows := [
        (at, book, score or 0) for at, book, score in _live(ids.tolist(), bool(serving.arrays))
    ]:
        votes = np.array(rows)
        if serving.arrays:
            # A reader who has just gone public may already be counted among the hidden.
            votes = votes[positions(serving.arrays["settled_site_ratings"], votes[:, 0]) < 0]
        np.add.at(histogram, (positions(ids, votes[:, 1]), votes[:, 2]), 1)
    counts, sums = counts_and_sums(histogram)
    return {
        book_id: Tally(row, sum(row), count, total / count if count else None)
        for book_id, row, count, total in zip(
            ids.tolist(), histogram.tolist(), counts.tolist(), sums.tolist(), strict=True
        )
    }


@prepared
def _live(book_ids: list[int], has_build: bool) -> QuerySet[Rating, Any]:
    live = Rating.objects.reads().public().filter(book__in=book_ids)
    live = live.exclude(reader__standing=Standing.DISCOUNTED)
    return (live.made_on_site() if has_build else live).values_list("id", "book", "score")
