"""My ratings, and all else that I keep about a book."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import partial
from typing import Annotated, Self

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from msgspec.structs import asdict
from rest_framework import serializers
from rest_framework.request import Request

from bookrec.api.core.base import ApiView, TokenRequest
from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.core.paging import Page, PageQuery, newest_page, paged, ranked_page
from bookrec.api.core.structs import doc
from bookrec.api.responses import BookResponse, Review, ShelfName
from bookrec.presenters import lookups
from catalog.ratings import writes
from catalog.ratings.models import MAX_SCORE, MAX_TEXT, ORDERS, Rating, Shelf
from catalog.ratings.queries import reads_of, shelf_in_order, shelf_of
from catalog.readers.models import Reader

TAG = "ratings"


class ScoreSerializer(Serializer):
    score = serializers.IntegerField(
        min_value=1,
        max_value=MAX_SCORE,
        allow_null=True,
        help_text="Null for read, not scored.",
        initial=9,
    )


class EntryFieldsSerializer(ScoreSerializer):
    shelf = serializers.ChoiceField(Shelf.choices, initial=Shelf.READ.value)
    started_on = serializers.DateField(allow_null=True)
    finished_on = serializers.DateField(allow_null=True)
    review = serializers.CharField(allow_blank=True, max_length=MAX_TEXT)
    has_spoilers = serializers.BooleanField()
    note = serializers.CharField(allow_blank=True, max_length=MAX_TEXT, help_text="Only I see it.")
    is_private = serializers.BooleanField(help_text="Nobody else sees this entry.")


# A rating without its book, for a screen that has the book already.
class EntryResponse(Struct):
    score: Annotated[
        int | None, doc("Null for read, not scored.", minimum=1, maximum=MAX_SCORE, example=9)
    ]
    shelf: ShelfName
    started_on: date | None
    finished_on: date | None
    review: Annotated[Review, doc(maxLength=MAX_TEXT)]
    has_spoilers: bool
    note: Annotated[str, doc("Only I see it.", maxLength=MAX_TEXT, example="Lent to my sister.")]
    is_private: Annotated[bool, doc("Nobody else sees this entry.")]
    changed_at: datetime | None
    is_shelved: Annotated[
        bool, doc("False if it holds only a note. Nobody else sees it, and `shelf` is `to-read`.")
    ]
    is_ignored: Annotated[bool, doc("My recommendations do not draw on it.")]
    is_review_hidden: Annotated[bool, doc("By the staff, after a report.")]

    @classmethod
    def of(cls, rating: Rating) -> Self:
        return cls(
            score=rating.score,
            shelf=rating.shelf or Shelf.TO_READ,
            started_on=rating.started_on,
            finished_on=rating.finished_on,
            review=rating.review,
            has_spoilers=rating.has_spoilers,
            note=rating.note,
            is_private=rating.is_private,
            changed_at=rating.changed_at,
            is_shelved=bool(rating.shelf),
            is_ignored=rating.is_ignored,
            is_review_hidden=rating.is_review_hidden,
        )


class RatingResponse(EntryResponse):
    book: BookResponse

    @classmethod
    def many(cls, request: Request, ratings: Sequence[Rating]) -> list[Self]:
        books = BookResponse.many(request, [rating.book for rating in ratings if rating.book])
        return [
            cls(**asdict(EntryResponse.of(rating)), book=book)
            for rating, book in zip(ratings, books, strict=True)
        ]


class ShelfQuery(PageQuery):
    shelf = serializers.ChoiceField(Shelf.choices, required=False)
    order = serializers.ChoiceField(
        list(ORDERS), required=False, help_text="By default, the last added first."
    )


def shelf_page(request: Request, owner: Reader) -> Page[Rating]:
    query = parsed(ShelfQuery, request.query_params)
    shelf = query.get("shelf")
    if "order" not in query:
        return newest_page(request, shelf_of, request.user, owner, shelf)
    order = (query["order"],)
    return ranked_page(request, partial(shelf_in_order, request.user, owner, shelf, order))


class MyRatings(ApiView):
    @paged
    def get(self, request: TokenRequest) -> Page[RatingResponse]:
        """The books that I have read or scored, the last added first."""
        page = newest_page(request, reads_of, request.user)
        return Page(RatingResponse.many(request, page.results), page.next)


class MyRating(ApiView):
    @extend_schema(request=ScoreSerializer)
    def put(self, request: TokenRequest, book_id: int) -> RatingResponse:
        """Set my one vote for a book, which puts it on my read shelf."""
        book = lookups.book(request.user, book_id)
        rating = writes.rate(request.user, book, parsed(ScoreSerializer, request.data)["score"])
        return RatingResponse.many(request, [rating])[0]

    def delete(self, request: TokenRequest, book_id: int) -> None:
        """Remove my vote, if I have one. A review, a note or dates stay, with no score.

        The book goes back to the shelf that it was on before the vote.
        """
        writes.unrate(request.user, lookups.book(request.user, book_id))


class MyBooks(ApiView):
    @extend_schema(parameters=[ShelfQuery])
    def get(self, request: TokenRequest) -> Page[RatingResponse]:
        """The books on all of my shelves, or on one."""
        page = shelf_page(request, request.user)
        return Page(RatingResponse.many(request, page.results), page.next)


class MyBook(ApiView):
    def get(self, request: TokenRequest, book_id: int) -> RatingResponse:
        """All that I keep about a book."""
        book = lookups.book(request.user, book_id)
        rating = get_object_or_404(Rating.objects.of(request.user), book=book)
        return RatingResponse.many(request, [rating])[0]

    @extend_schema(request=EntryFieldsSerializer)
    def patch(self, request: TokenRequest, book_id: int) -> RatingResponse:
        """Shelve, date or review a book. What is not sent stays.

        Until a shelf is sent, a score, a review or a finish means read, and a start means reading.
        """
        changes = parsed(EntryFieldsSerializer, request.data, partial=True)
        rating = writes.update_rating(request.user, lookups.book(request.user, book_id), **changes)
        return RatingResponse.many(request, [rating])[0]

    def delete(self, request: TokenRequest, book_id: int) -> None:
        """Remove the whole entry."""
        writes.delete_rating(request.user, lookups.book(request.user, book_id))
