from collections.abc import Sequence
from functools import partial
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response

from bookrec.api.books import books_json, offered_page
from bookrec.api.core.base import (
    ApiView,
    IdList,
    OpenApiView,
    PageQuery,
    ReaderRequest,
    lists,
    no_content,
    ranked_page,
)
from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.shapes import RankedBookShape
from bookrec.api.social_shapes import (
    CollectedBookShape,
    CollectionFields,
    CollectionShape,
    RankedCollectionShape,
    collections_json,
    ranked_collections_json,
)
from bookrec.presenters import lookups
from catalog.books.models import Book
from catalog.collections import writes
from catalog.collections.models import Collection
from catalog.collections.queries import book_ids_in, private_book_ids_in, visible_in_order
from catalog.ratings.models import MAX_SCORE
from catalog.search.books import MAX_QUERY
from catalog.search.collections import find_collections
from recommender.serving.collections import fitting_books, similar_collections

TAG = "collections"


class CollectionQuery(PageQuery):
    q = serializers.CharField(default="", allow_blank=True, max_length=MAX_QUERY)
    owner = serializers.CharField(required=False, help_text="A username.")
    saved = serializers.BooleanField(default=False, help_text="Only those that I have saved.")


class SeenQuery(PageQuery):
    to = IdList("Collections that I viewed or searched for")


class Place(Serializer):
    position = serializers.IntegerField(
        required=False, min_value=1, help_text="At the end by default."
    )


class CollectionScore(Serializer):
    score = serializers.IntegerField(min_value=1, max_value=MAX_SCORE)


def _editable(request: ReaderRequest, collection_id: int) -> Collection:
    found = lookups.visible_collection(request.user, collection_id)
    if found.owner != request.user:
        raise exceptions.PermissionDenied("Only its owner can change a collection.")
    return found


def _one(request: Request, collection: Collection, status: int = 200) -> Response:
    return Response(collections_json(request, [collection])[0], status=status)


class CollectionList(ApiView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @lists(CollectionShape, CollectionQuery)
    def get(self, request: Request) -> Response:
        """Collections that I may see, the latest first, or a search among them."""
        query = parsed(CollectionQuery, request.query_params)
        wanted = query["q"], query["owner"].lower() if "owner" in query else None, query["saved"]
        return ranked_page(
            request, lambda span: find_collections(request.user, span, *wanted), collections_json
        )

    @extend_schema(request=CollectionFields, responses={201: CollectionShape})
    def post(self, request: ReaderRequest) -> Response:
        """Make a collection."""
        return _one(
            request,
            writes.create_collection(request.user, **parsed(CollectionFields, request.data)),
            201,
        )


class CollectionDetail(ApiView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @extend_schema(responses=CollectionShape)
    def get(self, request: Request, collection_id: int) -> Response:
        """A collection."""
        return _one(request, lookups.visible_collection(request.user, collection_id))

    @extend_schema(request=CollectionFields, responses=CollectionShape)
    def patch(self, request: ReaderRequest, collection_id: int) -> Response:
        """Change my collection's title, description or visibility."""
        found = _editable(request, collection_id)
        writes.describe(found, **parsed(CollectionFields, request.data, partial=True))
        return _one(request, found)

    @no_content
    def delete(self, request: ReaderRequest, collection_id: int) -> None:
        """Delete my collection."""
        writes.delete_collection(_editable(request, collection_id))


class CollectionBooks(OpenApiView):
    @lists(CollectedBookShape)
    def get(self, request: Request, collection_id: int) -> Response:
        """Its books, in order. Those that its owner has marked private show to nobody else."""
        found = lookups.visible_collection(request.user, collection_id)
        ids, private = book_ids_in(request.user, found), private_book_ids_in(request.user, found)

        def to_json(request: Request, books: Sequence[Book]) -> list[dict[str, Any]]:
            shown = books_json(request, books)
            return [each | {"is_private": each["id"] in private} for each in shown]

        return ranked_page(request, lambda span: Book.objects.in_order(ids[span]), to_json)


class CollectionBook(ApiView):
    @extend_schema(request=Place, responses=CollectionShape)
    def put(self, request: ReaderRequest, collection_id: int, book_id: int) -> Response:
        """Add a book, or move it."""
        found = _editable(request, collection_id)
        writes.put_book(found, lookups.book(request.user, book_id), **parsed(Place, request.data))
        return _one(request, found)

    @no_content
    def delete(self, request: ReaderRequest, collection_id: int, book_id: int) -> None:
        """Take a book out."""
        writes.remove_book(_editable(request, collection_id), lookups.book(request.user, book_id))


class CollectionRating(ApiView):
    @extend_schema(request=CollectionScore, responses=CollectionShape)
    def put(self, request: ReaderRequest, collection_id: int) -> Response:
        """Rate a collection."""
        found = lookups.visible_collection(request.user, collection_id)
        writes.rate_collection(request.user, found, parsed(CollectionScore, request.data)["score"])
        return _one(request, found)

    @no_content
    def delete(self, request: ReaderRequest, collection_id: int) -> None:
        """Take my score back."""
        found = lookups.collection_within_reach(request.user, collection_id)
        writes.rate_collection(request.user, found, None)


class CollectionSaved(ApiView):
    @no_content
    def put(self, request: ReaderRequest, collection_id: int) -> None:
        """Save a collection."""
        writes.set_saved(
            request.user, lookups.visible_collection(request.user, collection_id), True
        )

    @no_content
    def delete(self, request: ReaderRequest, collection_id: int) -> None:
        """Stop keeping it."""
        found = lookups.collection_within_reach(request.user, collection_id)
        writes.set_saved(request.user, found, False)


class Similar(OpenApiView):
    @lists(RankedCollectionShape)
    def get(self, request: Request, collection_id: int) -> Response:
        """Collections like this one."""
        return _like(request, [lookups.visible_collection(request.user, collection_id)])


class SimilarToSeen(OpenApiView):
    @lists(RankedCollectionShape, SeenQuery)
    def get(self, request: Request) -> Response:
        """Collections like several."""
        ids = parsed(SeenQuery, request.query_params)["to"]
        return _like(request, visible_in_order(request.user, ids))


def _like(request: Request, seeds: list[Collection]) -> Response:
    return ranked_page(
        request,
        lambda span: similar_collections(request.user, seeds, span),
        ranked_collections_json,
    )


class FittingBooks(OpenApiView):
    @lists(RankedBookShape)
    def get(self, request: Request, collection_id: int) -> Response:
        """Books that would fit it."""
        found = lookups.visible_collection(request.user, collection_id)
        return offered_page(request, partial(fitting_books, request.user, found))
