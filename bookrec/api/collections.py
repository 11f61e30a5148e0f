from functools import partial
from typing import Annotated

from drf_spectacular.utils import extend_schema
from msgspec.structs import asdict
from rest_framework import exceptions, serializers
from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response

from bookrec.api.books import offered_page
from bookrec.api.core.base import ApiView, PublicView, TokenRequest
from bookrec.api.core.fields import IdListField, Serializer, parsed
from bookrec.api.core.paging import Page, PageQuery, paged, ranked_page
from bookrec.api.core.structs import doc
from bookrec.api.responses import (
    BookResponse,
    CollectionResponse,
    RankedBookResponse,
    RankedCollectionResponse,
)
from bookrec.presenters import lookups
from catalog.books.models import Book
from catalog.collections import writes
from catalog.collections.models import Collection
from catalog.collections.queries import book_ids_in, private_book_ids_in, visible_in_order
from catalog.ratings.models import MAX_SCORE
from catalog.readers.visibility import Visibility
from catalog.search.books import MAX_QUERY
from catalog.search.collections import find_collections
from recommender.serving.collections import fitting_books, similar_collections

TAG = "collections"


class CollectionQuery(PageQuery):
    q = serializers.CharField(default="", allow_blank=True, max_length=MAX_QUERY)
    owner = serializers.CharField(required=False, help_text="A username.")
    saved = serializers.BooleanField(default=False, help_text="Only those that I have saved.")


class SeenQuery(PageQuery):
    to = IdListField("Collections that I viewed or searched for")


class CollectionFieldsSerializer(Serializer):
    title = serializers.CharField(max_length=120, initial="For the night train")
    description = serializers.CharField(max_length=2000, required=False, allow_blank=True)
    visibility = serializers.ChoiceField(
        Visibility.choices, required=False, help_text="By default, that of my ratings."
    )


class PlaceSerializer(Serializer):
    position = serializers.IntegerField(
        required=False, min_value=1, help_text="At the end by default."
    )


class CollectionScoreSerializer(Serializer):
    score = serializers.IntegerField(min_value=1, max_value=MAX_SCORE)


class CollectedBookResponse(BookResponse):
    is_private: Annotated[bool, doc("My entry is private, so only I see it here.")]


def _editable(request: TokenRequest, collection_id: int) -> Collection:
    found = lookups.visible_collection(request.user, collection_id)
    if found.owner != request.user:
        raise exceptions.PermissionDenied("Only its owner can change a collection.")
    return found


def _response(request: Request, collection: Collection) -> CollectionResponse:
    return CollectionResponse.many(request, [collection])[0]


class CollectionList(ApiView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @extend_schema(parameters=[CollectionQuery])
    def get(self, request: Request) -> Page[CollectionResponse]:
        """Collections that I may see, the latest first, or a search among them."""
        query = parsed(CollectionQuery, request.query_params)
        owner = query["owner"].lower() if "owner" in query else None
        find = partial(
            find_collections, request.user, text=query["q"], owner=owner, saved=query["saved"]
        )
        page = ranked_page(request, find)
        return Page(CollectionResponse.many(request, page.results), page.next)

    @extend_schema(request=CollectionFieldsSerializer, responses={201: CollectionResponse})
    def post(self, request: TokenRequest) -> Response:
        """Make a collection."""
        fields = parsed(CollectionFieldsSerializer, request.data)
        made = writes.create_collection(request.user, **fields)
        return Response(_response(request, made), 201)


class CollectionDetail(ApiView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    def get(self, request: Request, collection_id: int) -> CollectionResponse:
        """A collection."""
        return _response(request, lookups.visible_collection(request.user, collection_id))

    @extend_schema(request=CollectionFieldsSerializer)
    def patch(self, request: TokenRequest, collection_id: int) -> CollectionResponse:
        """Change my collection's title, description or visibility."""
        found = _editable(request, collection_id)
        writes.describe(found, **parsed(CollectionFieldsSerializer, request.data, partial=True))
        return _response(request, found)

    def delete(self, request: TokenRequest, collection_id: int) -> None:
        """Delete my collection."""
        writes.delete_collection(_editable(request, collection_id))


class CollectionBooks(PublicView):
    @paged
    def get(self, request: Request, collection_id: int) -> Page[CollectedBookResponse]:
        """Its books, in order. Those that its owner has marked private show to nobody else."""
        found = lookups.visible_collection(request.user, collection_id)
        ids, private = book_ids_in(request.user, found), private_book_ids_in(request.user, found)
        page = ranked_page(request, lambda span: Book.objects.in_order(ids[span]))
        books = [
            CollectedBookResponse(**asdict(book), is_private=book.id in private)
            for book in BookResponse.many(request, page.results)
        ]
        return Page(books, page.next)


class CollectionBook(ApiView):
    @extend_schema(request=PlaceSerializer)
    def put(self, request: TokenRequest, collection_id: int, book_id: int) -> CollectionResponse:
        """Add a book, or move it."""
        found = _editable(request, collection_id)
        book = lookups.book(request.user, book_id)
        writes.put_book(found, book, **parsed(PlaceSerializer, request.data))
        return _response(request, found)

    def delete(self, request: TokenRequest, collection_id: int, book_id: int) -> None:
        """Take a book out."""
        writes.remove_book(_editable(request, collection_id), lookups.book(request.user, book_id))


class MyCollectionRating(ApiView):
    @extend_schema(request=CollectionScoreSerializer)
    def put(self, request: TokenRequest, collection_id: int) -> CollectionResponse:
        """Rate a collection."""
        found = lookups.visible_collection(request.user, collection_id)
        score = parsed(CollectionScoreSerializer, request.data)["score"]
        writes.rate_collection(request.user, found, score)
        return _response(request, found)

    def delete(self, request: TokenRequest, collection_id: int) -> None:
        """Take my score back."""
        found = lookups.collection_within_reach(request.user, collection_id)
        writes.rate_collection(request.user, found, None)


class CollectionSaved(ApiView):
    def put(self, request: TokenRequest, collection_id: int) -> None:
        """Save a collection."""
        found = lookups.visible_collection(request.user, collection_id)
        writes.set_saved(request.user, found, True)

    def delete(self, request: TokenRequest, collection_id: int) -> None:
        """Stop keeping it."""
        found = lookups.collection_within_reach(request.user, collection_id)
        writes.set_saved(request.user, found, False)


class SimilarCollections(PublicView):
    @paged
    def get(self, request: Request, collection_id: int) -> Page[RankedCollectionResponse]:
        """Collections like this one."""
        return _like(request, [lookups.visible_collection(request.user, collection_id)])


class SimilarToSeen(PublicView):
    @extend_schema(parameters=[SeenQuery])
    def get(self, request: Request) -> Page[RankedCollectionResponse]:
        """Collections like several."""
        ids = parsed(SeenQuery, request.query_params)["to"]
        return _like(request, visible_in_order(request.user, ids))


def _like(request: Request, seeds: list[Collection]) -> Page[RankedCollectionResponse]:
    page = ranked_page(request, partial(similar_collections, request.user, seeds))
    return Page(RankedCollectionResponse.many(request, page.results), page.next)


class FittingBooks(PublicView):
    @paged
    def get(self, request: Request, collection_id: int) -> Page[RankedBookResponse]:
        """Books that would fit it."""
        found = lookups.visible_collection(request.user, collection_id)
        return offered_page(request, partial(fitting_books, request.user, found))
