"""Working out what a books file changes: which editions are new, and whose book each is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from statistics import mode
from typing import NamedTuple

from catalog.books.models import Book, Edition
from catalog.books.names import Name, parse_name
from catalog.books.titles import parse_title
from catalog.books.works import Printing, Work, group_works


class EditionFields(NamedTuple):
    title: str
    author_name: str
    year: int | None
    publisher: str
    cover_url: str


class WorkDetails(NamedTuple):
    """What a file may say of the work rather than the edition."""

    series: str = ""
    volume: int | None = None
    subjects: str = ""
    description: str = ""


NO_DETAILS = WorkDetails()


@dataclass(slots=True)
class PlannedEdition:
    """An edition, stored or to be, or a book that has none."""

    code: str
    fields: EditionFields
    edition_id: int | None = None
    book_id: int | None = None
    # It keeps its book, whatever the grouping says: the operator may have put it there.
    keeps_book: bool = False
    # It stays in its book, and has no say in that book's title.
    is_pinned: bool = False
    is_changed: bool = False
    # For the stand-in of a row that has an ISBN too, that ISBN.
    row_isbn: str = ""
    details: WorkDetails = NO_DETAILS
    # Its position among the file's rows.
    row: int | None = None


@dataclass(slots=True)
class PlannedBook:
    book_id: int | None
    work: Work
    editions: list[PlannedEdition] = field(default_factory=list)
    # Books that lose all their editions to this one.
    absorbs: tuple[int, ...] = ()
    # False if `work` is only that of a book which was merged into this one.
    is_described: bool = True


class BookRow(NamedTuple):
    code: str
    fields: EditionFields
    details: WorkDetails
    # A stand-in for the source's own id, or "".
    record: str


def plan_books(rows: Sequence[BookRow]) -> list[PlannedBook]:
    """Every book by an author whose rows bring anything new."""
    stored = {
        code: PlannedEdition(code, EditionFields(*fields), edition_id, book_id, True, is_pinned)
        for code, edition_id, book_id, is_pinned, *fields in Edition.objects.order_by(
            "id"
        ).values_list("code", "id", "book", "is_pinned", *EditionFields._fields)
    }
    new = _apply_rows(rows, stored)
    name_of: Callable[[str], Name] = cache(parse_name)
    touched = [e for e in stored.values() if e.is_changed or e.details != NO_DETAILS] + new
    if not touched:
        return []
    known = [*stored.values(), *_books_without_editions()]
    families = set()
    if known:
        families = {name_of(edition.fields.author_name).family for edition in touched}
    # A retitled edition may leave its book, which must then be described without it.
    retitled = {edition.book_id for edition in known if not edition.keeps_book}
    families |= {name_of(e.fields.author_name).family for e in known if e.book_id in retitled}
    vacated = retitled - {edition.book_id for edition in known if edition.keeps_book}
    editions = [e for e in known if name_of(e.fields.author_name).family in families] + new

    printings = [
        Printing(parse_title(e.fields.title), name_of(e.fields.author_name), e.row_isbn or e.code)
        for e in editions
    ]
    planned: list[PlannedBook] = []
    existing: dict[int, PlannedBook] = {}
    for work in group_works(printings):
        group = [editions[position] for position in work.members]
        book_ids = [edition.book_id for edition in group if edition.keeps_book]
        former = [e.book_id for e in group if e.book_id in vacated] if vacated else []
        vacated.difference_update(former)
        book_ids = book_ids or former[:1]
        if not book_ids:
            planned.append(PlannedBook(None, work, group))
            continue
        for edition in group:
            book_id = edition.book_id if edition.keeps_book else mode(book_ids)
            assert book_id is not None
            book = existing.setdefault(book_id, PlannedBook(book_id, work, is_described=False))
            book.editions.append(edition)
            if edition.book_id == book_id and not edition.is_pinned and not book.is_described:
                book.work, book.is_described = work, True
            if edition.book_id and edition.book_id in former and edition.book_id != book_id:
                existing[book_id].absorbs += (edition.book_id,)
    return [*existing.values(), *planned]


def _apply_rows(rows: Sequence[BookRow], stored: dict[str, PlannedEdition]) -> list[PlannedEdition]:
    """Update the stored editions, and return the new. A blank cell leaves what is stored."""
    new: list[PlannedEdition] = []
    seen: dict[object, PlannedEdition] = {}
    for at, (code, fields, details, record) in enumerate(rows):
        if earlier := seen.get(code or fields):
            if details != NO_DETAILS and earlier.details == NO_DETAILS:
                earlier.details = details
        else:
            seen[code or fields] = edition = _apply_row(code, fields, stored, new)
            edition.row, edition.details = at, details
        if record and record not in seen:
            seen[record] = edition = _apply_row(record, fields, stored, new)
            edition.row, edition.row_isbn = at, code
    return new


def _apply_row(
    code: str, fields: EditionFields, stored: dict[str, PlannedEdition], new: list[PlannedEdition]
) -> PlannedEdition:
    edition = stored.get(code)
    if edition is None:
        edition = PlannedEdition(code, fields, is_changed=True)
        new.append(edition)
    elif fields != edition.fields:
        merged = EditionFields._make(a or b for a, b in zip(fields, edition.fields, strict=True))
        edition.is_changed = merged != edition.fields
        old = edition.fields
        is_renamed = merged.title != old.title or merged.author_name != old.author_name
        edition.keeps_book = edition.is_pinned or not is_renamed
        edition.fields = merged
    return edition


def _books_without_editions() -> list[PlannedEdition]:
    bare = Book.objects.in_catalog().filter(editions=None)
    rows = bare.values_list("id", "title", "author__name", "year")
    return [
        PlannedEdition(
            "", EditionFields(title, author or "", year, "", ""), None, book_id, keeps_book=True
        )
        for book_id, title, author, year in rows
    ]
