"""Finding what an address names. What the viewer may not see does not exist."""

from django.conf import settings
from django.db.models import BigIntegerField
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from rest_framework.request import Request

from catalog.books.models import Book
from catalog.collections.models import Collection
from catalog.collections.queries import visible_in_order
from catalog.collections.visible_books import keep_visible
from catalog.ratings.models import Rating
from catalog.readers.models import Reader
from catalog.readers.queries import known_by_name
from catalog.readers.visibility import Viewer
from catalog.site.models import Site


def book(viewer: Viewer, book_id: int) -> Book:
    """The id of a merged book leads to its heir."""
    # This id may come from the body of a request, which no URL converter has seen.
    found = Book.objects.heirs([book_id]) if book_id <= BigIntegerField.MAX_BIGINT else {}
    if not keep_visible(found.values(), viewer):
        raise Http404("There is no such book.")
    return found[book_id]


def known_reader(viewer: Viewer, username: str) -> Reader:
    return _only(known_by_name(viewer, username), "reader")


def reader_within_reach(reader: Reader, username: str) -> Reader:
    return get_object_or_404(Reader.objects.within_reach_of(reader), username=username)


def visible_collection(viewer: Viewer, collection_id: int) -> Collection:
    return _only(visible_in_order(viewer, [collection_id]), "collection")


def collection_within_reach(reader: Reader, collection_id: int) -> Collection:
    """For taking a score or a saving back, which must work after the collection has been hidden."""
    for rows in (reader.collection_ratings.all(), reader.saved_collections.all()):
        if row := rows.filter(collection=collection_id).first():
            return row.collection
    return visible_collection(reader, collection_id)


def own_collection(reader: Reader, collection_id: int) -> Collection:
    return get_object_or_404(reader.collections.all(), id=collection_id)


def visible_review(viewer: Viewer, review_id: int) -> Rating:
    return get_object_or_404(Rating.objects.reviews().visible_to(viewer), id=review_id)


def _only[T](found: list[T], noun: str) -> T:
    if not found:
        raise Http404(f"There is no such {noun}.")
    return found[0]


def site_of(request: HttpRequest | Request) -> Site:
    """Read once a request."""
    if "bookrec.site" not in request.META:
        request.META["bookrec.site"] = Site.load()
    return request.META["bookrec.site"]  # type: ignore[no-any-return]


def site_address(request: HttpRequest | Request) -> str:
    return str(settings.SITE_URL) or request.build_absolute_uri("/")[:-1]
