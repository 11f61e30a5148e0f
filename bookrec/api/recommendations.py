from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from bookrec.api.base import (
    CURSOR_HELP,
    LimitQuery,
    OpenView,
    PageQuery,
    ReaderRequest,
    newest_first,
    page,
    page_shape,
    parsed,
)
from bookrec.api.books import books_json, entries_json
from bookrec.api.shapes import BookShape, RankedBookShape
from catalog.books.models import Book
from catalog.ratings import writes
from recommender.serving import personal
from recommender.serving.current import Serving
from recommender.serving.popular import starter_books

no_content = extend_schema(request=None, responses={204: None})


class ListQuery(LimitQuery):
    cursor = serializers.CharField(default="", max_length=50, help_text=CURSOR_HELP)


class VisitQuery(LimitQuery):
    books = serializers.RegexField(
        rf"^[0-9]{{1,18}}(,[0-9]{{1,18}}){{0,{personal.MOST_SEEN - 1}}}$",
        help_text=f"Up to {personal.MOST_SEEN} ids, the latest first, separated by commas.",
    )


class ForMe(APIView):
    @extend_schema(parameters=[ListQuery], responses=page_shape(RankedBookShape))
    def get(self, request: ReaderRequest) -> Response:
        """My recommendations. Later pages keep the order that the first page had, for a day."""
        query = parsed(ListQuery, request.query_params)
        try:
            entries, cursor = personal.page_for_reader(
                request.user, query["limit"], query["cursor"]
            )
        except personal.StaleCursor:
            raise exceptions.NotFound("That list has expired. Start from the first page.") from None
        return page(request, entries_json(request, Serving.now(), entries), cursor)


class Suggestions(OpenView):
    @extend_schema(parameters=[VisitQuery], responses=page_shape(RankedBookShape))
    def get(self, request: Request) -> Response:
        """Suggestions for a visitor, from the books that they have looked at."""
        query = parsed(VisitQuery, request.query_params)
        entries = personal.for_visit(
            [int(each) for each in query["books"].split(",")], query["limit"]
        )
        return page(request, entries_json(request, Serving.now(), entries), None)


class StarterBooks(OpenView):
    @extend_schema(responses=page_shape(BookShape))
    def get(self, request: Request) -> Response:
        """A varied wall of books for a new reader to rate."""
        books = Book.objects.in_order(starter_books(Serving.now()))
        return page(request, books_json(request, books), None)


class MyDismissals(APIView):
    @extend_schema(parameters=[PageQuery], responses=page_shape(BookShape))
    def get(self, request: ReaderRequest) -> Response:
        """The books that I am not interested in, the latest first."""
        mine = request.user.dismissals.select_related("book__author")
        dismissals, cursor = newest_first(mine, parsed(PageQuery, request.query_params))
        return page(request, books_json(request, [each.book for each in dismissals]), cursor)


class MyDismissal(APIView):
    @no_content
    def put(self, request: ReaderRequest, book_id: int) -> Response:
        """Not interested: never recommend this book to me."""
        writes.set_dismissed(request.user, get_object_or_404(Book, id=book_id), True)
        return Response(status=204)

    @no_content
    def delete(self, request: ReaderRequest, book_id: int) -> Response:
        """Undo "not interested"."""
        writes.set_dismissed(request.user, get_object_or_404(Book, id=book_id), False)
        return Response(status=204)


class MyIgnored(APIView):
    @no_content
    def put(self, request: ReaderRequest, book_id: int) -> Response:
        """Do not use this book, which I have read, for my recommendations."""
        if not writes.set_ignored(request.user, get_object_or_404(Book, id=book_id), True):
            raise exceptions.NotFound("That book is not among your ratings.")
        return Response(status=204)

    @no_content
    def delete(self, request: ReaderRequest, book_id: int) -> Response:
        """Use it again."""
        writes.set_ignored(request.user, get_object_or_404(Book, id=book_id), False)
        return Response(status=204)
