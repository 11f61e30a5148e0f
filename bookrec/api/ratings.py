"""My ratings, and all else that I keep about a book."""

from collections.abc import Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from bookrec.api.base import (
    PageQuery,
    ReaderRequest,
    Serializer,
    lists,
    newest_page,
    no_content,
    parsed,
)
from bookrec.api.books import books_json
from bookrec.api.shapes import BookShape
from catalog.books.models import Book
from catalog.ratings import writes
from catalog.ratings.models import MAX_SCORE, Rating, Shelf


class Score(Serializer):
    score = serializers.IntegerField(
        min_value=1, max_value=MAX_SCORE, allow_null=True, help_text="Null for read, not scored."
    )


class EntryFields(Score):
    shelf = serializers.ChoiceField(Shelf.choices)
    started_on = serializers.DateField(allow_null=True)
    finished_on = serializers.DateField(allow_null=True)
    review = serializers.CharField(allow_blank=True, max_length=20_000)
    has_spoilers = serializers.BooleanField()
    note = serializers.CharField(allow_blank=True, max_length=20_000, help_text="Only I see it.")
    is_private = serializers.BooleanField(help_text="Nobody else sees this entry.")


@extend_schema_serializer(component_name="Rating")
class RatingShape(EntryFields):
    book = BookShape()
    changed_at = serializers.DateTimeField(allow_null=True)
    is_ignored = serializers.BooleanField(help_text="My recommendations do not draw on it.")
    is_review_hidden = serializers.BooleanField(help_text="By the staff, after a report.")


class ShelfQuery(PageQuery):
    shelf = serializers.ChoiceField(Shelf.choices, required=False)


_OWN_FIELDS = [name for name in RatingShape().get_fields() if name != "book"]


def ratings_json(request: Request, ratings: Sequence[Rating]) -> list[dict[str, Any]]:
    books = books_json(request, [rating.book for rating in ratings if rating.book])
    return [
        {"book": book} | {name: getattr(rating, name) for name in _OWN_FIELDS}
        for rating, book in zip(ratings, books, strict=True)
    ]


class MyRatings(APIView):
    @lists(RatingShape)
    def get(self, request: ReaderRequest) -> Response:
        """The books that I have read or scored, the last added first."""
        mine = Rating.objects.of(request.user).reads()
        return newest_page(request, mine.select_related("book__author"), ratings_json)


class MyRating(APIView):
    @extend_schema(request=Score, responses=RatingShape)
    def put(self, request: ReaderRequest, book_id: int) -> Response:
        """Set my one vote for a book, which puts it on my read shelf."""
        book = get_object_or_404(Book, id=book_id)
        rating = writes.rate(request.user, book, parsed(Score, request.data)["score"])
        return Response(ratings_json(request, [rating])[0])

    @no_content
    def delete(self, request: ReaderRequest, book_id: int) -> None:
        """Remove my vote, if I have one. A review, a note or dates stay, with no score."""
        writes.unrate(request.user, get_object_or_404(Book, id=book_id))


class MyBooks(APIView):
    @lists(RatingShape, ShelfQuery)
    def get(self, request: ReaderRequest) -> Response:
        """The books on all of my shelves, or on one."""
        mine = Rating.objects.of(request.user).select_related("book__author")
        shelf = parsed(ShelfQuery, request.query_params).get("shelf")
        return newest_page(request, mine.filter(shelf=shelf) if shelf else mine, ratings_json)


class MyBook(APIView):
    @extend_schema(responses=RatingShape)
    def get(self, request: ReaderRequest, book_id: int) -> Response:
        """All that I keep about a book."""
        rating = get_object_or_404(Rating.objects.of(request.user), book__id=book_id)
        return Response(ratings_json(request, [rating])[0])

    @extend_schema(request=EntryFields, responses=RatingShape)
    def patch(self, request: ReaderRequest, book_id: int) -> Response:
        """Shelve, date or review a book. What is not sent stays. The shelf starts as read."""
        changes = parsed(EntryFields, request.data, partial=True)
        rating = writes.update_entry(request.user, get_object_or_404(Book, id=book_id), **changes)
        return Response(ratings_json(request, [rating])[0])

    @no_content
    def delete(self, request: ReaderRequest, book_id: int) -> None:
        """Remove the whole entry."""
        writes.remove_entry(request.user, get_object_or_404(Book, id=book_id))
