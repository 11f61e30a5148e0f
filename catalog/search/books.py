"""Searching: the latest index, plus small indexes in memory of the books changed since."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import tantivy
from django.db.models import QuerySet

from catalog.books.models import Book, BookQuerySet
from catalog.books.queries import withdrawn_ids
from catalog.collections.visible_books import books_with_isbn, findable_added_books
from catalog.core import folders
from catalog.core.prepared import prepared
from catalog.core.scripts import search_words
from catalog.ratings.counts import reader_counts
from catalog.ratings.models import Rating
from catalog.readers.visibility import Viewer
from catalog.search.documents import SCHEMA, documents, write_index
from catalog.search.indexing import MOST_RECENT_BOOKS
from catalog.search.models import FOLDER_KIND, INDEX_FORMAT, SearchIndex
from catalog.search.queries import attempts, in_catalog_or_among, not_withdrawn

MAX_QUERY = 200
MAX_RESULTS = 480
# For hits that turn out to be books which other readers have added.
SPARE = 12
_LOOKS_LIKE_CODE = re.compile(r"(?i)(isbn[-\d]*:?)?[\d\s-]{8,}x?|b[0-9a-z]{9}")


class Hit(NamedTuple):
    score: float
    book_id: int
    is_added: bool


def search_books(viewer: Viewer, text: str, limit: int, with_withdrawn: bool = False) -> list[int]:
    """Ids, best first."""
    text = text[:MAX_QUERY].strip()
    if _LOOKS_LIKE_CODE.fullmatch(text) and (books := books_with_isbn(text, viewer)):
        return [book.id for book in books if with_withdrawn or not book.is_withdrawn][:1]
    parts = search_words(text)
    if not parts:
        return []
    limit = min(limit, MAX_RESULTS)
    folder, revision = next(iter(_latest_index()), ("", -1))
    stored = _open(folder) if folder else None
    changes = _changes(viewer, revision if stored else -1)
    fresh = [_index_in_memory(frozenset(each)) for each in changes if each]
    changed = {book_id for each in changes for book_id, _ in each}
    # After a great change, and until the next index, some changed books are not among those.
    unindexed = withdrawn_ids() if len(changes[0]) == MOST_RECENT_BOOKS else []
    for attempt in attempts(parts):
        query = attempt if with_withdrawn else not_withdrawn(attempt, unindexed)
        hits = _visible_hits(viewer, stored, query, limit + len(changed)) if stored else []
        hits = [hit for hit in hits if hit.book_id not in changed]
        hits += [hit for searcher in fresh for hit in _hits(searcher, query, limit)]
        if hits:
            return [hit.book_id for hit in sorted(hits, key=lambda hit: -hit.score)[:limit]]
    return []


def _changes(viewer: Viewer, revision: int) -> list[list[tuple[int, int]]]:
    """Ids and revisions: of the catalog's books, and apart from those, of visible added ones."""
    latest = _changed_since(revision)
    in_catalog = [(book_id, number) for book_id, number, is_added in latest if not is_added]
    if len(in_catalog) == len(latest):
        return [in_catalog]
    if len(latest) == MOST_RECENT_BOOKS:
        # Added books may have taken the places of the catalog's.
        in_catalog = _changed_in_catalog(revision)
    return [in_catalog, _added_since(viewer, revision)]


def _visible_hits(
    viewer: Viewer, searcher: tantivy.Searcher, query: tantivy.Query, limit: int
) -> list[Hit]:
    """The best `limit` or more, however many books that the viewer may not see match better."""
    hits = _hits(searcher, query, limit + SPARE)
    added = [hit.book_id for hit in hits if hit.is_added]
    visible = set(_visible_among(viewer, added) if added else ())
    shown = [hit for hit in hits if not hit.is_added or hit.book_id in visible]
    if len(shown) >= limit or len(hits) < limit + SPARE:
        return shown
    # This reads through all added books, so it is only for searches that they crowd.
    return _hits(searcher, in_catalog_or_among(query, _visible_added(viewer)), limit)


@prepared
def _latest_index() -> QuerySet[SearchIndex, Any]:
    readable = SearchIndex.objects.filter(format=INDEX_FORMAT)
    return readable.order_by("-id").values_list("folder", "revision")[:1]


@prepared
def _changed_since(revision: int) -> QuerySet[Book, Any]:
    return _latest(Book.objects.get_queryset(), revision).values_list("id", "revision", "is_added")


@prepared
def _changed_in_catalog(revision: int) -> QuerySet[Book, Any]:
    return _latest(Book.objects.in_catalog(), revision).values_list("id", "revision")


@prepared
def _added_since(viewer: Viewer, revision: int) -> QuerySet[Book, Any]:
    visible = findable_added_books(viewer)
    return _latest(visible, revision).values_list("id", "revision")


def _latest(books: BookQuerySet, revision: int) -> QuerySet[Book]:
    return books.filter(revision__gt=revision).order_by("-revision")[:MOST_RECENT_BOOKS]


@prepared
def _visible_among(viewer: Viewer, ids: list[int]) -> QuerySet[Book, int]:
    return findable_added_books(viewer).filter(id__in=ids).values_list("id", flat=True)


@prepared
def _visible_added(viewer: Viewer) -> QuerySet[Book, int]:
    return findable_added_books(viewer).values_list("id", flat=True)


def _hits(searcher: tantivy.Searcher, query: tantivy.Query, limit: int) -> list[Hit]:
    hits = searcher.search(query, limit, count=False, weight_by_field="readers").hits
    addresses = [address for _, address in hits]
    fields = (searcher.fast_field_values(name, addresses) for name in ("id", "is_added"))
    return list(map(Hit._make, zip((score for score, _ in hits), *fields, strict=True)))


def _open(folder: str) -> tantivy.Searcher | None:
    path = folders.fetch(FOLDER_KIND, folder)
    try:
        return _searcher(path) if path else None
    except ValueError:
        # Removed this very moment.
        return None


@lru_cache(maxsize=1)
def _searcher(path: Path) -> tantivy.Searcher:
    return tantivy.Index.open(str(path)).searcher()


# The catalog's changes are one of these. Each set of added books that a viewer sees is another.
@lru_cache(maxsize=32)
def _index_in_memory(revisions: frozenset[tuple[int, int]]) -> tantivy.Searcher:
    ids = [book_id for book_id, _ in revisions]
    index = tantivy.Index(SCHEMA)
    readers = reader_counts(Rating.objects.filter(book__in=ids))
    write_index(index, documents(Book.objects.filter(id__in=ids), readers))
    index.reload()
    return index.searcher()
