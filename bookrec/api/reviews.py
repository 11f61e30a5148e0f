"""Reviews, and reporting them or collections."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bookrec.api.core.base import OpenApiView, lists, newest_page
from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.core.guards import limit
from bookrec.api.social_shapes import SharedRatingShape, shared_ratings_json
from bookrec.presenters import lookups
from catalog.collections.models import Collection
from catalog.ratings.models import Rating
from catalog.ratings.queries import reviews_of
from catalog.reports.writes import report

TAG = "reviews"


class Complaint(Serializer):
    reason = serializers.CharField(max_length=1000)


class Reviews(OpenApiView):
    @lists(SharedRatingShape)
    def get(self, request: Request, book_id: int) -> Response:
        """A book's reviews that I may see."""
        book = lookups.book(request.user, book_id)
        return newest_page(request, shared_ratings_json, reviews_of, request.user, book)


class ReportReview(OpenApiView):
    @extend_schema(request=Complaint, responses={204: None})
    def post(self, request: Request, review_id: int) -> Response:
        """Ask the staff to look at a review."""
        return _report(request, lookups.visible_review(request.user, review_id))


class ReportCollection(OpenApiView):
    @extend_schema(request=Complaint, responses={204: None})
    def post(self, request: Request, collection_id: int) -> Response:
        """Ask the staff to look at a collection."""
        return _report(request, lookups.visible_collection(request.user, collection_id))


def _report(request: Request, subject: Rating | Collection) -> Response:
    reason = parsed(Complaint, request.data)["reason"]
    limit(request, "report")
    report(request.user, subject, reason)
    return Response(status=204)
