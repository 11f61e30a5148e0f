"""Which books a viewer may see.

All of the catalog's are public. A book outside the catalog shows only through a rating or a
collection that the viewer may see, which is why this rule lives above those.
"""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q

from catalog.books.codes import code_or_none
from catalog.books.models import IDS_A_QUERY, Book, BookQuerySet
from catalog.books.queries import books_with_code
from catalog.collections.models import Item
from catalog.ratings.models import Rating
from catalog.readers.visibility import Viewer


def visible_added_books(viewer: Viewer) -> BookQuerySet:
    ratings = Rating.objects.votes().visible_to(viewer).filter(book=OuterRef("id"))
    items = Item.objects.visible_to(viewer).filter(book=OuterRef("id"))
    own = Q(added_by=viewer.pk) if viewer.pk else Q()
    return Book.objects.outside_catalog().filter(own | Exists(ratings) | Exists(items))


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
    return keep_visible(books_with_code(code), viewer) if code else []
