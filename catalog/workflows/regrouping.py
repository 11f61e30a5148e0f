"""Putting stored books right by today's rules for editions, which an import never does."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import F

from catalog.books.models import Book, Distinction, Edition
from catalog.books.printings import PrintingReader, with_facts
from catalog.books.works import Work, partition
from catalog.core.locks import lock_site
from catalog.site.models import record_change
from catalog.workflows.merging import merge_books, recount_copies, settle_books
from catalog.workflows.splitting import split_edition


class Part(NamedTuple):
    """Those editions of a book that are of one work."""

    work: Work
    edition_ids: list[int]


class Split(NamedTuple):
    book_id: int
    # The first stays, with what members have said of the book.
    parts: list[Part]


class Join(NamedTuple):
    # The oldest first, which the others are merged into.
    book_ids: list[int]
    work: Work


def find_mistakes() -> tuple[list[Split], list[Join]]:
    """What the operator has merged, split or told apart is no mistake."""
    works, parts = [], defaultdict(list)
    for work, editions_by_book in _works():
        works.append((work, sorted(editions_by_book)))
        for book_id, edition_ids in editions_by_book.items():
            parts[book_id].append(Part(work, edition_ids))
    mixed = Book.objects.by_id(pk for pk, found in parts.items() if len(found) > 1)
    splits = [Split(pk, _staying_first(mixed[pk], parts[pk])) for pk in sorted(mixed)]
    distinct = set(map(frozenset, Distinction.objects.values_list("book", "other")))
    joins = []
    for work, book_ids in works:
        joining: list[int] = []
        for pk in book_ids:
            if pk not in mixed and all(frozenset([pk, each]) not in distinct for each in joining):
                joining.append(pk)
        if len(joining) > 1:
            joins.append(Join(joining, work))
    return splits, joins


@lock_site()
def apply_split(split: Split) -> None:
    staying, *leaving = split.parts
    for part in leaving:
        editions = Edition.objects.filter(id__in=part.edition_ids, book=split.book_id)
        if lead := editions.filter(code=F("book__isbn")).first() or editions.first():
            old, book = lead.book, split_edition(lead)
            editions.update(book=book, is_pinned=True)
            _retitle(book.id, part.work)
            recount_copies(old, book)
            settle_books(old, book)
    _retitle(split.book_id, staying.work)


@lock_site()
def apply_join(join: Join) -> None:
    books = Book.objects.in_order(join.book_ids)
    for book in books[1:]:
        merge_books(book, Book.objects.get(id=books[0].id))


def _works() -> Iterator[tuple[Work, dict[int, list[int]]]]:
    """Each work, with the ids of its editions in each book."""
    editions = Edition.objects.filter(is_pinned=False, book__is_added=False).order_by("id")
    fields = ("id", "book", "title", "author_name", "format", "book__subjects")
    rows = list(editions.values_list(*fields, named=True))
    reader = PrintingReader()
    printings = [
        # With no author to compare, a book's editions are left together.
        with_facts(
            reader.read(row.title, row.author_name, str(row.book)),
            row.format,
            row.book__subjects,
            "",
        )
        for row in rows
    ]
    for work in partition(printings):
        editions_by_book = defaultdict(list)
        for member in work.members:
            editions_by_book[rows[member].book].append(rows[member].id)
        yield work, editions_by_book


def _staying_first(book: Book, parts: list[Part]) -> list[Part]:
    """Members rated the title that they saw."""
    return sorted(parts, key=lambda part: (part.work.title != book.title, -len(part.edition_ids)))


def _retitle(book_id: int, work: Work) -> None:
    books = Book.objects.filter(id=book_id, is_edited=False)
    books.update(title=work.title, revision=record_change())
