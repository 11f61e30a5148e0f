"""Finding collections, straight from the database, so that who may see them is always current."""

from typing import Any

from django.db.models import Case, Q, QuerySet, Value, When
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan

from catalog.collections.models import Collection, Item
from catalog.core.prepared import Span, prepared
from catalog.core.scripts import search_words
from catalog.readers.visibility import Viewer
from catalog.search.books import MAX_QUERY, search_books
from catalog.search.queries import MOST_WORDS

# A bestseller is among the Favourites of thousands, and one of those is much like another.
MOST_FAVOURITES = 120


def find_collections(
    viewer: Viewer,
    span: Span,
    text: str = "",
    owner: str | None = None,
    saved: bool = False,
    with_books: bool = False,
) -> list[Collection]:
    """The latest first. A search gives those with its every word, and then those with that book."""
    parts = search_words(text[:MAX_QUERY])[:MOST_WORDS]
    if text and not parts:
        return []
    book_id = next(iter(search_books(viewer, text, 1, with_withdrawn=True)), 0) if parts else 0
    is_about_favourites = all(part in "favourites" for part in parts)
    return _find(viewer, span, owner, saved, with_books, book_id, is_about_favourites, *parts)


@prepared
def _find(
    viewer: Viewer,
    span: Span,
    owner: str | None,
    saved: bool,
    with_books: bool,
    book_id: int,
    is_about_favourites: bool,
    *parts: str,
) -> QuerySet[Collection]:
    found = Collection.objects.visible_to(viewer).for_lists().latest_first()
    found = found if owner is None else found.filter(owner__username=owner)
    found = found.filter(saves__reader=viewer.pk or 0) if saved else found
    found = found.with_books_for(viewer) if with_books else found
    if not parts:
        return found[span]
    named = Q(*(GreaterThan(StrIndex("words", Value(part)), 0) for part in parts))
    # SQLite uses an index for this, and not for NOT.
    titled = Collection.objects.filter(named, is_favourites__in=[False, is_about_favourites])
    holding: Any = Item.objects.visible_to(viewer).filter(book=book_id).values("collection")
    by_hand, drawn = holding.filter(added_at__isnull=False), holding[:MOST_FAVOURITES]
    found = found.filter(Q(id__in=titled.values("id")) | Q(id__in=by_hand) | Q(id__in=drawn))
    return found.order_by(Case(When(named, then=0), default=1), *found.query.order_by)[span]
