"""Admitting added books to the catalog, or keeping them out. Call these outside any lock."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import batched

from django.core.exceptions import ValidationError
from django.db.models import Count, Q

from catalog.books.matching import (
    AT_A_TIME,
    added_like,
    citation_of,
    find_books,
    same_works,
    set_keys,
)
from catalog.books.models import Book, BookQuerySet, Distinction, Edition
from catalog.books.writes import author_named
from catalog.core import bulk
from catalog.core.locks import lock_site
from catalog.readers.models import Reader
from catalog.site.models import record_change
from catalog.workflows.merging import merge_books
from catalog.workflows.vouching import VOUCHERS, Copies, Voucher

REJECTED_A_STEP = 1000


def gather_added_books(reader: Reader) -> None:
    """After an import, which may have made the reader one holder more of many books."""
    held = Q(added_by=reader) | Q(id__in=reader.ratings.values("book"))
    _admit_among(Book.objects.added().filter(held))


def admit_shared_books() -> None:
    """From time to time, for the books that readers found on each other's shelves."""
    _admit_among(Book.objects.added().alias(readers=Count("ratings")).filter(readers__gt=1))


def _admit_among(books: BookQuerySet) -> None:
    for some in batched(books.values_list("id", flat=True), AT_A_TIME, strict=False):
        admit_if_vouched_for(Book.objects.in_order(some))


def admit_if_vouched_for(books: Sequence[Book], vouchers: Sequence[Voucher] = VOUCHERS) -> None:
    # What the staff have turned down, only they can admit.
    works = [each for each in _works(books) if not any(copy.is_removed for copy in each)]
    for voucher in vouchers:
        vouched = {book.id: book for book in voucher(works)}
        waiting = []
        for copies in works:
            if chosen := next((vouched[each.id] for each in copies if each.id in vouched), None):
                _admit(chosen, copies)
            else:
                waiting.append(copies)
        works = waiting


def approve_books(books: Sequence[Book]) -> None:
    """On the staff's word. One that the catalog has already is merged into that."""
    _merge_into_catalog(books)
    chosen = Book.objects.by_id(book.id for book in books)
    for copies in _works([book for book in chosen.values() if book.is_added]):
        first = next(copy for copy in copies if copy.id in chosen)
        first.is_removed = first.is_hidden = False
        _admit(first, copies, by_staff=True)


def reject_books(ids: Iterable[int]) -> None:
    """They stay with their readers."""
    for some in batched(ids, REJECTED_A_STEP, strict=False):
        with bulk.pause(), lock_site():
            Book.objects.added().filter(id__in=some).update(is_removed=True)


def settle_added_books(books: BookQuerySet) -> None:
    """After an operator's import: those that the catalog now has become one with it."""
    _merge_into_catalog(list(books.for_lists()))


@lock_site()
def accept_into_catalog(book: Book) -> None:
    """It can then be found by anyone, and recommended."""
    if not Book.objects.outside_catalog().filter(id=book.id).exists():
        # It has just been admitted, merged or deleted, and saving this copy would undo that.
        return
    book.author = book.author or author_named(book.added_author)
    book.is_added, book.was_added, book.added_by, book.added_author = False, True, None, ""
    book.revision = record_change()
    set_keys(book)
    book.save()
    if book.isbn:
        fields = {"book": book, "title": citation_of(book).title, "author_name": book.author_name}
        Edition.objects.get_or_create(code=book.isbn, defaults=fields | {"year": book.year})


def _works(books: Sequence[Book]) -> list[Copies]:
    """Each of these added books, among everyone's copies of it."""
    alike = added_like(list(map(citation_of, books)), Book.objects.outside_catalog())
    wanted, copies = set(books), sorted({*alike, *books}, key=lambda book: book.id)
    works = [
        [copies[at] for at in sorted(each)] for each in same_works(list(map(citation_of, copies)))
    ]
    return [each for each in works if not wanted.isdisjoint(each)]


def _admit(book: Book, copies: Copies, by_staff: bool = False) -> None:
    with bulk.pause(), lock_site():
        if not by_staff and not Book.objects.added().filter(id=book.id).exists():
            return
        accept_into_catalog(book)
    for copy in copies:
        if copy != book:
            merge_unless_distinct(copy, book.id)


def _merge_into_catalog(books: Sequence[Book]) -> None:
    matches = find_books(list(map(citation_of, books)), None)
    for book, found in zip(books, matches, strict=True):
        if found:
            merge_unless_distinct(book, found.book_id)


def merge_unless_distinct(book: Book, heir_id: int) -> None:
    """Unless somebody has told the two apart, or either has gone meanwhile."""
    if Distinction.objects.filter(book=book.id, other=heir_id).exists():
        return
    with suppress(ValidationError, Book.DoesNotExist), bulk.pause(), lock_site():
        merge_books(Book.objects.outside_catalog().get(id=book.id), Book.objects.get(id=heir_id))
