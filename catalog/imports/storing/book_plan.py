"""Working out what a books file changes: which editions are new, and whose book each is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from catalog.books.models import Book, Edition
from catalog.books.names import Name, parse_name
from catalog.books.titles import parse_title
from catalog.books.works import Printing, Work, commonest, group_works


class EditionFields(NamedTuple):
    title: str
    author_name: str
    year: int | None
    publisher: str
    cover_url: str


class Details(NamedTuple):
    """What a file may say of the work rather than the edition."""

    series: str = ""
    volume: int | None = None
    subjects: str = ""
    description: str = ""


NO_DETAILS = Details()


@dataclass(slots=True)
class Member:
    """An edition, stored or to be, or a book that has none."""

    code: str
    fields: EditionFields
    edition_id: int | None = None
    book_id: int | None = None
    # It keeps its book, whatever the grouping says: the operator may have put it there.
    is_settled: bool = False
    # It stays in its book, and has no say in that book's title.
    is_pinned: bool = False
    is_changed: bool = False
    # For the stand-in of a row that has an ISBN too, that ISBN.
    twin: str = ""
    details: Details = NO_DETAILS
    # Its position among the file's rows.
    row: int | None = None


@dataclass(slots=True)
class PlannedBook:
    book_id: int | None
    work: Work
    members: list[Member] = field(default_factory=list)
    # Books that lose all their editions to this one.
    absorbs: tuple[int, ...] = ()
    # False if `work` is only that of a book which was merged into this one.
    is_described: bool = True


class Row(NamedTuple):
    code: str
    fields: EditionFields
    details: Details
    # A stand-in for the source's own id, or "".
    record: str


def plan_books(rows: Sequence[Row]) -> list[PlannedBook]:
    """Every book by an author whose rows bring anything new."""
    stored = {
        code: Member(code, EditionFields(*fields), edition_id, book_id, True, is_pinned)
        for code, edition_id, book_id, is_pinned, *fields in Edition.objects.order_by(
            "id"
        ).values_list("code", "id", "book", "is_pinned", *EditionFields._fields)
    }
    new = _apply_rows(rows, stored)
    name_of: Callable[[str], Name] = cache(parse_name)
    news = [m for m in stored.values() if m.is_changed or m.details != NO_DETAILS] + new
    if not news:
        return []
    known = [*stored.values(), *_books_without_editions()]
    families = {name_of(member.fields.author_name).family for member in news} if known else set()
    # A retitled edition may leave its book, which must then be described without it.
    retitled = {member.book_id for member in known if not member.is_settled}
    families |= {name_of(m.fields.author_name).family for m in known if m.book_id in retitled}
    vacated = retitled - {member.book_id for member in known if member.is_settled}
    members = [m for m in known if name_of(m.fields.author_name).family in families] + new

    printings = [
        Printing(parse_title(m.fields.title), name_of(m.fields.author_name), m.twin or m.code)
        for m in members
    ]
    planned: list[PlannedBook] = []
    existing: dict[int, PlannedBook] = {}
    for work in group_works(printings):
        group = [members[position] for position in work.members]
        homes = [member.book_id for member in group if member.is_settled]
        former = [m.book_id for m in group if m.book_id in vacated] if vacated else []
        vacated.difference_update(former)
        homes = homes or former[:1]
        if not homes:
            planned.append(PlannedBook(None, work, group))
            continue
        for member in group:
            book_id = member.book_id if member.is_settled else commonest(homes)
            assert book_id is not None
            book = existing.setdefault(book_id, PlannedBook(book_id, work, is_described=False))
            book.members.append(member)
            if member.book_id == book_id and not member.is_pinned and not book.is_described:
                book.work, book.is_described = work, True
            if member.book_id and member.book_id in former and member.book_id != book_id:
                existing[book_id].absorbs += (member.book_id,)
    return [*existing.values(), *planned]


def _apply_rows(rows: Sequence[Row], stored: dict[str, Member]) -> list[Member]:
    """Update the stored members, and return the new. A blank cell leaves what is stored."""
    new: list[Member] = []
    seen: dict[object, Member] = {}
    for at, (code, fields, details, record) in enumerate(rows):
        if earlier := seen.get(code or fields):
            if details != NO_DETAILS and earlier.details == NO_DETAILS:
                earlier.details = details
        else:
            seen[code or fields] = member = _apply_row(code, fields, stored, new)
            member.row, member.details = at, details
        if record and record not in seen:
            seen[record] = member = _apply_row(record, fields, stored, new)
            member.row, member.twin = at, code
    return new


def _apply_row(
    code: str, fields: EditionFields, stored: dict[str, Member], new: list[Member]
) -> Member:
    member = stored.get(code)
    if member is None:
        member = Member(code, fields, is_changed=True)
        new.append(member)
    elif fields != member.fields:
        merged = EditionFields._make(a or b for a, b in zip(fields, member.fields, strict=True))
        member.is_changed = merged != member.fields
        member.is_settled = member.is_pinned or merged[:2] == member.fields[:2]
        member.fields = merged
    return member


def _books_without_editions() -> list[Member]:
    bare = Book.objects.in_catalog().filter(editions=None)
    rows = bare.values_list("id", "title", "author__name", "year")
    return [
        Member("", EditionFields(title, author or "", year, "", ""), None, book_id, is_settled=True)
        for book_id, title, author, year in rows
    ]
