"""The reads of collections that requests make."""

from collections import defaultdict
from typing import Any

from django.db.models import Avg, Count, Exists, F, OuterRef, QuerySet

from catalog.books.models import Book
from catalog.collections.models import Collection, CollectionRating, Item, has_private_rating
from catalog.core.prepared import Span, prepared
from catalog.ratings.standing import allowance, standing_column
from catalog.readers.models import Reader, Standing
from catalog.readers.visibility import Viewer


@prepared
def first_items(viewer: Viewer, ids: set[int], count: int) -> QuerySet[Item, Any]:
    items = Item.objects.visible_to(viewer).filter(collection__in=ids)
    return items.first_of_each(count).values_list("collection", "book")


def score_totals(viewer: Viewer, ids: set[int], is_young: bool) -> dict[int, tuple[int, float]]:
    """By collection, the count and the mean. Scores without standing weigh as a few at most."""
    totals: dict[int, tuple[int, float]] = {}
    # Each collection's scores with standing come first.
    for pk, has_standing, count, mean in sorted(_score_totals(viewer, ids), reverse=True):
        others, their_mean = totals.get(pk, (0, 0))
        if not has_standing and count > allowance(others) and not is_young:
            count = allowance(others)
        totals[pk] = others + count, (others * their_mean + count * mean) / (others + count)
    return totals


@prepared
def _score_totals(viewer: Viewer, ids: set[int]) -> QuerySet[CollectionRating, Any]:
    scores = CollectionRating.objects.visible_to(viewer).filter(collection__in=ids)
    scores = scores.exclude(reader=F("collection__owner"))
    scores = scores.exclude(reader__standing=Standing.DISCOUNTED.value)
    groups = scores.values_list("collection", standing_column("reader__"))
    return groups.annotate(Count("id"), Avg("score"))


@prepared
def own_scores(reader: Reader, ids: set[int]) -> QuerySet[CollectionRating, Any]:
    return reader.collection_ratings.filter(collection__in=ids).values_list("collection", "score")


@prepared
def saved_ids(reader: Reader, ids: set[int]) -> QuerySet[Any, int]:
    return reader.saved_collections.filter(collection__in=ids).values_list("collection", flat=True)


@prepared
def ids_holding(owner_id: int, book: Book) -> QuerySet[Collection, int]:
    theirs = Collection.objects.filter(owner=owner_id).order_by("id")
    holds = Exists(Item.objects.filter(collection=OuterRef("id"), book=book))
    return theirs.filter(holds).values_list("id", flat=True)


@prepared
def _visible(viewer: Viewer, ids: list[int]) -> QuerySet[Collection]:
    return Collection.objects.visible_to(viewer).filter(id__in=ids).for_lists()


def visible_in_order(viewer: Viewer, ids: list[int]) -> list[Collection]:
    found = {each.id: each for each in _visible(viewer, ids)} if ids else {}
    return [found[each] for each in ids if each in found]


@prepared
def sizes_of(viewer: Viewer, ids: set[int]) -> QuerySet[Item, Any]:
    items = Item.objects.visible_to(viewer).filter(collection__in=ids)
    return items.values_list("collection").annotate(Count("book"))


@prepared
def book_ids_in(viewer: Viewer, collection: Collection) -> QuerySet[Item, int]:
    return collection.items.visible_to(viewer).in_order().values_list("book", flat=True)


def book_ids_by_collection(collections: QuerySet[Collection]) -> dict[int, list[int]]:
    """All of their books in order, the private ones too, and so only for their owner."""
    book_ids = defaultdict(list)
    items = Item.objects.filter(collection__in=collections).in_order()
    for collection_id, book_id in items.values_list("collection", "book"):
        book_ids[collection_id].append(book_id)
    return book_ids


@prepared
def _private_book_ids(collection: Collection) -> QuerySet[Item, int]:
    return collection.items.filter(has_private_rating()).values_list("book", flat=True)


def private_book_ids_in(viewer: Viewer, collection: Collection) -> set[int]:
    """The books that the viewer sees there only because the collection is their own."""
    return set(_private_book_ids(collection)) if collection.owner_id == viewer.pk else set()


@prepared
def latest_public_ids(viewer: Viewer, span: Span) -> QuerySet[Collection, int]:
    """Of those that people made, and that show a book."""
    public = Collection.objects.visible_to(None).visible_to(viewer).with_books_for(None)
    return public.filter(is_favourites=False).latest_first().values_list("id", flat=True)[span]
