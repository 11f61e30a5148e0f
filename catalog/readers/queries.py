"""The reads of readers that requests make."""

from collections.abc import Iterable

from django.db.models import QuerySet

from catalog.core.prepared import prepared
from catalog.readers.models import Block, Device, Follow, Reader
from catalog.readers.visibility import Viewer


@prepared
def own_follows(reader: Reader, ids: list[int]) -> QuerySet[Follow]:
    return reader.follows.filter(followed__in=ids).select_related("followed__source")


def follows_of(reader: Reader) -> QuerySet[Follow]:
    return reader.follows.select_related("followed__source")


def followers_of(reader: Reader) -> QuerySet[Follow]:
    return reader.followers.select_related("follower__source", "followed")


def blocks_of(reader: Reader) -> QuerySet[Block]:
    return reader.blocks.select_related("blocked__source")


@prepared
def devices_with(digest: str) -> QuerySet[Device]:
    return Device.objects.select_related("user").filter(digest=digest)  # type: ignore[no-any-return]


@prepared
def known_by_name(viewer: Viewer, username: str) -> QuerySet[Reader]:
    return Reader.objects.known_to(viewer).filter(username=username)


@prepared
def _visible_ids(viewer: Viewer, ids: list[int]) -> QuerySet[Reader, int]:
    return Reader.objects.visible_to(viewer).filter(id__in=ids).values_list("id", flat=True)


def visible_among(viewer: Viewer, ids: Iterable[int]) -> list[int]:
    return sorted(_visible_ids(viewer, list(ids)))
