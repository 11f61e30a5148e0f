"""What the people whom a reader follows have rated, reviewed and collected."""

from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from django.db.models import Q, QuerySet

from catalog.books.models import Book
from catalog.collections.models import Collection, CollectionRating, Item
from catalog.core.prepared import Span, prepared
from catalog.ratings.models import Rating
from catalog.readers.models import Reader

LONGEST = 480
_UNDATED = datetime.min.replace(tzinfo=UTC)


# Dated ratings, and then imported ones, the best first. The first two parts have an index.
_TIERS = [
    (Q(changed_at__isnull=False), "-changed_at"),
    (Q(changed_at=None, score__isnull=False), "-score"),
    (Q(changed_at=None, score=None), "-id"),
]


class Event(NamedTuple):
    kind: Literal["rating", "collected", "collection-rating"]
    reader: Reader
    # Empty for an imported rating. Those come last.
    at: datetime | None
    book: Book | None = None
    collection: Collection | None = None
    score: int | None = None
    rating: Rating | None = None


def feed_of(reader: Reader, span: slice) -> list[Event]:
    """The latest first."""
    # Times and ids first: it is whole rows that take time, and most are not shown.
    first = slice(min(span.stop, LONGEST))
    keys: list[tuple[Any, ...]] = []
    for tier in _TIERS:
        if len(keys) < first.stop:
            keys += [(*row, _rated) for row in _first_ratings(reader, tier, first)]
    keys += [(*row, _collected) for row in _first_items(reader, first)]
    keys += [(*row, _collection_rated) for row in _first_collection_ratings(reader, first)]
    shown = sorted(keys, key=lambda key: key[0] or _UNDATED, reverse=True)[first][span]
    found = {
        load: load(ids)
        for load in (_rated, _collected, _collection_rated)
        if (ids := [pk for _, pk, its in shown if its is load])
    }
    return [found[load][pk] for _, pk, load in shown if pk in found[load]]


def _rated(ids: list[int]) -> dict[int, Event]:
    return {
        each.id: Event("rating", each.reader, each.changed_at, each.book, None, each.score, each)
        for each in _ratings(ids)
    }


def _collected(ids: list[int]) -> dict[int, Event]:
    return {
        each.id: Event(
            "collected", each.collection.owner, each.added_at, each.book, each.collection
        )
        for each in _items(ids)
    }


def _collection_rated(ids: list[int]) -> dict[int, Event]:
    return {
        each.id: Event(
            "collection-rating", each.reader, each.changed_at, None, each.collection, each.score
        )
        for each in _collection_ratings(ids)
    }


@prepared
def _first_ratings(reader: Reader, tier: tuple[Q, str], span: Span) -> QuerySet[Rating, Any]:
    theirs = Rating.objects.votes().from_followed(reader).filter(tier[0])
    return theirs.order_by(tier[1], "-id").values_list("changed_at", "id")[span]


@prepared
def _first_items(reader: Reader, span: Span) -> QuerySet[Item, Any]:
    theirs = Collection.objects.from_followed(reader).filter(is_favourites=False)
    items = Item.objects.visible_to(reader).filter(collection__in=theirs, added_at__isnull=False)
    return items.order_by("-added_at", "-id").values_list("added_at", "id")[span]


@prepared
def _first_collection_ratings(reader: Reader, span: Span) -> QuerySet[CollectionRating, Any]:
    is_seen = Collection.objects.visible_to(reader).includes("collection")
    collection_ratings = CollectionRating.objects.from_followed(reader).filter(is_seen)
    return collection_ratings.order_by("-changed_at", "-id").values_list("changed_at", "id")[span]


@prepared
def _ratings(ids: list[int]) -> QuerySet[Rating]:
    return Rating.objects.filter(id__in=ids).for_lists()


@prepared
def _items(ids: list[int]) -> QuerySet[Item]:
    return Item.objects.filter(id__in=ids).select_related(
        "collection__owner__source", "book__author"
    )


@prepared
def _collection_ratings(ids: list[int]) -> QuerySet[CollectionRating]:
    collection_ratings = CollectionRating.objects.filter(id__in=ids)
    return collection_ratings.select_related("reader__source", "collection__owner__source")
