"""What the people whom a reader follows have rated, reviewed and collected."""

from datetime import UTC, datetime
from typing import Literal, NamedTuple

from django.db.models import F

from catalog.books.models import Book
from catalog.collections.models import Collection, Item, Verdict
from catalog.ratings.models import Rating
from catalog.readers.models import Reader

LONGEST = 480
_UNDATED = datetime.min.replace(tzinfo=UTC)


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
    ratings = (
        Rating.objects.votes()
        .from_followed(reader)
        .select_related("reader__source", "book__author")
    )
    theirs = Collection.objects.from_followed(reader).filter(is_favourites=False)
    items = Item.objects.filter(collection__in=theirs, added_at__isnull=False)
    items = items.select_related("collection__owner__source", "book__author")
    verdicts = Verdict.objects.from_followed(reader).filter(
        Collection.objects.visible_to(reader).includes("collection")
    )
    verdicts = verdicts.select_related("reader__source", "collection__owner__source")
    events = [
        Event("rating", each.reader, each.changed_at, each.book, score=each.score, rating=each)
        for each in ratings.order_by(
            F("changed_at").desc(nulls_last=True), F("score").desc(nulls_last=True), "-id"
        )[:count]
    ]
    events += [
        Event("collected", each.collection.owner, each.added_at, each.book, each.collection)
        for each in items.order_by("-added_at", "-id")[:count]
    ]
    events += [
        Event("collection-rating", each.reader, each.changed_at, None, each.collection, each.score)
        for each in verdicts.order_by("-changed_at", "-id")[:count]
    ]
    return sorted(events, key=lambda event: event.at or _UNDATED, reverse=True)[:count]
