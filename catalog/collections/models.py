from collections.abc import Iterable
from typing import Any, Self

from django.db import models
from django.db.models import Avg, Count, Exists, F, OuterRef, Q, Window
from django.db.models.functions import RowNumber
from django.db.models.lookups import LessThanOrEqual
from django.urls import reverse
from django.utils import timezone

from catalog.books.models import Book, is_book_hidden
from catalog.ratings.models import MAX_SCORE, Rating
from catalog.readers.models import Reader, unshown
from catalog.readers.visibility import SharedQuerySet, Viewer, Visibility


def _is_shareable(path: str = "") -> Q:
    """Of the collection at the end of this path."""
    is_hidden = Q((f"{path}is_hidden", True))
    # Favourites are drawn from ratings, so they are no more visible than those.
    is_made_by_hand = Q((f"{path}is_favourites", False))
    has_public_owner = Q((f"{path}owner__visibility", Visibility.PUBLIC))
    return ~is_hidden & (is_made_by_hand | has_public_owner)


class CollectionQuerySet(SharedQuerySet["Collection"]):
    owner, level = "owner__", "visibility"
    shareable = _is_shareable()

    def for_lists(self) -> CollectionQuerySet:
        return self.select_related("owner__source").defer("words", *unshown("owner"))

    def includes(self, field: str) -> Exists:
        """Whether another table's row points into these. `IN` would first list them all."""
        return Exists(self.filter(id=OuterRef(field)))

    def with_books_for(self, viewer: Viewer | None) -> CollectionQuerySet:
        """Those that the viewer may see, and in which they may see a book."""
        return self.filter(
            Exists(Item.objects.visible_to(viewer).filter(collection=OuterRef("id")))
        )

    def latest_first(self) -> CollectionQuerySet:
        """With those that people made before those drawn from ratings."""
        return self.order_by("is_favourites", "-changed_at", "-id")


class Collection(models.Model):
    owner = models.ForeignKey(Reader, models.CASCADE, related_name="collections")
    title = models.CharField(max_length=120)
    description = models.TextField(max_length=2000, blank=True)
    visibility = models.CharField(max_length=9, choices=Visibility)
    # Made by an import, from a public reader's highest scores.
    is_favourites = models.BooleanField(default=False, editable=False)
    is_hidden = models.BooleanField("hidden by staff", default=False, db_default=False)
    # Title and description, folded for search.
    words = models.TextField(editable=False)
    changed_at = models.DateTimeField(default=timezone.now)

    objects = CollectionQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["is_favourites", "-changed_at", "-id"], name="latest_collections")
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(visibility__in=Visibility.values), name="known_audience"
            ),
            models.UniqueConstraint(
                fields=["owner"], condition=Q(is_favourites=True), name="one_favourites"
            ),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("collection", args=[self.pk])

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.description}".strip()


def has_private_rating() -> Exists:
    """Whether the owner of an item's collection has marked its book private."""
    ratings = Rating.objects.votes().filter(reader=OuterRef("collection__owner"))
    return Exists(ratings.filter(book=OuterRef("book"), is_private=True))


class ItemQuerySet(SharedQuerySet["Item"]):
    owner, level = "collection__owner__", "collection__visibility"
    shareable = _is_shareable("collection__") & ~is_book_hidden()

    def visible_to(self, viewer: Viewer | None) -> Self:
        """As visible as its collection, unless the owner's rating for the book is private."""
        # Favourites are imported readers', who keep no book private, and are most collections.
        is_shown = Q(collection__is_favourites=True) | ~Q(has_private_rating())
        if viewer is not None and viewer.is_authenticated:
            is_shown |= Q(collection__owner=viewer.pk)
        return super().visible_to(viewer).filter(is_shown)

    def in_order(self) -> ItemQuerySet:
        return self.order_by("position", "id")

    def first_of_each(self, count: int) -> ItemQuerySet:
        place = Window(RowNumber(), partition_by=F("collection"), order_by=["position", "id"])
        return self.filter(LessThanOrEqual(place, count)).in_order()


class Item(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="items", db_index=False)
    book = models.ForeignKey(Book, models.CASCADE, related_name="items")
    position = models.PositiveIntegerField()
    # Empty in Favourites, which nobody added to.
    added_at = models.DateTimeField(null=True)

    objects = ItemQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["collection", "position", "id", "book"], name="items_in_order"),
            models.Index(
                fields=["book", "added_at"],
                condition=Q(added_at__isnull=False),
                name="items_by_hand",
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["collection", "book"], name="collected_once")
        ]

    def __str__(self) -> str:
        return f"{self.book_id} in {self.collection_id}"


class CollectionRatingQuerySet(SharedQuerySet["CollectionRating"]):
    def totals(self, collection_ids: Iterable[int]) -> models.QuerySet[CollectionRating, Any]:
        """Each collection, with its count and mean."""
        rows = self.filter(collection__in=collection_ids).values_list("collection")
        return rows.annotate(Count("id"), Avg("score"))


class CollectionRating(models.Model):
    """A reader's score for a collection. It is as visible as their ratings of books."""

    reader = models.ForeignKey(
        Reader, models.CASCADE, related_name="collection_ratings", db_index=False
    )
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="ratings")
    score = models.PositiveSmallIntegerField()
    changed_at = models.DateTimeField(default=timezone.now)

    objects = CollectionRatingQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["reader", "collection"], name="one_verdict"),
            models.CheckConstraint(
                condition=Q(score__range=(1, MAX_SCORE)), name="verdict_1_to_10"
            ),
        ]

    def __str__(self) -> str:
        return f"Rating of collection {self.collection_id}"


class SavedCollection(models.Model):
    """A reader has saved a collection. Nobody else learns of it."""

    reader = models.ForeignKey(
        Reader, models.CASCADE, related_name="saved_collections", db_index=False
    )
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="saves")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reader", "collection"], name="saved_once")]

    def __str__(self) -> str:
        return f"Saved collection {self.collection_id}"
