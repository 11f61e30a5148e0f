"""My ratings, and all else that I keep about a book."""

from collections.abc import Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bookrec.api.books import books_json
from bookrec.api.core.base import (
    ApiView,
    PageQuery,
    ReaderRequest,
    Writer,
    lists,
    newest_page,
    no_content,
    ranked_page,
)
from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.shapes import BookShape
from bookrec.presenters import lookups
from catalog.ratings import writes
from catalog.ratings.models import MAX_SCORE, MAX_TEXT, ORDERS, Rating, Shelf
from catalog.ratings.queries import reads_of, shelf_in_order, shelf_of
from catalog.readers.models import Reader

TAG = "ratings"


class Score(Serializer):
    score = serializers.IntegerField(
        min_value=1, max_value=MAX_SCORE, allow_null=True, help_text="Null for read, not scored."
    )


class EntryFields(Score):
    shelf = serializers.ChoiceField(Shelf.choices)
    started_on = serializers.DateField(allow_null=True)
    finished_on = serializers.DateField(allow_null=True)
    review = serializers.CharField(allow_blank=True, max_length=MAX_TEXT)
    has_spoilers = serializers.BooleanField()
    note = serializers.CharField(allow_blank=True, max_length=MAX_TEXT, help_text="Only I see it.")
    is_private = serializers.BooleanField(help_text="Nobody else sees this entry.")


@extend_schema_serializer(component_name="Entry")
class EntryShape(EntryFields):
    changed_at = serializers.DateTimeField(allow_null=True)
    is_shelved = serializers.BooleanField(
        help_text="False if it holds only a note. Nobody else sees it, and `shelf` is `to-read`."
    )
    is_ignored = serializers.BooleanField(help_text="My recommendations do not draw on it.")
    is_review_hidden = serializers.BooleanField(help_text="By the staff, after a report.")


@extend_schema_serializer(component_name="Rating")
class RatingShape(EntryShape):
    book = BookShape()


class ShelfQuery(PageQuery):
    shelf = serializers.ChoiceField(Shelf.choices, required=False)
    order = serializers.ChoiceField(
        list(ORDERS), required=False, help_text="By default, the last added first."
    )


_OWN_FIELDS = [name for name in EntryShape().get_fields() if name != "is_shelved"]


def entry_json(rating: Rating) -> dict[str, Any]:
    fields = {name: getattr(rating, name) for name in _OWN_FIELDS}
    return fields | {"shelf": rating.shelf or Shelf.TO_READ, "is_shelved": bool(rating.shelf)}


def shelf_page(request: Request, to_json: Writer[Rating], owner: Reader) -> Response:
    query = parsed(ShelfQuery, request.query_params)
    whose = request.user, owner, query.get("shelf")
    if "order" not in query:
        return newest_page(request, to_json, shelf_of, *whose)
    return ranked_page(
        request, lambda span: shelf_in_order(*whose, (query["order"],), span), to_json
    )


def ratings_json(request: Request, ratings: Sequence[Rating]) -> list[dict[str, Any]]:
    books = books_json(request, [rating.book for rating in ratings if rating.book])
    return [
        {"book": book} | entry_json(rating) for rating, book in zip(ratings, books, strict=True)
    ]


class MyRatings(ApiView):
    @lists(RatingShape)
    def get(self, request: ReaderRequest) -> Response:
        """The books that I have read or scored, the last added first."""
        return newest_page(request, ratings_json, reads_of, request.user)


class MyRating(ApiView):
    @extend_schema(request=Score, responses=RatingShape)
    def put(self, request: ReaderRequest, book_id: int) -> Response:
        """Set my one vote for a book, which puts it on my read shelf."""
        book = lookups.book(request.user, book_id)
        rating = writes.rate(request.user, book, parsed(Score, request.data)["score"])
        return Response(ratings_json(request, [rating])[0])

    @no_content
    def delete(self, request: ReaderRequest, book_id: int) -> None:
        """Remove my vote, if I have one. A review, a note or dates stay, with no score.

        The book goes back to the shelf that it was on before the vote.
        """
        writes.unrate(request.user, lookups.book(request.user, book_id))


class MyBooks(ApiView):
    @lists(RatingShape, ShelfQuery)
    def get(self, request: ReaderRequest) -> Response:
        """The books on all of my shelves, or on one."""
        return shelf_page(request, ratings_json, request.user)


class MyBook(ApiView):
    @extend_schema(responses=RatingShape)
    def get(self, request: ReaderRequest, book_id: int) -> Response:
        """All that I keep about a book."""
        rating = get_object_or_404(
            Rating.objects.of(request.user), book=lookups.book(request.user, book_id)
        )
        return Response(ratings_json(request, [rating])[0])

    @extend_schema(request=EntryFields, responses=RatingShape)
    def patch(self, request: ReaderRequest, book_id: int) -> Response:
        """Shelve, date or review a book. What is not sent stays.

        Until a shelf is sent, a score, a review or a finish means read, and a start means reading.
        """
        changes = parsed(EntryFields, request.data, partial=True)
        rating = writes.update_rating(request.user, lookups.book(request.user, book_id), **changes)
        return Response(ratings_json(request, [rating])[0])

    @no_content
    def delete(self, request: ReaderRequest, book_id: int) -> None:
        """Remove the whole entry."""
        writes.delete_rating(request.user, lookups.book(request.user, book_id))
