from collections.abc import Callable
from functools import partial
from typing import Annotated

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import serializers
from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response

from bookrec.api.core.base import ApiView, PublicView, TokenRequest
from bookrec.api.core.fields import IdListField, Serializer, parsed
from bookrec.api.core.paging import MAX_PAGE_SIZE, Page, PageQuery, next_url, paged, ranked_page
from bookrec.api.core.structs import doc
from bookrec.api.responses import BookResponse, RankedBookResponse
from bookrec.presenters import lookups, screens
from catalog.books.models import MAX_NAME, MAX_TITLE, Author, Book
from catalog.books.queries import catalog_after
from catalog.collections.visible_books import books_with_isbn, keep_visible
from catalog.search.books import MAX_QUERY, search_books
from catalog.workflows.adding import add_book, cite
from recommender.serving.current import CurrentBuild
from recommender.serving.offers import Offered, Offers, RankedBooks
from recommender.serving.popular import genres, popular_books
from recommender.serving.similar import similar_books

TAG = "books"


class BookQuery(PageQuery):
    q = serializers.CharField(
        required=False, allow_blank=True, max_length=MAX_QUERY, help_text="Title, author or ISBN."
    )
    isbn = serializers.CharField(
        required=False, allow_blank=True, max_length=MAX_QUERY, help_text="Of any edition."
    )
    ids = IdListField("These books, in this order and in one page", MAX_PAGE_SIZE, required=False)


class PopularQuery(PageQuery):
    order = serializers.ChoiceField([("top", "Top rated"), ("read", "Most read")], default="top")
    genre = serializers.CharField(required=False, max_length=100, help_text="From `genres/`.")
    decade = serializers.IntegerField(required=False, min_value=1000, max_value=9999)


def offered_page(request: Request, take: Callable[[int, int], Offered]) -> Page[RankedBookResponse]:
    """A page of a list that offers books. `take` gets how many, and the place to start at."""
    query = parsed(PageQuery, request.query_params)
    recommendations, next_start = take(query["limit"], query["cursor"])
    return Page(RankedBookResponse.many(request, recommendations), next_url(request, next_start))


class NewBookSerializer(Serializer):
    title = serializers.CharField(max_length=MAX_TITLE, initial="Dune")
    author = serializers.CharField(
        max_length=MAX_NAME, default="", allow_blank=True, initial="Frank Herbert"
    )
    isbn = serializers.CharField(max_length=30, default="", allow_blank=True)
    year = serializers.IntegerField(min_value=1, max_value=2200, default=None, allow_null=True)


class BookList(ApiView):
    permission_classes = [IsAuthenticatedOrReadOnly]
    needs_lock = False

    @extend_schema(request=NewBookSerializer, responses={200: BookResponse, 201: BookResponse})
    def post(self, request: TokenRequest) -> Response:
        """Add a book that is missing. If it turns out not to be, the answer is 200 with that book.

        It waits for the staff before it joins the catalog. Until then I can use it, and others see
        it only as far as they see an entry or a collection that holds it.
        """
        book, is_new = add_book(request.user, cite(**parsed(NewBookSerializer, request.data)))
        return Response(BookResponse.many(request, [book])[0], 201 if is_new else 200)

    @extend_schema(parameters=[BookQuery])
    def get(self, request: Request) -> Page[BookResponse]:
        """Search, look up an ISBN or many ids or, with none of those, list the catalog.

        The id of a merged book gives its heir, and that of a deleted one gives nothing.
        """
        query = parsed(BookQuery, request.query_params)
        start, limit = query["cursor"], query["limit"]
        if "ids" in query:
            heirs = Book.objects.heirs(query["ids"])
            asked = dict.fromkeys(heirs[each] for each in query["ids"] if each in heirs)
            books, cursor = keep_visible(asked, request.user), None
        elif "isbn" in query:
            books, cursor = books_with_isbn(query["isbn"], request.user)[:limit], None
        elif query.get("q"):
            ids = search_books(request.user, query["q"], start + limit + 1)
            books = Book.objects.in_order(ids[start : start + limit])
            cursor = start + limit if len(ids) > start + limit else None
        else:
            later = catalog_after(start, slice(limit + 1))
            books = later[:limit]
            cursor = books[-1].id if len(later) > limit else None
        return Page(BookResponse.many(request, books), next_url(request, cursor))


class AuthorsBooks(PublicView):
    @paged
    def get(self, request: Request, author_id: int) -> Page[BookResponse]:
        """What somebody wrote, edited, translated or illustrated, the most read first."""
        ids = list(screens.books_by(get_object_or_404(Author, id=author_id).id))
        page = ranked_page(request, lambda span: Book.objects.in_order(ids[span]))
        return Page(BookResponse.many(request, page.results), page.next)


class SimilarBooks(PublicView):
    @paged
    def get(self, request: Request, book_id: int) -> Page[RankedBookResponse]:
        """Books like this one."""
        build, book = CurrentBuild.now(), lookups.book(request.user, book_id)
        return offered_page(request, partial(similar_books, build, Offers(request.user), book))


class PopularBookList(PublicView):
    @extend_schema(parameters=[PopularQuery])
    def get(self, request: Request) -> Page[RankedBookResponse]:
        """The top rated or the most read. On a young site, each reason names the fallback."""
        query = parsed(PopularQuery, request.query_params)
        books = popular_books(
            CurrentBuild.now(), query["order"], query.get("decade"), query.get("genre")
        )
        return offered_page(request, partial(Offers(request.user).page, RankedBooks.popular(books)))


class GenreResponse(Struct):
    name: Annotated[str, doc(example="Fantasy")]
    book_count: int


class GenreList(PublicView):
    def get(self, request: Request) -> Page[GenreResponse]:
        """The subjects that have popular lists of their own."""
        found = genres(CurrentBuild.now())
        return Page([GenreResponse(each.name, each.size) for each in found], None)
