from collections.abc import Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bookrec.api.base import OpenView, PageQuery, lists, page, parsed, ranked_page
from bookrec.api.shapes import (
    BookDetailShape,
    BookShape,
    EditionShape,
    RankedBookShape,
    book_json,
    ranked_json,
)
from bookrec.cards import deal
from catalog.books.models import Book
from catalog.search.books import MAX_QUERY, search_books
from catalog.site.models import Site
from recommender.serving.current import Serving
from recommender.serving.entries import Entry
from recommender.serving.popular import popular_books
from recommender.serving.similar import similar_books


class BookQuery(PageQuery):
    q = serializers.CharField(
        required=False, allow_blank=True, max_length=MAX_QUERY, help_text="Title, author or ISBN."
    )
    isbn = serializers.CharField(required=False, allow_blank=True, help_text="Of any edition.")


class PopularQuery(PageQuery):
    order = serializers.ChoiceField([("top", "Top rated"), ("read", "Most read")], default="top")
    decade = serializers.IntegerField(required=False, min_value=1000, max_value=9999)


def books_json(request: Request, books: Sequence[Book]) -> list[dict[str, Any]]:
    [cards] = deal(Serving.now(), request.user, books)
    with_covers = Site.load().show_publisher_covers
    return [book_json(card, with_covers) for card in cards]


def entries_json(request: Request, entries: Sequence[Entry]) -> list[dict[str, Any]]:
    [cards] = deal(Serving.now(), request.user, entries)
    with_covers = Site.load().show_publisher_covers
    return [ranked_json(card, with_covers) for card in cards]


class BookList(OpenView):
    @lists(BookShape, BookQuery)
    def get(self, request: Request) -> Response:
        """Search, look up an ISBN or, with neither, list the catalog by id."""
        query = parsed(BookQuery, request.query_params)
        start, limit = query["cursor"], query["limit"]
        if query.get("q") and "isbn" not in query:
            ids = search_books(query["q"], start + limit + 1)
            books = Book.objects.in_order(ids[start : start + limit])
            cursor = start + limit if len(ids) > start + limit else None
        else:
            found = Book.objects.with_isbn(query["isbn"]) if "isbn" in query else Book.objects.all()
            books = list(found.for_lists().filter(id__gt=start).order_by("id")[: limit + 1])
            cursor = books[limit - 1].id if len(books) > limit else None
        return page(request, books_json(request, books[:limit]), cursor)


class BookDetail(OpenView):
    @extend_schema(responses=BookDetailShape)
    def get(self, request: Request, book_id: int) -> Response:
        """A book, with its editions and its histogram."""
        book = get_object_or_404(Book.objects.for_lists(), id=book_id)
        [[card]] = deal(Serving.now(), request.user, [book])
        details = {
            "description": book.description,
            "subjects": book.subject_list,
            "histogram": card.tally.histogram[1:],
            "editions": EditionShape(book.editions.order_by("id"), many=True).data,
        }
        return Response(book_json(card, Site.load().show_publisher_covers) | details)


class Similar(OpenView):
    @lists(RankedBookShape)
    def get(self, request: Request, book_id: int) -> Response:
        """Books like this one."""
        serving, book = Serving.now(), get_object_or_404(Book, id=book_id)
        return ranked_page(
            request, lambda span: similar_books(serving, book, span.stop)[span], entries_json
        )


class Popular(OpenView):
    @lists(RankedBookShape, PopularQuery)
    def get(self, request: Request) -> Response:
        """The top rated or the most read. On a young site, each reason names the fallback."""
        query = parsed(PopularQuery, request.query_params)
        start, end = query["cursor"], query["cursor"] + query["limit"]
        books = popular_books(Serving.now(), query["order"], query.get("decade"))
        return page(
            request, entries_json(request, books[start:end]), end if len(books) > end else None
        )
