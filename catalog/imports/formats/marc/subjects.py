"""What a book is about and whom it is for: headings, class numbers and audience."""

import re
from functools import lru_cache

from catalog.books.models import Audience
from catalog.imports.formats.marc.record import SUBFIELD, Record, subfield, subfields, unpunctuated

_HEADING_CODES, _SUBDIVISION_CODES = frozenset("abcdt"), frozenset("vxyz")
# Shared records repeat their headings in other libraries' languages. These lists are in English.
_ENGLISH_LISTS = ("fast", "lc", "gsafd", "bisac", "sears", "local", "homoit", "aat")
_AUDIENCES = {**dict.fromkeys("abcj", Audience.CHILDREN), "d": Audience.TEENS, "e": Audience.ADULTS}
_AGE = re.compile(r"\bages?:? (\d{1,2})\b", re.IGNORECASE)
_FIRST_NUMBER = re.compile(r"(\d{1,3})")
_DEWEY = re.compile(r"\d{3}(?:\.\d+)?")
_LC = re.compile(r"[A-Z]{1,3} ?\d+(?:\.\d+)?")


def subjects(record: Record) -> list[str]:
    fields = record.all("650", "651", "600", "610", "611", "630", "648", "655")
    if subfield(record.first("040"), "b") in ("", "eng") and "0" in [f[1:2] for f in fields]:
        fields = [field for field in fields if field[1:2] == "0" or not _is_translation(field)]
    keywords = [word for field in record.all("653") for word in subfields(field, "a")]
    return [*map(_heading, fields), *map(unpunctuated, keywords)]


def _is_translation(field: str) -> bool:
    if field[1:2] == "7":
        return not (subfield(field, "2") or "local").startswith(_ENGLISH_LISTS)
    return field[1:2] == "6"


# A catalog uses each heading many times.
@lru_cache(maxsize=2**14)
def _heading(field: str) -> str:
    parts: list[str] = []
    for part in field.split(SUBFIELD)[1:]:
        code = part[:1]
        if code in _HEADING_CODES and parts:
            parts[-1] += " " + part[1:].strip()
        elif code in _HEADING_CODES or code in _SUBDIVISION_CODES:
            parts.append(part[1:].strip())
    return unpunctuated(" -- ".join(parts))


def class_numbers(record: Record) -> list[str]:
    """Dewey, LC, UDC and BISAC. Their fields also hold marks such as "[Fic]"."""
    found = []
    for field in record.all("082", "092"):
        number = _DEWEY.search(subfield(field, "a").replace("/", "").replace("'", ""))
        found.append(number[0] if number else "")
    for field in record.all("050", "090"):
        number = _LC.match(subfield(field, "a"))
        found.append(number[0] if number else "")
    found += [subfield(field, "a") for field in record.all("080")]
    for field in record.all("084", "072"):
        if subfield(field, "2").startswith(("bisac", "thema")):
            found += subfields(field, "a")
    return found


def audience(record: Record) -> str:
    """Its name, or its youngest age."""
    if coded := _AUDIENCES.get(record.first("008")[22:23]):
        return coded
    for field in record.all("521"):
        note = subfield(field, "a")
        # A first indicator of 1 says that the note is a range of ages.
        if found := _FIRST_NUMBER.search(note) if field.startswith("1") else _AGE.search(note):
            return f"{int(found[1])}+"
    return ""
