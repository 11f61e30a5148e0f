from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bookrec.api.books import books_json, entries_json
from bookrec.api.core.base import (
    CURSOR_HELP,
    ApiView,
    IdList,
    LimitQuery,
    OpenApiView,
    ReaderRequest,
    lists,
    newest_page,
    no_content,
    page,
    page_shape,
)
from bookrec.api.core.fields import parsed
from bookrec.api.shapes import BookShape, RankedBookShape
from bookrec.presenters import lookups
from catalog.books.models import Book
from catalog.ratings import writes
from catalog.ratings.models import Dismissal
from catalog.readers.models import Reader
from recommender.serving import personal
from recommender.serving.current import CurrentBuild
from recommender.serving.offers import Offers
from recommender.serving.wall import wall_for

TAG = "recommendations"


class ListQuery(LimitQuery):
    cursor = serializers.CharField(
        default="", allow_blank=True, max_length=50, help_text=CURSOR_HELP
    )


class VisitQuery(LimitQuery):
    books = IdList("The books looked at, the latest first")


class ForMe(ApiView):
    @lists(RankedBookShape, ListQuery)
    def get(self, request: ReaderRequest) -> Response:
        """My recommendations. Later pages keep the order that the first page had, for a day."""
        query = parsed(ListQuery, request.query_params)
        try:
            entries, cursor = personal.page_for_reader(
                request.user, query["limit"], query["cursor"]
            )
        except personal.StaleCursor:
            raise exceptions.NotFound("That list has expired. Start from the first page.") from None
        return page(request, entries_json(request, entries), cursor)


class Suggestions(OpenApiView):
    @lists(RankedBookShape, VisitQuery)
    def get(self, request: Request) -> Response:
        """Suggestions for a visitor, from the books that they have looked at."""
        query = parsed(VisitQuery, request.query_params)
        entries = personal.for_visit(Offers(request.user), query["books"], query["limit"])
        return page(request, entries_json(request, entries), None)


class StarterBooks(OpenApiView):
    @extend_schema(responses=page_shape(BookShape))
    def get(self, request: Request) -> Response:
        """A varied wall of books for a new reader to rate."""
        books = Book.objects.in_order(wall_for(CurrentBuild.now(), Offers(request.user)))
        return page(request, books_json(request, books), None)


class MyDismissals(ApiView):
    @lists(BookShape)
    def get(self, request: ReaderRequest) -> Response:
        """The books that I am not interested in, the latest first."""
        return newest_page(request, _dismissed_json, _dismissals, request.user)


def _dismissals(reader: Reader) -> QuerySet[Dismissal]:
    return reader.dismissals.select_related("book__author")


def _dismissed_json(request: Request, dismissals: Sequence[Dismissal]) -> list[Any]:
    return books_json(request, [each.book for each in dismissals])


class MyDismissal(ApiView):
    @no_content
    def put(self, request: ReaderRequest, book_id: int) -> None:
        """Not interested: never recommend this book to me."""
        writes.set_dismissed(request.user, lookups.book(request.user, book_id), True)

    @no_content
    def delete(self, request: ReaderRequest, book_id: int) -> None:
        """Undo "not interested"."""
        writes.set_dismissed(request.user, lookups.book(request.user, book_id), False)


class MyIgnored(ApiView):
    @no_content
    def put(self, request: ReaderRequest, book_id: int) -> None:
        """Do not use this book, which I have read, for my recommendations."""
        if not writes.set_ignored(request.user, lookups.book(request.user, book_id), True):
            raise exceptions.NotFound("That book is not among your ratings.")

    @no_content
    def delete(self, request: ReaderRequest, book_id: int) -> None:
        """Use it again."""
        writes.set_ignored(request.user, lookups.book(request.user, book_id), False)
