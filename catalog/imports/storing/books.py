"""Storing imported books and their editions."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd
from django.db.models import Count

from catalog.books.contributors import Contributor
from catalog.books.models import Book, Edition
from catalog.core import bulk
from catalog.core.frames import as_rows
from catalog.imports.report import RowOutcome, RowOutcomes
from catalog.imports.storing.book_fields import NO_BOOK, BookFields, describe, over_looked_up
from catalog.imports.storing.book_plan import (
    NO_DETAILS,
    BookRow,
    EditionFields,
    PlannedBook,
    WorkDetails,
    plan_books,
)
from catalog.imports.storing.credits import (
    CreditReader,
    ensure_authors,
    is_restated,
    replace_credits,
    stored_credits,
)
from catalog.imports.storing.mending import with_title_codes
from catalog.jobs.progress import Progress
from catalog.lookup.credit import supplied_fields
from catalog.ratings.models import SMALLEST_GROUP, Rating
from catalog.site.steps import step, update_in_steps
from catalog.workflows.merging import merge_books

_BOOKS_A_STEP = bulk.CHUNK_ROWS // 2


def import_books(rows: pd.DataFrame, progress: Progress) -> RowOutcomes:
    progress("Merging editions into books")
    rows = with_title_codes(rows)
    editions = as_rows(rows.rename(columns={"author": "author_name"}), EditionFields._fields)
    # Most rows have no details, and share one object for them.
    details = (
        NO_DETAILS if d == NO_DETAILS else WorkDetails(*d)
        for d in as_rows(rows, WorkDetails._fields)
    )
    fields = map(EditionFields._make, editions)
    codes, more_codes = rows.code.tolist(), rows.more_codes.tolist()
    plan = plan_books(list(map(BookRow, codes, fields, details, more_codes, strict=True)))
    people = list(map(CreditReader().of, plan))
    credited = (person.name for some in people for person in some)
    authors = ensure_authors(chain((book.work.author for book in plan), credited))
    outcomes = np.zeros(len(rows), np.int8)
    for start in range(0, len(plan), _BOOKS_A_STEP):
        progress("Saving books", 0.5 + 0.5 * start / len(plan))
        end = start + _BOOKS_A_STEP
        _write(plan[start:end], people[start:end], authors, outcomes)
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


def _write(
    plan: Sequence[PlannedBook],
    people: Sequence[list[Contributor]],
    authors: dict[str, int],
    outcomes: RowOutcomes,
) -> None:
    """Write books together with their editions, so that a crash leaves none without them."""
    ids = [book.book_id for book in plan if book.book_id]
    known = Book.objects.filter(id__in=ids)
    stored = {
        book_id: (BookFields(*fields), edited.split() if is_edited else None)
        for book_id, is_edited, edited, *fields in known.values_list(
            "id", "is_edited", "edited_fields", *BookFields._fields
        )
    }
    old_credits, looked_up = stored_credits(ids), supplied_fields(ids)
    new_ids = iter(bulk.reserve_ids(Book, sum(book.book_id not in stored for book in plan)))
    new_books, changed_books, new_editions, changed_editions, credits = [], [], [], [], {}
    for book, its_people in zip(plan, people, strict=True):
        old, edited = stored.get(book.book_id or 0, (NO_BOOK, None))
        is_new, fields = old is NO_BOOK, describe(book, authors, old, edited)
        if book.book_id in looked_up:
            fields = over_looked_up(fields, book, old, looked_up[book.book_id])
        book_id = next(new_ids) if is_new else book.book_id
        assert book_id is not None
        is_changed = fields != old
        if edited is None and book.is_described:
            before = old_credits.get(book_id, [])
            after = [(authors[each.name.key], each.role) for each in its_people]
            is_blank = fields.author_id == old.author_id and not is_restated(book, before, after)
            if after != before and not is_blank:
                credits[book_id], is_changed = after, True
        if is_new:
            new_books.append((*fields, book_id))
        elif is_changed or any(edition.code and edition.is_changed for edition in book.editions):
            changed_books.append((*fields, book_id))
        for edition in book.editions:
            if edition.row is None:
                continue
            is_added = edition.edition_id is None
            if is_added:
                new_editions.append((edition.code, book_id, *edition.fields))
            elif edition.is_changed:
                changed_editions.append((book_id, *edition.fields, edition.edition_id))
            # A twin is only another code, unless its book is new too.
            if is_added and (is_new or not edition.is_twin):
                outcomes[edition.row] = RowOutcome.CREATED
            elif edition.is_changed or (is_changed and edition.details != NO_DETAILS):
                outcomes[edition.row] = outcomes[edition.row] or RowOutcome.UPDATED
    if not (new_books or changed_books):
        return
    with step() as revision:
        columns = ["revision", *BookFields._fields]
        bulk.insert(Book, [*columns, "id"], [(revision, *row) for row in new_books])
        bulk.update(Book, columns, [(revision, *row) for row in changed_books])
        bulk.insert(Edition, ["code", "book_id", *EditionFields._fields], new_editions)
        bulk.update(Edition, ["book_id", *EditionFields._fields], changed_editions)
        replace_credits(credits)
