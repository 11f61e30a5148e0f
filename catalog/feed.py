"""What the people whom a reader follows have rated, reviewed and collected."""

from datetime import UTC, datetime
from typing import Literal, NamedTuple

from django.db.models import Q, QuerySet

from catalog.books.models import Book
from catalog.collections.models import Collection, Item, Verdict
from catalog.prepared import Span, prepared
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


def feed_of(reader: Reader, count: int) -> list[Event]:
    """The latest first."""
    count = min(count, LONGEST)
    # Ids first: it is the sorting of whole rows that takes time, and most are not shown.
    ids: list[int] = []
    for tier in _TIERS:
        ids += _first_ratings(reader, tier, slice(count)) if len(ids) < count else []
    ratings = sorted(_ratings(ids[:count]), key=lambda each: ids.index(each.id))
    events = [
        Event("rating", each.reader, each.changed_at, each.book, score=each.score, rating=each)
        for each in ratings
    ]
    events += [
        Event("collected", each.collection.owner, each.added_at, each.book, each.collection)
        for each in _items(reader, slice(count))
    ]
    events += [
        Event("collection-rating", each.reader, each.changed_at, None, each.collection, each.score)
        for each in _verdicts(reader, slice(count))
    ]
    return sorted(events, key=lambda event: event.at or _UNDATED, reverse=True)[:count]


@prepared
def _first_ratings(reader: Reader, tier: tuple[Q, str], span: Span) -> QuerySet[Rating, int]:
    theirs = Rating.objects.votes().from_followed(reader).filter(tier[0])
    return theirs.order_by(tier[1], "-id").values_list("id", flat=True)[span]


@prepared
def _ratings(ids: list[int]) -> QuerySet[Rating]:
    return Rating.objects.filter(id__in=ids).for_lists()


@prepared
def _items(reader: Reader, span: Span) -> QuerySet[Item]:
    theirs = Collection.objects.from_followed(reader).filter(is_favourites=False)
    items = Item.objects.filter(collection__in=theirs, added_at__isnull=False)
    items = items.select_related("collection__owner__source", "book__author")
    return items.order_by("-added_at", "-id")[span]


@prepared
def _verdicts(reader: Reader, span: Span) -> QuerySet[Verdict]:
    is_seen = Collection.objects.visible_to(reader).includes("collection")
    verdicts = Verdict.objects.from_followed(reader).filter(is_seen).order_by("-changed_at", "-id")
    return verdicts.select_related("reader__source", "collection__owner__source")[span]
