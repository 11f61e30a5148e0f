"""Working out what a books file changes: which editions are new, and whose book each is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from statistics import mode
from typing import NamedTuple

from catalog.books.codes import is_copy
from catalog.books.models import Book, Edition
from catalog.books.printings import Printing, PrintingReader, with_facts
from catalog.books.works import Work, group_works


class EditionFields(NamedTuple):
    title: str
    author_name: str
    year: int | None
    publisher: str
    cover_url: str
    language: str = ""
    format: str = ""


class WorkDetails(NamedTuple):
    """What a file may say of the work rather than the edition."""

    series: str = ""
    volume: int | None = None
    subjects: str = ""
    description: str = ""
    other_titles: str = ""
    pages: int | None = None
    audience: str = ""
    call_number: str = ""
    class_numbers: str = ""
    contributors: str = ""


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
    has_new_author: bool = False
    # It is another code of a row, and not the first.
    is_twin: bool = False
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
    # Its other ISBNs, and stand-ins for the source's own id and for barcodes.
    more_codes: tuple[str, ...]


def filled[Values: (EditionFields, WorkDetails)](values: Values, others: Values) -> Values:
    """With the others in place of its blanks."""
    return type(values)._make(a or b for a, b in zip(values, others, strict=True))


def plan_books(rows: Sequence[BookRow]) -> list[PlannedBook]:
    """Every book by an author whom the rows name."""
    stored = {
        code: PlannedEdition(code, EditionFields(*fields), edition_id, book_id, True, is_pinned)
        for code, edition_id, book_id, is_pinned, *fields in Edition.objects.order_by(
            "id"
        ).values_list("code", "id", "book", "is_pinned", *EditionFields._fields)
    }
    new = _apply_rows(rows, stored)
    touched = [e for e in stored.values() if e.row is not None or e.is_changed] + new
    if not touched:
        return []
    known = [*stored.values(), *_books_without_editions()]
    retitled = {edition.book_id for edition in known if not edition.keeps_book}
    vacated = retitled - {edition.book_id for edition in known if edition.keeps_book}
    # A retitled edition may leave its book, which must then be described without it.
    touched += [edition for edition in known if edition.book_id in retitled]
    reader = PrintingReader()
    editions = _by_the_same_people(known, touched, reader) + new
    printings = _read_printings(editions, rows, reader)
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


def _by_the_same_people(
    known: list[PlannedEdition], touched: list[PlannedEdition], reader: PrintingReader
) -> list[PlannedEdition]:
    if not known:
        return []
    makers = {reader.makers(e.fields.title, e.fields.author_name) for e in touched}
    families = {name.family for first, others in makers for name in (first, *others)}
    return [
        e
        for e in known
        if reader.makers(e.fields.title, e.fields.author_name).first.family in families
    ]


def _read_printings(
    editions: list[PlannedEdition], rows: Sequence[BookRow], reader: PrintingReader
) -> list[Printing]:
    ties = _ties(rows)
    # A row's ISBNs, id and barcodes are editions with one title, which is read once.
    read_once, printings = cache(reader.read), []
    for e in editions:
        read = read_once if e.row is not None and rows[e.row].more_codes else reader.read
        printings.append(read(e.fields.title, e.fields.author_name, ties.get(e.code, e.code)))
    namesakes = Counter(
        each.title.key for each, e in zip(printings, editions, strict=True) if not e.is_twin
    )
    for at, edition in enumerate(editions):
        details = NO_DETAILS if edition.row is None else rows[edition.row].details
        has_facts = edition.fields.format or details is not NO_DETAILS
        # The rest is slow to read, and matters only between editions of one title.
        if has_facts and namesakes[printings[at].title.key] > 1:
            facts = edition.fields.format, details.subjects, details.contributors
            printings[at] = with_facts(printings[at], *facts)
    return printings


def _apply_rows(rows: Sequence[BookRow], stored: dict[str, PlannedEdition]) -> list[PlannedEdition]:
    """Update the stored editions, and return the new. A blank cell leaves what is stored."""
    # Of several rows for one code the first counts, and the others fill its blanks.
    firsts: dict[str, tuple[int, EditionFields, WorkDetails]] = {}
    for at, (code, fields, details, _) in enumerate(rows):
        if earlier := firsts.get(code):
            firsts[code] = earlier[0], filled(earlier[1], fields), filled(earlier[2], details)
        else:
            firsts[code] = at, fields, details
    new: list[PlannedEdition] = []
    seen: dict[str, PlannedEdition] = {}
    for code, (at, fields, details) in firsts.items():
        seen[code] = edition = _apply_row(code, fields, stored, new)
        edition.row, edition.details = at, details
    for at, row in enumerate(rows):
        for code in row.more_codes:
            if code not in seen:
                seen[code] = edition = _apply_row(code, seen[row.code].fields, stored, new)
                edition.row, edition.is_twin = at, True
    _retitle_copies(stored)
    return new


def _retitle_copies(stored: dict[str, PlannedEdition]) -> None:
    """Copies that the rows leave out follow their book's correction, or they would split it."""
    corrected = {e.book_id: e for e in stored.values() if not e.keeps_book}
    if not corrected:
        return
    staying = {e.book_id for e in stored.values() if e.keeps_book and not _is_unlisted_copy(e)}
    for edition in filter(_is_unlisted_copy, stored.values()):
        if edition.book_id not in staying and (other := corrected.get(edition.book_id)):
            edition.fields, edition.row = other.fields, other.row
            edition.is_twin, edition.is_changed, edition.keeps_book = True, True, False


def _is_unlisted_copy(edition: PlannedEdition) -> bool:
    return edition.row is None and not edition.is_pinned and is_copy(edition.code)


def _ties(rows: Sequence[BookRow]) -> dict[str, str]:
    """One code for all that rows put together, which makes one book of those with no author."""
    links: dict[str, str] = {}

    def last(code: str) -> str:
        while code in links:
            # Each walk halves the way for the next.
            links[code] = links.get(links[code], links[code])
            code = links[code]
        return code

    for row in rows:
        for code in row.more_codes:
            if (end := last(code)) != (other := last(row.code)):
                links[end] = other
    return {code: last(code) for code in list(links)}


def _apply_row(
    code: str, fields: EditionFields, stored: dict[str, PlannedEdition], new: list[PlannedEdition]
) -> PlannedEdition:
    edition = stored.get(code)
    if edition is None:
        edition = PlannedEdition(code, fields, is_changed=True)
        new.append(edition)
    elif fields != edition.fields:
        merged = filled(fields, edition.fields)
        edition.is_changed = merged != edition.fields
        old = edition.fields
        edition.has_new_author = merged.author_name != old.author_name
        is_renamed = merged.title != old.title or edition.has_new_author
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
