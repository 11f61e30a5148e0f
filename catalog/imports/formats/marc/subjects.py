"""What a book is about and whom it is for: headings, class numbers and audience."""

import re
from collections.abc import Sequence

from catalog.books.models import Audience
from catalog.imports.formats.marc.record import Record, subfield, subfields, unpunctuated

_HEADING_PART, _SUBDIVISION = re.compile("\x1f[abcdt]"), re.compile("\x1f[vxyz]")
_OTHER_SUBFIELD = re.compile("\x1f(?![abcdtvxyz])[^\x1e\x1f]*")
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
    return [*_headings(fields), *map(unpunctuated, keywords)]


def _is_translation(field: str) -> bool:
    if field[1:2] == "7":
        return not (subfield(field, "2") or "local").startswith(_ENGLISH_LISTS)
    return field[1:2] == "6"


def _headings(fields: Sequence[str]) -> list[str]:
    """All at once, which is several times quicker than a subfield at a time."""
    text = _OTHER_SUBFIELD.sub("", "\x1e".join([field[2:] for field in fields]))
    text = _HEADING_PART.sub(" ", _SUBDIVISION.sub(" -- ", text))
    return [unpunctuated(heading.lstrip(" -")) for heading in text.split("\x1e")]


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
