"""Storing imported books, editions and authors."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from django.db.models import Count

from catalog.books.codes import is_stand_in
from catalog.books.models import Author, Book, Edition
from catalog.books.names import Name, best_spelling
from catalog.core import bulk
from catalog.core.frames import as_rows
from catalog.imports.report import RowOutcome, RowOutcomes
from catalog.imports.storing.book_plan import (
    NO_DETAILS,
    BookRow,
    EditionFields,
    PlannedBook,
    WorkDetails,
    plan_books,
)
from catalog.jobs.progress import Progress
from catalog.ratings.models import SMALLEST_GROUP, Rating
from catalog.site.steps import step, update_in_steps
from catalog.workflows.merging import merge_books

_BOOKS_A_STEP = bulk.CHUNK_ROWS // 2


class BookFields(NamedTuple):
    title: str = ""
    author_id: int | None = None
    year: int | None = None
    isbn: str = ""
    cover_url: str = ""
    series: str = ""
    volume: int | None = None
    subjects: str = ""
    description: str = ""


_NO_BOOK = BookFields()


def import_books(rows: pd.DataFrame, progress: Progress) -> RowOutcomes:
    progress("Merging editions into books")
    editions = as_rows(rows, ["title", "author", "year", "publisher", "cover_url"])
    # Most rows have no details, and share one object for them.
    details = (
        NO_DETAILS if d == NO_DETAILS else WorkDetails(*d)
        for d in as_rows(rows, WorkDetails._fields)
    )
    book_rows = map(
        BookRow, rows.code, map(EditionFields._make, editions), details, rows.record, strict=True
    )
    plan = plan_books(list(book_rows))
    authors = _ensure_authors(book.work.author for book in plan)
    outcomes = np.zeros(len(rows), np.int8)
    for start in range(0, len(plan), _BOOKS_A_STEP):
        progress("Saving books", 0.5 + 0.5 * start / len(plan))
        _write(plan[start : start + _BOOKS_A_STEP], authors, outcomes)
    for book in plan:
        if book.absorbs and book.book_id:
            for emptied in Book.objects.filter(id__in=book.absorbs, editions=None):
                merge_books(emptied, Book.objects.get(id=book.book_id))
    return outcomes


def choose_lead_editions() -> None:
    """Give each book of several editions the ISBN and cover of the most read."""
    editions_of_each = Edition.objects.printed().values("book").annotate(n=Count("id"))
    several = editions_of_each.filter(n__gt=1).values("book")
    reads = Rating.objects.filter(book__in=several).values_list("code").annotate(n=Count("id"))
    # In whole groups, so that one more private borrower does not change the cover.
    readers = {code: count // SMALLEST_GROUP for code, count in reads}
    editions = Edition.objects.printed().filter(book__in=several)
    fields = ("code", "cover_url", "book", "book__isbn", "book__cover_url")
    least_read_first = sorted(
        editions.values_list(*fields, named=True),
        key=lambda edition: (readers.get(edition.code, 0), edition.code == edition.book__isbn),
    )
    leads = {edition.book: edition for edition in least_read_first}
    changed = [
        (lead.code, lead.cover_url or lead.book__cover_url, lead.book)
        for lead in leads.values()
        if lead.code != lead.book__isbn
    ]
    update_in_steps(Book, ["isbn", "cover_url"], changed)


def _ensure_authors(names: Iterable[Name]) -> dict[str, int]:
    ids = dict(Author.objects.values_list("key", "id"))
    spellings = defaultdict(list)
    for name in names:
        if name.key and name.key not in ids:
            spellings[name.key].append(name.display)
    new = dict(zip(spellings, bulk.reserve_ids(Author, len(spellings)), strict=True))
    rows = [
        (new[key], key, found[0] if len(found) == 1 else best_spelling(found))
        for key, found in spellings.items()
    ]
    for start in range(0, len(rows), bulk.CHUNK_ROWS):
        with step():
            bulk.insert(Author, ["id", "key", "name"], rows[start : start + bulk.CHUNK_ROWS])
    return ids | new


def _write(plan: Sequence[PlannedBook], authors: dict[str, int], outcomes: RowOutcomes) -> None:
    """Write books together with their editions, so that a crash leaves none without them."""
    known = Book.objects.filter(id__in=[book.book_id for book in plan if book.book_id])
    stored = {
        book_id: (BookFields(*fields), is_edited)
        for book_id, is_edited, *fields in known.values_list("id", "is_edited", *BookFields._fields)
    }
    new_ids = iter(bulk.reserve_ids(Book, sum(book.book_id not in stored for book in plan)))
    new_books, changed_books, new_editions, changed_editions = [], [], [], []
    for book in plan:
        old, is_edited = stored.get(book.book_id or 0, (_NO_BOOK, False))
        is_new, fields = old is _NO_BOOK, _describe(book, authors, old)
        if not is_new and not book.is_described:
            blanks = {name: getattr(fields, name) for name in ("isbn", "subjects", "description")}
            fields = old._replace(**{name: getattr(old, name) or blanks[name] for name in blanks})
        elif is_edited:
            fields = old._replace(isbn=fields.isbn, cover_url=fields.cover_url)
        book_id = next(new_ids) if is_new else book.book_id
        if is_new:
            new_books.append((*fields, book_id))
        elif fields != old or any(edition.code and edition.is_changed for edition in book.editions):
            changed_books.append((*fields, book_id))
        for edition in book.editions:
            if edition.row is None:
                continue
            if edition.code and edition.edition_id is None:
                new_editions.append((edition.code, book_id, *edition.fields))
                if edition.row_isbn and not is_new:
                    # It is only another id for a book that the catalog has.
                    outcomes[edition.row] = outcomes[edition.row] or RowOutcome.UPDATED
                else:
                    outcomes[edition.row] = RowOutcome.CREATED
            elif edition.code and edition.is_changed:
                changed_editions.append((book_id, *edition.fields, edition.edition_id))
                outcomes[edition.row] = outcomes[edition.row] or RowOutcome.UPDATED
            elif fields != old and (not edition.code or edition.details != NO_DETAILS):
                outcomes[edition.row] = RowOutcome.CREATED if is_new else RowOutcome.UPDATED
    if not (new_books or changed_books):
        return
    with step() as revision:
        columns = ["revision", *BookFields._fields]
        bulk.insert(Book, [*columns, "id"], [(revision, *row) for row in new_books])
        bulk.update(Book, columns, [(revision, *row) for row in changed_books])
        bulk.insert(Edition, ["code", "book_id", *EditionFields._fields], new_editions)
        bulk.update(Edition, ["book_id", *EditionFields._fields], changed_editions)


def _describe(book: PlannedBook, authors: dict[str, int], old: BookFields) -> BookFields:
    """What the file states comes first, then what titles imply, then what is stored."""
    work = book.work
    year, isbn, cover_url, stated = None, "", "", NO_DETAILS
    for edition in book.editions:
        fields = edition.fields
        if fields.year and (year is None or fields.year < year):
            year = fields.year
        is_printed = edition.code and not is_stand_in(edition.code)
        if is_printed and (not isbn or edition.code == old.isbn):
            isbn, cover_url = edition.code, fields.cover_url or cover_url
        cover_url = cover_url or fields.cover_url
        if edition.details is not NO_DETAILS:
            stated = WorkDetails._make(a or b for a, b in zip(stated, edition.details, strict=True))
    return BookFields(
        work.title,
        authors.get(work.author.key),
        year,
        isbn,
        cover_url or old.cover_url,
        stated.series or work.series or old.series,
        stated.volume or work.volume or old.volume,
        stated.subjects or old.subjects,
        stated.description or old.description,
    )
