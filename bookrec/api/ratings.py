from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from bookrec.api.base import (
    PageQuery,
    ReaderRequest,
    Serializer,
    newest_first,
    page,
    page_shape,
    parsed,
)
from bookrec.api.books import books_json
from bookrec.api.shapes import BookShape
from catalog.books.models import Book
from catalog.ratings import writes
from catalog.ratings.models import MAX_SCORE, Rating


class Score(Serializer):
    score = serializers.IntegerField(
        min_value=1, max_value=MAX_SCORE, allow_null=True, help_text="Null for read, not scored."
    )


@extend_schema_serializer(component_name="Rating")
class RatingShape(Score):
    book = BookShape()
    changed_at = serializers.DateTimeField(allow_null=True)
    is_ignored = serializers.BooleanField(help_text="My recommendations do not draw on it.")


def ratings_json(request: ReaderRequest, ratings: list[Rating]) -> list[dict[str, Any]]:
    books = books_json(request, [rating.book for rating in ratings if rating.book])
    return [
        {
            "book": book,
            "score": rating.score,
            "changed_at": rating.changed_at,
            "is_ignored": rating.is_ignored,
        }
        for rating, book in zip(ratings, books, strict=True)
    ]


class MyRatings(APIView):
    @extend_schema(
        operation_id="me_ratings_list", parameters=[PageQuery], responses=page_shape(RatingShape)
    )
    def get(self, request: ReaderRequest) -> Response:
        """My ratings, the last added first."""
        mine = Rating.objects.of(request.user).select_related("book__author")
        ratings, cursor = newest_first(mine, parsed(PageQuery, request.query_params))
        return page(request, ratings_json(request, ratings), cursor)


class MyRating(APIView):
    @extend_schema(request=Score, responses=RatingShape)
    def put(self, request: ReaderRequest, book_id: int) -> Response:
        """Set my one vote for a book."""
        book = get_object_or_404(Book.objects.for_lists(), id=book_id)
        rating = writes.rate(request.user, book, parsed(Score, request.data)["score"])
        rating.book = book
        return Response(ratings_json(request, [rating])[0])

    @extend_schema(responses={204: None})
    def delete(self, request: ReaderRequest, book_id: int) -> Response:
        """Remove my vote, if I have one."""
        writes.unrate(request.user, get_object_or_404(Book, id=book_id))
        return Response(status=204)
