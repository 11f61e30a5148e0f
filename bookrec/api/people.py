"""Readers, follows and blocks."""

from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bookrec.api.core.base import (
    ApiView,
    OpenApiView,
    ReaderRequest,
    lists,
    newest_page,
    no_content,
)
from bookrec.api.core.fields import Serializer
from bookrec.api.ratings import ShelfQuery, shelf_page
from bookrec.api.social_shapes import (
    MatchShape,
    ReaderShape,
    SharedRatingShape,
    matches_json,
    reader_json,
    shared_ratings_json,
)
from bookrec.presenters import lookups
from catalog.readers import follows
from catalog.readers.models import Follow, Reader
from catalog.readers.queries import blocks_of, followers_of, follows_of, visible_among
from recommender.serving.taste import match_with

TAG = "people"

FOLLOW_STATES = ["approved", "requested"]


@extend_schema_serializer(component_name="ReaderDetail")
class ReaderDetailShape(ReaderShape):
    is_open = serializers.BooleanField(help_text="Whether I may see their ratings.")
    my_follow = serializers.ChoiceField(FOLLOW_STATES, allow_null=True)
    match = MatchShape(allow_null=True)


@extend_schema_serializer(component_name="Follow")
class FollowShape(Serializer):
    reader = ReaderShape()
    status = serializers.ChoiceField(FOLLOW_STATES)
    is_approved_by_hand = serializers.BooleanField(
        help_text="Only then do collections for followers show, even on an open account."
    )


def _status(follow: Follow) -> str:
    return "requested" if follow.is_waiting else "approved"


def follow_json(follow: Follow, other: Reader) -> dict[str, object]:
    return {
        "reader": reader_json(other),
        "status": _status(follow),
        "is_approved_by_hand": follow.is_approved,
    }


def _is_open(request: Request, reader: Reader) -> bool:
    return bool(visible_among(request.user, [reader.id]))


class ReaderDetail(OpenApiView):
    @extend_schema(responses=ReaderDetailShape)
    def get(self, request: Request, username: str) -> Response:
        """A reader, and how close their taste is to mine."""
        me, reader = request.user, lookups.known_reader(request.user, username)
        details: dict[str, object] = {
            "is_open": _is_open(request, reader),
            "my_follow": None,
            "match": None,
        }
        if isinstance(me, Reader) and me != reader:
            follow = follows_of(me).filter(followed=reader).first()
            details["my_follow"] = follow and _status(follow)
            [details["match"]] = matches_json(request, [match_with(me, reader)])
        return Response(reader_json(reader) | details)


class ReaderRatings(OpenApiView):
    @lists(SharedRatingShape, ShelfQuery)
    def get(self, request: Request, username: str) -> Response:
        """A reader's shelves, ratings and reviews, the last added first."""
        reader = lookups.known_reader(request.user, username)
        if not _is_open(request, reader):
            raise exceptions.PermissionDenied("Only this reader's followers see their ratings.")
        return shelf_page(request, shared_ratings_json, reader)


class MyFollows(ApiView):
    @lists(FollowShape)
    def get(self, request: ReaderRequest) -> Response:
        """Those whom I follow, or have asked to."""
        return newest_page(
            request,
            lambda _, found: [follow_json(f, f.followed) for f in found],
            follows_of,
            request.user,
        )


class MyFollow(ApiView):
    @extend_schema(request=None, responses=FollowShape)
    def put(self, request: ReaderRequest, username: str) -> Response:
        """Follow a public reader, or ask to follow one who approves their followers."""
        other = lookups.known_reader(request.user, username)
        return Response(follow_json(follows.follow(request.user, other), other))

    @no_content
    def delete(self, request: ReaderRequest, username: str) -> None:
        """Unfollow, or withdraw my request."""
        follows.unfollow(request.user, lookups.reader_within_reach(request.user, username))


class MyFollowers(ApiView):
    @lists(FollowShape)
    def get(self, request: ReaderRequest) -> Response:
        """Those who follow me, or have asked to."""
        return newest_page(
            request,
            lambda _, found: [follow_json(f, f.follower) for f in found],
            followers_of,
            request.user,
        )


class MyFollower(ApiView):
    @no_content
    def put(self, request: ReaderRequest, username: str) -> None:
        """Approve a request."""
        follows.approve(request.user, lookups.reader_within_reach(request.user, username))

    @no_content
    def delete(self, request: ReaderRequest, username: str) -> None:
        """Decline a request, or remove a follower."""
        follows.remove_follower(request.user, lookups.reader_within_reach(request.user, username))


class MyBlocks(ApiView):
    @lists(ReaderShape)
    def get(self, request: ReaderRequest) -> Response:
        """Those whom I have blocked."""
        return newest_page(
            request,
            lambda _, found: [reader_json(each.blocked) for each in found],
            blocks_of,
            request.user,
        )


class MyBlock(ApiView):
    @no_content
    def put(self, request: ReaderRequest, username: str) -> None:
        """Block a reader. Follows between us end, and neither sees anything of the other's."""
        follows.block(request.user, lookups.reader_within_reach(request.user, username))

    @no_content
    def delete(self, request: ReaderRequest, username: str) -> None:
        """Unblock."""
        follows.unblock(request.user, lookups.reader_within_reach(request.user, username))
