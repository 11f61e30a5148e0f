"""A reader's own ratings as arrays, read again only when they have changed."""

from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from django.db.models import F, QuerySet, Subquery

from catalog.core.prepared import prepared
from catalog.ratings.models import Dismissal, Rating, Shelf
from catalog.readers.models import Reader
from catalog.site.models import Revision
from recommender.engine.arrays import Bools, Ints


class Shelves(NamedTuple):
    """By rating, the latest first."""

    books: Ints
    # 0 for none.
    scores: Ints
    is_begun: Bools
    # Read or scored, and not left out of their recommendations.
    is_used: Bools
    dismissed: Ints
    # When it was begun, or else finished, or else last changed, as an ordinal; or 0.
    days: Ints


def shelves_of(reader: Reader) -> Shelves:
    return _read(reader.id, *_version(reader))


@prepared
def _version(reader: Reader) -> QuerySet[Revision, Any]:
    """Only imports and merges change a reader's ratings without a line in their journal."""
    latest = reader.changes.order_by("-number").values("number")[:1]
    return Revision.objects.values_list("era", "last_bulk_change", Subquery(latest))


@lru_cache(maxsize=256)
def _read(reader_id: int, *version: object) -> Shelves:
    """`version` is only part of the cache's key."""
    rows = [
        (*row, day.toordinal() if (day := started or finished or changed) else 0)
        for *row, started, finished, changed in _ratings(Reader(id=reader_id))
    ]
    rows.sort(key=itemgetter(-1), reverse=True)
    books, scores, shelves, ignored, days = zip(*rows, strict=True) if rows else [()] * 5
    given, shelf = np.array([score or 0 for score in scores], np.int64), np.array(shelves, str)
    is_read = (given > 0) | (shelf == Shelf.READ)
    return Shelves(
        np.array(books, np.int64),
        given,
        is_read | (shelf == Shelf.READING),
        is_read & ~np.array(ignored, bool),
        np.array(dismissed_ids(reader_id), np.int64),
        np.array(days, np.int32),
    )


@prepared
def _ratings(reader: Reader) -> QuerySet[Rating, Any]:
    ratings = Rating.objects.of(reader).order_by(F("changed_at").desc(nulls_last=True), "book")
    return ratings.values_list(
        "book", "score", "shelf", "is_ignored", "started_on", "finished_on", "changed_at"
    )


@prepared
def dismissed_ids(reader_id: int) -> QuerySet[Dismissal, int]:
    return Dismissal.objects.filter(reader=reader_id).values_list("book", flat=True)
