"""Searching: the latest snapshot, plus a small index in memory of the books changed since."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import tantivy
from django.db.models import QuerySet

from catalog import folders
from catalog.books.models import Book
from catalog.prepared import prepared
from catalog.ratings.models import Rating
from catalog.readers.visibility import Viewer
from catalog.search.documents import SCHEMA, documents, write_index
from catalog.search.indexing import MOST_RECENT_BOOKS
from catalog.search.models import FOLDER_KIND, Snapshot
from catalog.search.queries import attempts
from catalog.text import words

MAX_QUERY = 200
MAX_RESULTS = 480
# For hits that turn out to be books which other readers have added.
SPARE = 12
_LOOKS_LIKE_CODE = re.compile(r"(?i)(isbn[-\d]*:?)?[\d\s-]{8,}x?|b[0-9a-z]{9}")


class Hit(NamedTuple):
    score: float
    book_id: int
    is_added: bool


def search_books(viewer: Viewer, text: str, limit: int) -> list[int]:
    """Ids, best first."""
    text = text[:MAX_QUERY].strip()
    if _LOOKS_LIKE_CODE.fullmatch(text) and (books := Book.objects.with_isbn(text, viewer)):
        return [books[0].id]
    parts = words(text)
    if not parts:
        return []
    limit = min(limit, MAX_RESULTS)
    folder, revision = next(iter(_latest_snapshot()), ("", -1))
    stored = _open(folder) if folder else None
    changed = dict(_changed_since(revision if stored else -1))
    fresh = _index_in_memory(frozenset(changed.items())) if changed else None
    for query in attempts(parts):
        hits = [
            hit
            for hit in _hits(stored, query, limit + len(changed) + SPARE)
            if hit.book_id not in changed
        ]
        hits += _hits(fresh, query, limit + SPARE)
        hidden = Book.objects.hidden_among([hit.book_id for hit in hits if hit.is_added], viewer)
        if hits := [hit for hit in hits if hit.book_id not in hidden]:
            return [hit.book_id for hit in sorted(hits, key=lambda hit: -hit.score)[:limit]]
    return []


@prepared
def _latest_snapshot() -> QuerySet[Snapshot, Any]:
    return Snapshot.objects.order_by("-id").values_list("folder", "revision")[:1]


@prepared
def _changed_since(revision: int) -> QuerySet[Book, Any]:
    recent = Book.objects.filter(revision__gt=revision).order_by("-revision")
    return recent.values_list("id", "revision")[:MOST_RECENT_BOOKS]


def _hits(searcher: tantivy.Searcher | None, query: tantivy.Query, limit: int) -> list[Hit]:
    if searcher is None:
        return []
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


@lru_cache(maxsize=1)
def _index_in_memory(revisions: frozenset[tuple[int, int]]) -> tantivy.Searcher:
    ids = [book_id for book_id, _ in revisions]
    index = tantivy.Index(SCHEMA)
    readers = Rating.objects.filter(book__in=ids).reader_counts()
    write_index(index, documents(Book.objects.filter(id__in=ids), readers))
    index.reload()
    return index.searcher()
