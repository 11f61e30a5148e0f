from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request

from bookrec.api.core.base import ApiView, PublicView, TokenRequest
from bookrec.api.core.fields import IdListField, parsed
from bookrec.api.core.paging import CURSOR_HELP, LimitQuery, Page, newest_page, next_url, paged
from bookrec.api.responses import BookResponse, RankedBookResponse
from bookrec.presenters import lookups
from catalog.books.models import Book
from catalog.ratings import writes
from catalog.ratings.queries import dismissals_of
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
    books = IdListField("The books looked at, the latest first")


class ForMe(ApiView):
    @extend_schema(parameters=[ListQuery])
    def get(self, request: TokenRequest) -> Page[RankedBookResponse]:
        """My recommendations. Later pages keep the order that the first page had, for a day."""
        query = parsed(ListQuery, request.query_params)
        try:
            recommendations, cursor = personal.page_for_reader(
                request.user, query["limit"], query["cursor"]
            )
        except personal.StaleCursor:
            raise exceptions.NotFound("That list has expired. Start from the first page.") from None
        return Page(RankedBookResponse.many(request, recommendations), next_url(request, cursor))


class Suggestions(PublicView):
    @extend_schema(parameters=[VisitQuery])
    def get(self, request: Request) -> Page[RankedBookResponse]:
        """Suggestions for a visitor, from the books that they have looked at."""
        query = parsed(VisitQuery, request.query_params)
        recommendations = personal.for_visit(Offers(request.user), query["books"], query["limit"])
        return Page(RankedBookResponse.many(request, recommendations), None)


class StarterBooks(PublicView):
    def get(self, request: Request) -> Page[BookResponse]:
        """A varied wall of books for a new reader to rate."""
        books = Book.objects.in_order(wall_for(CurrentBuild.now(), Offers(request.user)))
        return Page(BookResponse.many(request, books), None)


class MyDismissals(ApiView):
    @paged
    def get(self, request: TokenRequest) -> Page[BookResponse]:
        """The books that I am not interested in, the latest first."""
        page = newest_page(request, dismissals_of, request.user)
        return Page(BookResponse.many(request, [each.book for each in page.results]), page.next)


class MyDismissal(ApiView):
    def put(self, request: TokenRequest, book_id: int) -> None:
        """Not interested: never recommend this book to me."""
        writes.set_dismissed(request.user, lookups.book(request.user, book_id), True)

    def delete(self, request: TokenRequest, book_id: int) -> None:
        """Undo "not interested"."""
        writes.set_dismissed(request.user, lookups.book(request.user, book_id), False)


class MyIgnored(ApiView):
    def put(self, request: TokenRequest, book_id: int) -> None:
        """Do not use this book, which I have read, for my recommendations."""
        if not writes.set_ignored(request.user, lookups.book(request.user, book_id), True):
            raise exceptions.NotFound("That book is not among your ratings.")

    def delete(self, request: TokenRequest, book_id: int) -> None:
        """Use it again."""
        writes.set_ignored(request.user, lookups.book(request.user, book_id), False)
