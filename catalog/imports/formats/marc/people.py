"""Who made a book, and in which role."""

import re
from functools import lru_cache

from catalog.books.models import Role
from catalog.books.roles import role_in
from catalog.imports.formats.book_rows import in_reading_order
from catalog.imports.formats.marc.record import Record, subfield, subfields, unpunctuated

_NO_MAKER = re.compile(r"\b(?:pbl|fmo|dnr|prt|dst|dte|publisher|former owner|donor|printer)\b")


def people(record: Record) -> list[tuple[str, str]]:
    """Names and roles, the main entry first."""
    found = [
        (_person(field), _role_named(_relators(field)) or Role.AUTHOR)
        for field in record.all("100")
    ]
    found += [(_body(field), Role.AUTHOR) for field in record.all("110", "111")]
    # An added entry with a title names another work.
    added = [field for field in record.all("700") if "\x1ft" not in field]
    for field in added:
        if not _NO_MAKER.search(" ".join(_relators(field))):
            role = _role_named(_relators(field)) or _evident_role(record, field)
            found.append((_person(field), role))
    for field in record.all("710", "711"):
        # With no role it is usually the publisher or a supplier.
        role = _role_named(_relators(field))
        if "\x1ft" not in field and (role in (Role.AUTHOR, Role.EDITOR) or not found):
            found.append((_body(field), role or Role.CONTRIBUTOR))
    if found and found[0][1] != Role.AUTHOR:
        found.sort(key=lambda person: (person[1] != Role.AUTHOR, person[1] != Role.EDITOR))
    return found


def _person(field: str) -> str:
    # A name with no surname needs its number: "John Paul II".
    name = " ".join(subfields(field, "ab")) if field.startswith("0") else subfield(field, "a")
    return in_reading_order(unpunctuated(name))


def _body(field: str) -> str:
    return unpunctuated(" ".join(subfields(field, "ab")))


def _relators(field: str) -> tuple[str, ...]:
    return tuple(subfields(field, "e4"))


@lru_cache(maxsize=1000)
def _role_named(relators: tuple[str, ...]) -> str:
    """Someone who both wrote and drew is an author."""
    # "Writer of foreword" and "author of dialog" are not the book's author.
    roles = [role_in(term) for term in relators if " of " not in term]
    if Role.AUTHOR in roles or not relators:
        return Role.AUTHOR if relators else ""
    return next(filter(None, roles), Role.CONTRIBUTOR)


def _evident_role(record: Record, field: str) -> str:
    """Older records give roles only as the title page does: "A and B ; translated by C"."""
    surname = unpunctuated(subfield(field, "a")).partition(",")[0].lower()
    statement = subfield(record.first("245"), "c").lower()
    for at, part in enumerate(statement.split(";")):
        if surname and surname in part:
            before, _, after = part.partition(surname)
            nearest = role_in(" ".join(reversed(before.split())))
            role = nearest or ("" if " by " in after else role_in(after))
            return role or (Role.AUTHOR if at == 0 else Role.CONTRIBUTOR)
    if record.leader[6] == "i" and surname in record.first("511").lower():
        return Role.NARRATOR
    return Role.CONTRIBUTOR if statement or "100" in record.fields else Role.AUTHOR
