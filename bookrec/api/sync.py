"""What has changed among my things, for a device that keeps a copy."""

from collections import defaultdict
from functools import partial
from typing import Annotated

from drf_spectacular.utils import extend_schema
from msgspec import UNSET, Struct, UnsetType
from rest_framework import serializers

from bookrec.api.core.base import ApiView, TokenRequest
from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.core.paging import Page, next_url
from bookrec.api.core.structs import doc, one_of
from bookrec.api.me import ProfileResponse
from bookrec.api.people import FollowResponse
from bookrec.api.ratings import RatingResponse
from bookrec.api.responses import BaseCollectionResponse, BookResponse, ReaderResponse
from catalog.books.models import Book
from catalog.collections.queries import book_ids_by_collection, own_scores, saved_ids
from catalog.ratings.queries import dismissals_of, own_ratings
from catalog.readers.models import Reader
from catalog.readers.queries import blocks_of, followers_of, own_follows
from catalog.site.models import Revision
from catalog.sync.models import Kind
from catalog.sync.queries import changes_after

TAG = "sync"

PAGE_SIZE, MAX_PAGE_SIZE = 200, 500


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


class OwnCollectionResponse(BaseCollectionResponse, kw_only=True):
    is_hidden: Annotated[bool, doc("By the staff, after a report.")]
    book_ids: Annotated[list[int], doc("In order.")]


class ChangeResponse(Struct):
    """One thing as it now stands. Which of the optional fields it has depends on its kind."""

    kind: Annotated[str, one_of(Kind.choices)]
    id: Annotated[int, doc("Of the book, the collection or the reader.")]
    deleted: bool
    profile: ProfileResponse | UnsetType = UNSET
    entry: RatingResponse | UnsetType = UNSET
    book: Annotated[
        BookResponse | UnsetType, doc("A dismissed book, or the heir of a merged one.")
    ] = UNSET
    collection: OwnCollectionResponse | UnsetType = UNSET
    score: int | UnsetType = UNSET
    follow: FollowResponse | UnsetType = UNSET
    reader: ReaderResponse | UnsetType = UNSET


class ChangesResponse(Page[ChangeResponse]):
    cursor: Annotated[str, doc("Keep it for the next time.", example="5f0c9a1e.7.412")]
    reset: Annotated[bool, doc("Empty your copy before you apply these.")]


class Sync(ApiView):
    @extend_schema(parameters=[SyncQuery])
    def get(self, request: TokenRequest) -> ChangesResponse:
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

        ids, last_number = defaultdict(list), after
        for kind, key, row_number in rows:
            ids[kind].append(key)
            last_number = row_number
        existing = {
            (kind, each.id): each for kind in ids for each in _existing(request, kind, ids[kind])
        }
        results = [
            existing.get((kind, key)) or ChangeResponse(kind, key, deleted=True)
            for kind, key, _ in rows
        ]
        cursor = f"{prefix}.{last_number}"
        next_page = next_url(request, cursor) if has_more else None
        return ChangesResponse(results, next_page, cursor, reset=not is_known)


def _existing(request: TokenRequest, kind: str, ids: list[int]) -> list[ChangeResponse]:
    """Those of these things that have not been deleted, as they now stand."""
    reader, change = request.user, partial(ChangeResponse, kind, deleted=False)
    match kind:
        case Kind.PROFILE:
            reader.refresh_from_db()
            return [change(reader.id, profile=ProfileResponse.of(reader))]
        case Kind.RATING:
            ratings = RatingResponse.many(request, own_ratings(reader, ids))
            return [change(rating.book.id, entry=rating) for rating in ratings]
        case Kind.DISMISSAL:
            dismissed = [each.book for each in dismissals_of(reader).filter(book__in=ids)]
            return [change(book.id, book=book) for book in BookResponse.many(request, dismissed)]
        case Kind.MERGED_BOOK:
            heirs = {key: heir for key, heir in Book.objects.heirs(ids).items() if heir.id != key}
            books = BookResponse.many(request, list(heirs.values()))
            return [change(key, book=book) for key, book in zip(heirs, books, strict=True)]
        case Kind.COLLECTION:
            return [change(each.id, collection=each) for each in _own_collections(reader, ids)]
        case Kind.COLLECTION_RATING:
            return [change(key, score=score) for key, score in own_scores(reader, set(ids))]
        case Kind.SAVED_COLLECTION:
            return [change(key) for key in saved_ids(reader, set(ids))]
        case Kind.FOLLOW:
            return [
                change(each.followed_id, follow=FollowResponse.of(each, each.followed))
                for each in own_follows(reader, ids)
            ]
        case Kind.FOLLOWER:
            return [
                change(each.follower_id, follow=FollowResponse.of(each, each.follower))
                for each in followers_of(reader).filter(follower__in=ids)
            ]
        case Kind.BLOCK:
            blocks = blocks_of(reader).filter(blocked__in=ids)
            return [
                change(each.blocked_id, reader=ReaderResponse.of(each.blocked)) for each in blocks
            ]
    raise ValueError(f"Sync has no response for a change of the kind {kind}.")


def _own_collections(reader: Reader, ids: list[int]) -> list[OwnCollectionResponse]:
    mine = reader.collections.filter(id__in=ids)
    book_ids = book_ids_by_collection(mine)
    return [
        OwnCollectionResponse(
            id=each.id,
            title=each.title,
            description=each.description,
            visibility=each.visibility,
            is_hidden=each.is_hidden,
            book_ids=book_ids[each.id],
        )
        for each in mine
    ]
