"""What has changed among my things, for a device that keeps a copy."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.response import Response

from bookrec.api.books import books_json
from bookrec.api.core.base import ApiView, ReaderRequest, page
from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.me import Profile
from bookrec.api.people import FollowShape, follow_json
from bookrec.api.ratings import RatingShape, ratings_json
from bookrec.api.shapes import BookShape
from bookrec.api.social_shapes import CollectionFields, ReaderShape, reader_json
from catalog.books.models import Book
from catalog.collections.models import Item
from catalog.ratings.queries import own_ratings
from catalog.readers.queries import own_follows
from catalog.site.models import Revision
from catalog.sync.models import Kind
from catalog.sync.queries import changes_after

TAG = "sync"

PAGE_SIZE, MAX_PAGE_SIZE = 200, 500

# For each key whose thing exists, the fields that describe it.
Found = dict[int, dict[str, Any]]


class SyncQuery(Serializer):
    cursor = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=60,
        help_text="From the last answer. None gives all.",
    )
    limit = serializers.IntegerField(
        min_value=1,
        default=PAGE_SIZE,
        help_text=f"More than {MAX_PAGE_SIZE} gives {MAX_PAGE_SIZE}.",
    )


@extend_schema_serializer(component_name="OwnCollection")
class OwnCollectionShape(CollectionFields):
    id = serializers.IntegerField()
    is_hidden = serializers.BooleanField(help_text="By the staff, after a report.")
    book_ids = serializers.ListField(child=serializers.IntegerField(), help_text="In order.")


@extend_schema_serializer(component_name="Change")
class ChangeShape(Serializer):
    """One thing as it now stands. Which of the optional fields it has depends on its kind."""

    kind = serializers.ChoiceField(Kind.choices)
    id = serializers.IntegerField(help_text="Of the book, the collection or the reader.")
    deleted = serializers.BooleanField()
    profile = Profile(required=False)
    entry = RatingShape(required=False)
    book = BookShape(required=False, help_text="A dismissed book, or the heir of a merged one.")
    collection = OwnCollectionShape(required=False)
    score = serializers.IntegerField(required=False)
    follow = FollowShape(required=False)
    reader = ReaderShape(required=False)


@extend_schema_serializer(component_name="Changes")
class ChangesShape(Serializer):
    results = ChangeShape(many=True)
    next = serializers.URLField(allow_null=True)
    cursor = serializers.CharField(help_text="Keep it for the next time.")
    reset = serializers.BooleanField(help_text="Empty your copy before you apply these.")


class Sync(ApiView):
    @extend_schema(parameters=[SyncQuery], responses=ChangesShape)
    def get(self, request: ReaderRequest) -> Response:
        """What has changed since a cursor, the oldest first.

        A cursor of another account, or from before the site was restored, starts from nothing.
        """
        query, era = parsed(SyncQuery, request.query_params), Revision.load().era
        prefix, limit = f"{era}.{request.user.id}", min(query["limit"], MAX_PAGE_SIZE)
        given_prefix, _, number = query["cursor"].rpartition(".")
        is_known = given_prefix == prefix and number.isdecimal() and len(number) < 19
        after = int(number) if is_known else 0
        # Things are read after this, so they can be newer than their numbers but never older.
        rows = changes_after(request.user.id, after, slice(limit + 1))
        has_more, rows = len(rows) > limit, rows[:limit]

        keys = defaultdict(list)
        for kind, key, _ in rows:
            keys[kind].append(key)
        found = {kind: _FINDERS[kind](request, keys[kind]) for kind in keys}
        results = [
            {"kind": kind, "id": key, "deleted": key not in found[kind], **found[kind].get(key, {})}
            for kind, key, _ in rows
        ]
        cursor = f"{prefix}.{rows[-1][2] if rows else after}"
        response = page(request, results, cursor if has_more else None)
        response.data |= {"cursor": cursor, "reset": not is_known}
        return response


def _profile(request: ReaderRequest, keys: list[int]) -> Found:
    request.user.refresh_from_db()
    return {request.user.id: {"profile": Profile(request.user).data}}


def _entries(request: ReaderRequest, keys: list[int]) -> Found:
    mine = own_ratings(request.user, keys)
    return {each["book"]["id"]: {"entry": each} for each in ratings_json(request, mine)}


def _dismissals(request: ReaderRequest, keys: list[int]) -> Found:
    mine = request.user.dismissals.filter(book__in=keys).select_related("book__author")
    return {each["id"]: {"book": each} for each in books_json(request, [d.book for d in mine])}


def _merged_books(request: ReaderRequest, keys: list[int]) -> Found:
    heirs = {key: heir for key, heir in Book.objects.heirs(keys).items() if heir.id != key}
    books = books_json(request, list(heirs.values()))
    return {key: {"book": book} for key, book in zip(heirs, books, strict=True)}


def _collections(request: ReaderRequest, keys: list[int]) -> Found:
    mine = request.user.collections.filter(id__in=keys)
    fields = mine.values("id", "title", "description", "visibility", "is_hidden")
    books = defaultdict(list)
    items = Item.objects.filter(collection__in=mine).in_order()
    for collection_id, book_id in items.values_list("collection", "book"):
        books[collection_id].append(book_id)
    return {each["id"]: {"collection": {**each, "book_ids": books[each["id"]]}} for each in fields}


def _verdicts(request: ReaderRequest, keys: list[int]) -> Found:
    mine = request.user.collection_ratings.filter(collection__in=keys)
    return {each.collection_id: {"score": each.score} for each in mine}


def _bookmarks(request: ReaderRequest, keys: list[int]) -> Found:
    return {
        each.collection_id: {}
        for each in request.user.saved_collections.filter(collection__in=keys)
    }


def _follows(request: ReaderRequest, keys: list[int]) -> Found:
    mine = own_follows(request.user, keys)
    return {each.followed_id: {"follow": follow_json(each, each.followed)} for each in mine}


def _followers(request: ReaderRequest, keys: list[int]) -> Found:
    mine = request.user.followers.filter(follower__in=keys).select_related("follower__source")
    return {each.follower_id: {"follow": follow_json(each, each.follower)} for each in mine}


def _blocks(request: ReaderRequest, keys: list[int]) -> Found:
    mine = request.user.blocks.filter(blocked__in=keys).select_related("blocked__source")
    return {each.blocked_id: {"reader": reader_json(each.blocked)} for each in mine}


_FINDERS: dict[str, Callable[[ReaderRequest, list[int]], Found]] = {
    Kind.PROFILE: _profile,
    Kind.RATING: _entries,
    Kind.DISMISSAL: _dismissals,
    Kind.MERGED_BOOK: _merged_books,
    Kind.COLLECTION: _collections,
    Kind.COLLECTION_RATING: _verdicts,
    Kind.SAVED_COLLECTION: _bookmarks,
    Kind.FOLLOW: _follows,
    Kind.FOLLOWER: _followers,
    Kind.BLOCK: _blocks,
}
