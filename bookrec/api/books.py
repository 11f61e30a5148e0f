from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response

from bookrec.api.core.base import (
    MAX_PAGE_SIZE,
    ApiView,
    IdList,
    OpenApiView,
    PageQuery,
    ReaderRequest,
    lists,
    page,
    page_shape,
    ranked_page,
)
from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.shapes import (
    BookShape,
    RankedBookShape,
    book_json,
    ranked_json,
)
from bookrec.presenters import lookups, screens
from bookrec.presenters.cards import make_cards
from bookrec.presenters.lookups import site_of
from catalog.books.models import MAX_NAME, MAX_TITLE, Author, Book
from catalog.collections.visible_books import books_with_isbn, keep_visible
from catalog.search.books import MAX_QUERY, search_books
from catalog.workflows.adding import add_book, cite
from recommender.serving.current import CurrentBuild
from recommender.serving.offers import Offered, Offers, RankedBooks
from recommender.serving.popular import genres, popular_books
from recommender.serving.recommendations import Recommendation
from recommender.serving.similar import similar_books

TAG = "books"


class BookQuery(PageQuery):
    q = serializers.CharField(
        required=False, allow_blank=True, max_length=MAX_QUERY, help_text="Title, author or ISBN."
    )
    isbn = serializers.CharField(
        required=False, allow_blank=True, max_length=MAX_QUERY, help_text="Of any edition."
    )
    ids = IdList("These books, in this order and in one page", MAX_PAGE_SIZE, required=False)


class PopularQuery(PageQuery):
    order = serializers.ChoiceField([("top", "Top rated"), ("read", "Most read")], default="top")
    genre = serializers.CharField(required=False, max_length=100, help_text="From `genres/`.")
    decade = serializers.IntegerField(required=False, min_value=1000, max_value=9999)


def books_json(request: Request, books: Sequence[Book]) -> list[dict[str, Any]]:
    [cards] = make_cards(CurrentBuild.now(), request.user, books)
    with_covers = site_of(request).show_publisher_covers
    return [book_json(card, with_covers) for card in cards]


def entries_json(request: Request, entries: Sequence[Recommendation]) -> list[dict[str, Any]]:
    [cards] = make_cards(CurrentBuild.now(), request.user, entries)
    with_covers = site_of(request).show_publisher_covers
    return [ranked_json(card, with_covers) for card in cards]


def offered_page(request: Request, take: Callable[[int, int], Offered]) -> Response:
    """A page of a list that offers books. `take` gets how many, and the place to start at."""
    query = parsed(PageQuery, request.query_params)
    entries, next_start = take(query["limit"], query["cursor"])
    return page(request, entries_json(request, entries), next_start)


class NewBook(Serializer):
    title = serializers.CharField(max_length=MAX_TITLE)
    author = serializers.CharField(max_length=MAX_NAME, default="", allow_blank=True)
    isbn = serializers.CharField(max_length=30, default="", allow_blank=True)
    year = serializers.IntegerField(min_value=1, max_value=2200, default=None, allow_null=True)


class BookList(ApiView):
    permission_classes = [IsAuthenticatedOrReadOnly]
    needs_lock = False

    @extend_schema(request=NewBook, responses={200: BookShape, 201: BookShape})
    def post(self, request: ReaderRequest) -> Response:
        """Add a book that is missing. If it turns out not to be, the answer is 200 with that book.

        Others see it only as far as they see an entry or a collection that holds it.
        """
        book, is_new = add_book(request.user, cite(**parsed(NewBook, request.data)))
        return Response(books_json(request, [book])[0], 201 if is_new else 200)

    @lists(BookShape, BookQuery)
    def get(self, request: Request) -> Response:
        """Search, look up an ISBN or many ids or, with none of those, list the catalog.

        The id of a merged book gives its heir, and that of a deleted one gives nothing.
        """
        query = parsed(BookQuery, request.query_params)
        start, limit = query["cursor"], query["limit"]
        if "ids" in query:
            heirs = Book.objects.heirs(query["ids"])
            asked = dict.fromkeys(heirs[each] for each in query["ids"] if each in heirs)
            books = keep_visible(asked, request.user)
            return page(request, books_json(request, books), None)
        if query.get("q") and "isbn" not in query:
            ids = search_books(request.user, query["q"], start + limit + 1)
            books = Book.objects.in_order(ids[start : start + limit])
            cursor = start + limit if len(ids) > start + limit else None
        elif "isbn" in query:
            books = books_with_isbn(query["isbn"], request.user)
            cursor = None
        else:
            later = Book.objects.in_catalog().for_lists().filter(id__gt=start)
            books = list(later.order_by("id")[: limit + 1])
            cursor = books[limit - 1].id if len(books) > limit else None
        return page(request, books_json(request, books[:limit]), cursor)


class AuthorsBooks(OpenApiView):
    @lists(BookShape)
    def get(self, request: Request, author_id: int) -> Response:
        """An author's books, the most read first."""
        ids = screens.books_by(get_object_or_404(Author, id=author_id).id)
        return ranked_page(request, lambda span: Book.objects.in_order(ids[span]), books_json)


class Similar(OpenApiView):
    @lists(RankedBookShape)
    def get(self, request: Request, book_id: int) -> Response:
        """Books like this one."""
        serving, book = CurrentBuild.now(), lookups.book(request.user, book_id)
        return offered_page(request, partial(similar_books, serving, Offers(request.user), book))


class Popular(OpenApiView):
    @lists(RankedBookShape, PopularQuery)
    def get(self, request: Request) -> Response:
        """The top rated or the most read. On a young site, each reason names the fallback."""
        query = parsed(PopularQuery, request.query_params)
        books = popular_books(
            CurrentBuild.now(), query["order"], query.get("decade"), query.get("genre")
        )
        return offered_page(request, partial(Offers(request.user).page, RankedBooks.popular(books)))


class Genre(Serializer):
    name = serializers.CharField()
    book_count = serializers.IntegerField()


class Genres(OpenApiView):
    @extend_schema(responses=page_shape(Genre))
    def get(self, request: Request) -> Response:
        """The subjects that have popular lists of their own."""
        found = genres(CurrentBuild.now())
        return page(request, [{"name": each.name, "book_count": each.size} for each in found], None)
