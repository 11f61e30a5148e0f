"""Reviews, and reporting them, collections or books."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from bookrec.api.core.base import PublicView
from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.core.guards import limit
from bookrec.api.core.paging import Page, newest_page, paged
from bookrec.api.responses import SharedRatingResponse
from bookrec.presenters import lookups
from catalog.books.models import Book
from catalog.collections.models import Collection
from catalog.ratings.models import Rating
from catalog.ratings.queries import reviews_of
from catalog.reports.writes import report

TAG = "reviews"


class ComplaintSerializer(Serializer):
    reason = serializers.CharField(max_length=1000, initial="It is an advertisement.")


class Reviews(PublicView):
    @paged
    def get(self, request: Request, book_id: int) -> Page[SharedRatingResponse]:
        """A book's reviews that I may see."""
        book = lookups.book(request.user, book_id)
        page = newest_page(request, reviews_of, request.user, book)
        return Page(SharedRatingResponse.many(request, page.results), page.next)


class ReportReview(PublicView):
    @extend_schema(request=ComplaintSerializer)
    def post(self, request: Request, review_id: int) -> None:
        """Ask the staff to look at a review."""
        _report(request, lookups.visible_review(request.user, review_id))


class ReportCollection(PublicView):
    @extend_schema(request=ComplaintSerializer)
    def post(self, request: Request, collection_id: int) -> None:
        """Ask the staff to look at a collection."""
        _report(request, lookups.visible_collection(request.user, collection_id))


class ReportBook(PublicView):
    @extend_schema(request=ComplaintSerializer)
    def post(self, request: Request, book_id: int) -> None:
        """Ask the staff to look at a book that a reader added: one that `is_reportable`."""
        _report(request, lookups.book(request.user, book_id))


def _report(request: Request, subject: Rating | Collection | Book) -> None:
    reason = parsed(ComplaintSerializer, request.data)["reason"]
    limit(request, "report")
    report(request.user, subject, reason)
