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
    keys: list[tuple[datetime | None, int, Any]] = []
    for tier in _TIERS:
        if len(keys) < first.stop:
            keys += [(at, pk, _ratings) for at, pk in _first_ratings(reader, tier, first)]
    keys += [(at, pk, _items) for at, pk in _first_items(reader, first)]
    keys += [(at, pk, _collection_ratings) for at, pk in _first_collection_ratings(reader, first)]
    shown = sorted(keys, key=lambda key: key[0] or _UNDATED, reverse=True)[first][span]
    events = {}
    for load in {load for _, _, load in shown}:
        for row in load([pk for _, pk, its_load in shown if its_load is load]):
            events[load, row.pk] = _event(row)
    return [events[load, pk] for _, pk, load in shown if (load, pk) in events]


def _event(row: Rating | Item | CollectionRating) -> Event:
    if isinstance(row, Rating):
        return Event("rating", row.reader, row.changed_at, row.book, score=row.score, rating=row)
    if isinstance(row, Item):
        return Event("collected", row.collection.owner, row.added_at, row.book, row.collection)
    return Event("collection-rating", row.reader, row.changed_at, None, row.collection, row.score)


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
    items = Item.objects.filter(id__in=ids)
    return items.select_related("collection__owner__source", "book__author")


@prepared
def _collection_ratings(ids: list[int]) -> QuerySet[CollectionRating]:
    collection_ratings = CollectionRating.objects.filter(id__in=ids)
    return collection_ratings.select_related("reader__source", "collection__owner__source")
