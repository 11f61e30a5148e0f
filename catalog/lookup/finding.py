"""A reader looks for a book in Open Library, and adds it. Call these outside any lock."""

import hashlib
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.utils import timezone

from catalog.books.codes import code_or_none, long_form
from catalog.books.matching import find_books
from catalog.books.models import Book
from catalog.collections.visible_books import findable_added_books
from catalog.lookup.facts import Facts
from catalog.lookup.fetching import Unavailable
from catalog.lookup.filling import agrees, fill_in
from catalog.lookup.joining import admit, credit_coauthors, lists_holdings
from catalog.lookup.open_library import OpenLibrary
from catalog.lookup.pacing import Busy
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility
from catalog.workflows.adding import add_book

RESULTS = 8
REMEMBERED_SECONDS = 3600
# Of a web process's threads, so many may wait for Open Library. The others serve the site.
MOST_WAITING = 3
OPEN_LIBRARY = OpenLibrary(patience=3, seconds=8)

_waiting = threading.BoundedSemaphore(MOST_WAITING)


class Result(NamedTuple):
    # An ISBN, or Open Library's id of an edition or a work.
    key: str
    facts: Facts
    # If the site has it already.
    book_id: int | None


def search(reader: Reader, text: str) -> list[Result]:
    """By title, author or ISBN. Raises `Unavailable`."""
    found = _search(text)
    citations = [facts.citation for facts in found.values()]
    here = find_books(citations, findable_added_books(reader), reader.id)
    return [
        Result(key, facts, match.book_id if match else None)
        for (key, facts), match in zip(found.items(), here, strict=True)
    ]


def add(reader: Reader, key: str) -> tuple[Book, bool]:
    """Returns the book, and whether it is new. Raises `Unavailable`."""
    facts = cache.get(_cache_key("book", key)) or _look_up(key)
    ask_again_at = None
    try:
        with _waiting_thread():
            facts = OPEN_LIBRARY.with_description(facts)
    except Unavailable:
        # The book is added all the same, and the background job looks for the rest.
        ask_again_at = timezone.now()
    book, is_new = add_book(reader, facts.citation)
    # The reader chose the record, and has no say in the facts of the catalog's own books.
    if (is_new or book.is_added) and agrees(book, facts):
        found = {book.id: facts}
        fill_in(found, ask_again_at=ask_again_at)
        if book.is_added and reader.visibility != Visibility.PRIVATE:
            admit(found)
        credit_coauthors(found)
    return Book.objects.heirs([book.id])[book.id], is_new


def joins_catalog(reader: Reader) -> bool:
    """Whether what this reader adds from Open Library is there for everyone."""
    return reader.visibility != Visibility.PRIVATE and not lists_holdings()


def _search(text: str) -> dict[str, Facts]:
    # Its query language has operators in capitals and in punctuation.
    query = " ".join(re.sub(r'[\x00-\x1f+\-&|!(){}\[\]^"~*?:\\/]', " ", text).lower().split())
    isbn = _isbn_in(text)
    if not query:
        return {}
    key = _cache_key("search", isbn or query)
    found: dict[str, Facts] | None = cache.get(key)
    if found is None:
        with _waiting_thread():
            if isbn:
                found = OPEN_LIBRARY.by_isbn([isbn])
            else:
                results = OPEN_LIBRARY.search(RESULTS, q=query)
                found = {facts.edition_id or facts.work_id: facts for facts in results}
        cache.set(key, found, REMEMBERED_SECONDS)
        for each, facts in found.items():
            cache.set(_cache_key("book", each), facts, REMEMBERED_SECONDS)
    return found


def _look_up(key: str) -> Facts:
    found = []
    if _isbn_in(key):
        found = list(_search(key).values())
    elif re.fullmatch(r"OL[0-9]{1,15}[MW]", key):
        query = f"edition_key:{key}" if key.endswith("M") else f"key:/works/{key}"
        with _waiting_thread():
            found = OPEN_LIBRARY.search(1, q=query)
    if not found:
        raise ValidationError("Open Library does not have that book.", "not-in-open-library")
    return found[0]


def _isbn_in(text: str) -> str:
    code = code_or_none(text) or ""
    return code if long_form(code) and len(text) >= 9 else ""


def _cache_key(kind: str, text: str) -> str:
    return f"open-library:{kind}:{hashlib.sha256(text.encode()).hexdigest()}"


@contextmanager
def _waiting_thread() -> Iterator[None]:
    if not _waiting.acquire(blocking=False):
        raise Busy("Too many readers are waiting for Open Library.")
    try:
        yield
    finally:
        _waiting.release()
