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
    is_changed: bool = False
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


def plan_books(rows: Sequence[tuple[str, EditionFields, Details]]) -> list[PlannedBook]:
    """Every book by an author whose rows bring anything new."""
    stored = {
        code: Member(code, EditionFields(*fields), edition_id, book_id, is_settled=True)
        for code, edition_id, book_id, *fields in Edition.objects.order_by("id").values_list(
            "code", "id", "book", *EditionFields._fields
        )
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
        Printing(parse_title(m.fields.title), name_of(m.fields.author_name), m.code)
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
            existing.setdefault(book_id, PlannedBook(book_id, work)).members.append(member)
            if member.book_id and member.book_id in former and member.book_id != book_id:
                existing[book_id].absorbs += (member.book_id,)
    return [*existing.values(), *planned]


def _apply_rows(
    rows: Sequence[tuple[str, EditionFields, Details]], stored: dict[str, Member]
) -> list[Member]:
    """Update the stored members, and return the new. A blank cell leaves what is stored."""
    new, seen = [], set()
    for at, (code, fields, details) in enumerate(rows):
        if (identity := code or fields) in seen:
            continue
        seen.add(identity)
        member = stored.get(code)
        if member is None:
            new.append(Member(code, fields, is_changed=True, details=details, row=at))
            continue
        member.row, member.details = at, details
        if fields != member.fields:
            merged = EditionFields._make(a or b for a, b in zip(fields, member.fields, strict=True))
            member.is_changed = merged != member.fields
            member.is_settled = merged[:2] == member.fields[:2]
            member.fields = merged
    return new


def _books_without_editions() -> list[Member]:
    rows = Book.objects.filter(editions=None).values_list("id", "title", "author__name", "year")
    return [
        Member("", EditionFields(title, author or "", year, "", ""), None, book_id, is_settled=True)
        for book_id, title, author, year in rows
    ]
