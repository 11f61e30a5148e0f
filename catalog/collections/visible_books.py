"""Which books a viewer may see.

All of the catalog's are public. A book outside the catalog shows only through a rating or a
collection that the viewer may see, which is why this rule lives above those.
"""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q, QuerySet

from catalog.books.codes import code_or_none
from catalog.books.models import IDS_A_QUERY, Book, BookQuerySet
from catalog.books.queries import books_with_code
from catalog.collections.models import Item
from catalog.ratings.models import Rating
from catalog.readers.models import Reader, is_known_to_staff
from catalog.readers.visibility import Viewer


def visible_added_books(viewer: Viewer) -> BookQuerySet:
    ratings = Rating.objects.votes().visible_to(viewer)
    return _shown_by(viewer, ratings, Item.objects.visible_to(viewer))


def findable_added_books(viewer: Viewer) -> BookQuerySet:
    """Those that a search may offer. A stranger's words are not put before everyone."""

    def is_near(reader: str) -> Q:
        near = is_known_to_staff(f"{reader}__")
        if isinstance(viewer, Reader):
            near |= Q((reader, viewer.pk)) | Q((f"{reader}__in", viewer.followed_ids()))
        return near

    ratings = Rating.objects.votes().visible_to(viewer).filter(is_near("reader"))
    items = Item.objects.visible_to(viewer).filter(is_near("collection__owner"))
    return _shown_by(viewer, ratings, items)


def _shown_by(viewer: Viewer, ratings: QuerySet[Rating], items: QuerySet[Item]) -> BookQuerySet:
    own, here = Q(added_by=viewer.pk) if viewer.pk else Q(), Q(book=OuterRef("id"))
    shown = own | Exists(ratings.filter(here)) | Exists(items.filter(here))
    return Book.objects.outside_catalog().filter(shown)


def keep_visible(books: Iterable[Book], viewer: Viewer) -> list[Book]:
    """It costs no query unless one of the books is outside the catalog."""
    books = list(books)
    added = [book.id for book in books if book.is_added]
    visible: set[int] = set()
    for start in range(0, len(added), IDS_A_QUERY):
        some = visible_added_books(viewer).filter(id__in=added[start : start + IDS_A_QUERY])
        visible.update(some.values_list("id", flat=True))
    return [book for book in books if not book.is_added or book.id in visible]


def books_with_isbn(text: str, viewer: Viewer) -> list[Book]:
    """The catalog's book comes before any that readers have added."""
    code = code_or_none(text)
    books = books_with_code(code) if code else []
    added = [book.id for book in books if book.is_added]
    findable = set(findable_added_books(viewer).filter(id__in=added)) if added else set()
    return [book for book in books if not book.is_added or book in findable]
