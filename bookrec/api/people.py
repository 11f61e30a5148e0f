"""Readers, follows and blocks."""

from typing import Annotated, Self

from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import exceptions
from rest_framework.request import Request

from bookrec.api.core.base import ApiView, PublicView, TokenRequest
from bookrec.api.core.paging import Page, newest_page, paged
from bookrec.api.core.structs import doc, one_of
from bookrec.api.ratings import ShelfQuery, shelf_page
from bookrec.api.responses import MatchResponse, ReaderResponse, SharedRatingResponse
from bookrec.presenters import lookups
from catalog.readers import follows
from catalog.readers.models import Follow, Reader
from catalog.readers.queries import blocks_of, followers_of, follows_of, own_follows, visible_among
from recommender.serving.taste import match_with

TAG = "people"

FOLLOW_STATES = ["approved", "requested"]
FollowState = Annotated[str, one_of(FOLLOW_STATES)]


class ReaderDetailResponse(ReaderResponse):
    is_open: Annotated[bool, doc("Whether I may see their ratings.")]
    my_follow: FollowState | None
    match: MatchResponse | None


class FollowResponse(Struct):
    reader: ReaderResponse
    status: FollowState
    is_approved_by_hand: Annotated[
        bool, doc("Only then do collections for followers show, even on an open account.")
    ]

    @classmethod
    def of(cls, follow: Follow, other: Reader) -> Self:
        status = "requested" if follow.is_waiting else "approved"
        return cls(ReaderResponse.of(other), status, follow.is_approved)


class ReaderDetail(PublicView):
    def get(self, request: Request, username: str) -> ReaderDetailResponse:
        """A reader, and how close their taste is to mine."""
        me, reader = request.user, lookups.known_reader(request.user, username)
        my_follow, match = None, None
        if isinstance(me, Reader) and me != reader:
            if found := own_follows(me, [reader.id]):
                my_follow = FollowResponse.of(found[0], reader).status
            [match] = MatchResponse.many(request, [match_with(me, reader)])
        is_open = bool(visible_among(me, [reader.id]))
        return ReaderDetailResponse(reader.username, reader.origin, is_open, my_follow, match)


class ReaderRatings(PublicView):
    @extend_schema(parameters=[ShelfQuery])
    def get(self, request: Request, username: str) -> Page[SharedRatingResponse]:
        """A reader's shelves, ratings and reviews, the last added first."""
        reader = lookups.known_reader(request.user, username)
        if not visible_among(request.user, [reader.id]):
            raise exceptions.PermissionDenied("Only this reader's followers see their ratings.")
        page = shelf_page(request, reader)
        return Page(SharedRatingResponse.many(request, page.results), page.next)


class MyFollows(ApiView):
    @paged
    def get(self, request: TokenRequest) -> Page[FollowResponse]:
        """Those whom I follow, or have asked to."""
        page = newest_page(request, follows_of, request.user)
        return Page([FollowResponse.of(each, each.followed) for each in page.results], page.next)


class MyFollow(ApiView):
    def put(self, request: TokenRequest, username: str) -> FollowResponse:
        """Follow a public reader, or ask to follow one who approves their followers."""
        other = lookups.known_reader(request.user, username)
        return FollowResponse.of(follows.follow(request.user, other), other)

    def delete(self, request: TokenRequest, username: str) -> None:
        """Unfollow, or withdraw my request."""
        follows.unfollow(request.user, lookups.reader_within_reach(request.user, username))


class MyFollowers(ApiView):
    @paged
    def get(self, request: TokenRequest) -> Page[FollowResponse]:
        """Those who follow me, or have asked to."""
        page = newest_page(request, followers_of, request.user)
        return Page([FollowResponse.of(each, each.follower) for each in page.results], page.next)


class MyFollower(ApiView):
    def put(self, request: TokenRequest, username: str) -> None:
        """Approve a request."""
        follows.approve(request.user, lookups.reader_within_reach(request.user, username))

    def delete(self, request: TokenRequest, username: str) -> None:
        """Decline a request, or remove a follower."""
        follows.remove_follower(request.user, lookups.reader_within_reach(request.user, username))


class MyBlocks(ApiView):
    @paged
    def get(self, request: TokenRequest) -> Page[ReaderResponse]:
        """Those whom I have blocked."""
        page = newest_page(request, blocks_of, request.user)
        return Page([ReaderResponse.of(each.blocked) for each in page.results], page.next)


class MyBlock(ApiView):
    def put(self, request: TokenRequest, username: str) -> None:
        """Block a reader. Follows between us end, and neither sees anything of the other's."""
        follows.block(request.user, lookups.reader_within_reach(request.user, username))

    def delete(self, request: TokenRequest, username: str) -> None:
        """Unblock."""
        follows.unblock(request.user, lookups.reader_within_reach(request.user, username))
