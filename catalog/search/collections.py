"""Searching collections, straight from the database, so that who may see them is always current."""

from django.db.models import Case, Q, When

from catalog.collections.models import Collection, CollectionQuerySet, Item
from catalog.readers.visibility import Viewer
from catalog.search.books import MAX_QUERY, search_books
from catalog.search.queries import MOST_WORDS
from catalog.text import words


def search_collections(viewer: Viewer, text: str) -> CollectionQuerySet:
    """Those with every word in their title or description, and then those with that book."""
    parts = words(text[:MAX_QUERY])[:MOST_WORDS]
    if not parts:
        return Collection.objects.none()
    named = Q(*(Q(words__contains=part) for part in parts))
    holding = Item.objects.filter(book__in=search_books(viewer, text, 1)).values("collection")
    found = Collection.objects.visible_to(viewer).filter(named | Q(id__in=holding))
    named_first = Case(When(named, then=0), default=1)
    return found.order_by(named_first, "is_favourites", "-changed_at", "-id")
