"""The reads of ratings that requests make."""

from collections.abc import Collection
from typing import Any

from django.db.models import Count, F, QuerySet

from catalog.books.models import Book
from catalog.core.prepared import Span, prepared
from catalog.ratings.models import Dismissal, Rating, RatingQuerySet, RatingSummary
from catalog.readers.models import Reader
from catalog.readers.visibility import Viewer


@prepared
def _summaries(reader: Reader, book_ids: list[int]) -> QuerySet[Rating, Any]:
    return (
        Rating.objects.of(reader)
        .filter(book__in=book_ids)
        .values_list("book", *RatingSummary._fields)
    )


def summaries_of(reader: Reader, book_ids: Collection[int]) -> dict[int, RatingSummary]:
    return {
        book_id: RatingSummary(*fields) for book_id, *fields in _summaries(reader, list(book_ids))
    }


@prepared
def hidden_reviews_of(reader: Reader) -> QuerySet[Rating]:
    return Rating.objects.filter(reader=reader, is_review_hidden=True).select_related("book")


# These name their rows in a subquery, or SQLite would read all of a bestseller's ratings.
def ratings_of_followed(reader: Reader, book: Book) -> QuerySet[Rating]:
    theirs = Rating.objects.votes().filter(book=book, reader__in=reader.followed_ids())
    return Rating.objects.visible_to(reader).filter(id__in=theirs.values("id")).for_lists()


def reviews_of(viewer: Viewer, book: Book) -> QuerySet[Rating]:
    reviews = Rating.objects.reviews().filter(book=book)
    return Rating.objects.visible_to(viewer).filter(id__in=reviews.values("id")).for_lists()


def shelf_of(viewer: Viewer, owner: Reader, shelf: str | None) -> RatingQuerySet:
    ratings = Rating.objects.of(owner).visible_to(viewer).for_lists()
    return ratings if shelf is None else ratings.filter(shelf=shelf)


@prepared
def shelf_in_order(
    viewer: Viewer, owner: Reader, shelf: str | None, order: tuple[str], span: Span
) -> RatingQuerySet:
    return shelf_of(viewer, owner, shelf).in_order(*order)[span]


def reads_of(reader: Reader) -> RatingQuerySet:
    return Rating.objects.of(reader).reads().select_related("book__author")


def dismissals_of(reader: Reader) -> QuerySet[Dismissal]:
    return reader.dismissals.select_related("book__author")


@prepared
def own_ratings(reader: Reader, book_ids: list[int]) -> QuerySet[Rating]:
    return Rating.objects.of(reader).filter(book__in=book_ids).select_related("book__author")


@prepared
def latest_reviews_of(viewer: Viewer, book: Book, span: Span) -> QuerySet[Rating]:
    return reviews_of(viewer, book).order_by("-reviewed_at", "-id")[span]


@prepared
def best_ratings_of_followed(reader: Reader, book: Book, span: Span) -> QuerySet[Rating]:
    theirs = ratings_of_followed(reader, book)
    return theirs.order_by(F("score").desc(nulls_last=True), "id")[span]


@prepared
def best_scored_ids(
    viewer: Viewer, reader: Reader, lowest: int, span: Span
) -> QuerySet[Rating, Any]:
    liked = Rating.objects.of(reader).visible_to(viewer).filter(score__gte=lowest)
    return liked.order_by("-score", "-id").values_list("book", flat=True)[span]


@prepared
def shelf_counts(viewer: Viewer, reader: Reader) -> QuerySet[Rating, Any]:
    theirs = Rating.objects.of(reader).visible_to(viewer).values_list("reader")
    return theirs.annotate(Count("id"), Count("reviewed_at"))


@prepared
def latest_reviews_by(viewer: Viewer, reader: Reader, span: Span) -> QuerySet[Rating]:
    reviews = Rating.objects.of(reader).visible_to(viewer).reviews()
    return reviews.for_lists().order_by("-reviewed_at", "-id")[span]


@prepared
def own_rating(reader: Reader, book: Book) -> QuerySet[Rating]:
    return Rating.objects.of(reader).filter(book=book)
