from collections.abc import Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bookrec import lookups, screens
from bookrec.api.base import (
    MAX_PAGE_SIZE,
    IdList,
    OpenView,
    PageQuery,
    lists,
    page,
    ranked_page,
)
from bookrec.api.fields import parsed
from bookrec.api.shapes import (
    BookShape,
    RankedBookShape,
    book_json,
    ranked_json,
)
from bookrec.cards import deal
from catalog.books.models import Author, Book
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
    ids = IdList("These books, in this order and in one page", MAX_PAGE_SIZE, required=False)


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
        """Search, look up an ISBN or many ids or, with none of those, list the catalog.

        The id of a merged book gives its heir, and that of a deleted one gives nothing.
        """
        query = parsed(BookQuery, request.query_params)
        start, limit = query["cursor"], query["limit"]
        if "ids" in query:
            heirs = Book.objects.heirs(query["ids"])
            books = list(dict.fromkeys(heirs[each] for each in query["ids"] if each in heirs))
            return page(request, books_json(request, books), None)
        if query.get("q") and "isbn" not in query:
            ids = search_books(query["q"], start + limit + 1)
            books = Book.objects.in_order(ids[start : start + limit])
            cursor = start + limit if len(ids) > start + limit else None
        else:
            found = (
                Book.objects.with_isbn(query["isbn"])
                if "isbn" in query
                else Book.objects.for_lists()
            )
            books = list(found.for_lists().filter(id__gt=start).order_by("id")[: limit + 1])
            cursor = books[limit - 1].id if len(books) > limit else None
        return page(request, books_json(request, books[:limit]), cursor)


class AuthorsBooks(OpenView):
    @lists(BookShape)
    def get(self, request: Request, author_id: int) -> Response:
        """An author's books, the most read first."""
        ids = screens.books_by(get_object_or_404(Author, id=author_id).id)
        return ranked_page(request, lambda span: Book.objects.in_order(ids[span]), books_json)


class Similar(OpenView):
    @lists(RankedBookShape)
    def get(self, request: Request, book_id: int) -> Response:
        """Books like this one."""
        serving, book = Serving.now(), lookups.book(request.user, book_id)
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
