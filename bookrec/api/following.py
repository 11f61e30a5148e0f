"""What comes from the people whom I follow."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bookrec.api.books import books_json, offered_page
from bookrec.api.core.base import ApiView, ReaderRequest, lists, newest_page, ranked_page
from bookrec.api.core.fields import Serializer
from bookrec.api.shapes import BookShape, RankedBookShape
from bookrec.api.social_shapes import (
    CollectionShape,
    MatchShape,
    RankedCollectionShape,
    ReaderShape,
    SharedRatingShape,
    collections_json,
    matches_json,
    ranked_collections_json,
    reader_json,
    shared_rating_json,
    shared_ratings_json,
)
from bookrec.presenters import lookups
from catalog.ratings.queries import ratings_of_followed
from catalog.workflows.feed import Event, feed_of
from recommender.serving.current import CurrentBuild
from recommender.serving.following import FollowedReaders
from recommender.serving.offers import Offers
from recommender.serving.taste import readers_like

TAG = "following"

EVENT_KINDS = ["rating", "collected", "collection-rating"]


@extend_schema_serializer(component_name="Event")
class EventShape(Serializer):
    kind = serializers.ChoiceField(EVENT_KINDS)
    reader = ReaderShape()
    at = serializers.DateTimeField(allow_null=True, help_text="Null for an imported rating.")
    score = serializers.IntegerField(allow_null=True)
    book = BookShape(allow_null=True)
    collection = CollectionShape(allow_null=True)
    rating = SharedRatingShape(allow_null=True)


def events_json(request: Request, events: Sequence[Event]) -> list[dict[str, Any]]:
    books = {b["id"]: b for b in books_json(request, [each.book for each in events if each.book])}
    collections = iter(
        collections_json(request, [each.collection for each in events if each.collection])
    )
    return [
        {
            "kind": event.kind,
            "reader": reader_json(event.reader),
            "at": event.at,
            "score": event.score,
            "book": event.book and books[event.book.id],
            "collection": event.collection and next(collections),
            "rating": event.rating
            and event.book
            and shared_rating_json(event.rating, books[event.book.id]),
        }
        for event in events
    ]


class Feed(ApiView):
    @lists(EventShape)
    def get(self, request: ReaderRequest) -> Response:
        """What they rated, reviewed and collected, the latest first."""
        return ranked_page(request, partial(feed_of, request.user), events_json)


class Books(ApiView):
    @lists(RankedBookShape)
    def get(self, request: ReaderRequest) -> Response:
        """Their books, weighted by how close each one's taste is to mine."""
        ranked = FollowedReaders(CurrentBuild.now(), request.user).books()
        return offered_page(request, partial(Offers(request.user).page, ranked))


class Collections(ApiView):
    @lists(RankedCollectionShape)
    def get(self, request: ReaderRequest) -> Response:
        """Collections that they rated or made, and I have not rated."""
        return ranked_page(
            request,
            FollowedReaders(CurrentBuild.now(), request.user).collections,
            ranked_collections_json,
        )


class ReadersLikeMe(ApiView):
    @lists(MatchShape)
    def get(self, request: ReaderRequest) -> Response:
        """Whom to follow."""
        return ranked_page(
            request, lambda span: readers_like(request.user, span.stop)[span], matches_json
        )


class ReadersOfBook(ApiView):
    @lists(SharedRatingShape)
    def get(self, request: ReaderRequest, book_id: int) -> Response:
        """Who among them has shelved this book."""
        book = lookups.book(request.user, book_id)
        return newest_page(request, shared_ratings_json, ratings_of_followed, request.user, book)
