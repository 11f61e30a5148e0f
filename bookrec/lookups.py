"""Finding what an address names. What the viewer may not see does not exist."""

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls.converters import StringConverter

from catalog.books.models import Book
from catalog.collections.models import Collection
from catalog.libraries.models import Upload
from catalog.ratings.models import Rating
from catalog.readers.models import Reader
from catalog.readers.visibility import Viewer


class UsernameConverter(StringConverter):
    regex = "[A-Za-z0-9_.-]{1,40}"

    def to_python(self, value: str) -> str:
        return value.lower()


def book(viewer: Viewer, book_id: int) -> Book:
    """The id of a merged book leads to its heir."""
    found = Book.objects.heirs([book_id]) if book_id < 2**63 else {}
    if not Book.objects.shown(found.values(), viewer):
        raise Http404("There is no such book.")
    return found[book_id]


def known_reader(viewer: Viewer, username: str) -> Reader:
    return get_object_or_404(Reader.objects.known_to(viewer), username=username)


def reader_within_reach(reader: Reader, username: str) -> Reader:
    return get_object_or_404(Reader.objects.within_reach_of(reader), username=username)


def visible_collection(viewer: Viewer, collection_id: int) -> Collection:
    visible = Collection.objects.visible_to(viewer).select_related("owner__source")
    return get_object_or_404(visible, id=collection_id)


def own_collection(reader: Reader, collection_id: int) -> Collection:
    return get_object_or_404(reader.collections.all(), id=collection_id)


def visible_review(viewer: Viewer, review_id: int) -> Rating:
    return get_object_or_404(Rating.objects.reviews().visible_to(viewer), id=review_id)


def uploads_of(reader: Reader) -> QuerySet[Upload]:
    return reader.uploads.defer("content").select_related("job")
