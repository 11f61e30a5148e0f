"""What kind of thing a record describes: whether it is a book, and in which format."""

import re

from catalog.books.models import Format
from catalog.imports.formats.book_rows import DELETED, MAP, MUSIC, OBJECT, SERIAL, SOFTWARE, VIDEO
from catalog.imports.formats.marc.record import Record, subfield

# By the leader's type of record.
_CAUSES = {
    "g": VIDEO,
    "m": SOFTWARE,
    "z": "an authority record, not a book",
    **dict.fromkeys("cdj", MUSIC),
    **dict.fromkeys("ef", MAP),
    **dict.fromkeys("kopr", OBJECT),
    **dict.fromkeys("uvxy", "a holdings record, not a book"),
}
# By RDA's type of content, for records that were begun on a book's template.
_CONTENT_CAUSES = {
    "two-dimensional moving image": VIDEO,
    "performed music": MUSIC,
    "notated music": MUSIC,
    "computer program": SOFTWARE,
    "three-dimensional form": OBJECT,
}
_VIDEO = re.compile(r"video|dvd|blu-?ray")
_AUDIO = re.compile(r"sound (?:rec|dis|cas)|audio ?(?:book|dis|cas|file)")
_COMICS = r"(?:[Gg]raphic [Nn]ovels?|[Cc]omics?|[Mm]anga|[Bb]andes? dessinées?)\b"
_COMIC_GENRE, _COMIC_FORM = re.compile(f"\x1fa{_COMICS}"), re.compile(f"\x1fv{_COMICS}")
_PAGES = re.compile(
    r"(?<!\d)(\d{1,5})\]? ?(?:unnumbered )?(?:p\b|pp|p[aá]g|leaves|[sс]\b|seit)", re.I
)
# The "372" of "xi, 372, [4] p.", whose unit comes only at the end.
_SEQUENCE = re.compile(r"(?<!\d)(\d{1,5}), ")
# By the form of the item in field 008.
_FORMS = {"d": Format.LARGE_PRINT, "f": Format.BRAILLE, **dict.fromkeys("oqs", Format.EBOOK)}


def why_left_out(record: Record) -> str:
    leader = record.leader.lower()
    status, kind, level = leader[5], leader[6], leader[7]
    if status == "d":
        return DELETED
    if subfield(record.first("942"), "n").lower() in ("1", "yes"):
        return "the record is hidden from the public catalog"
    contents = [subfield(field, "a").lower() for field in record.all("336")]
    is_ebook = kind == "m" and (record.first("008")[26:27] == "d" or contents == ["text"])
    if kind in _CAUSES and not is_ebook:
        return _CAUSES[kind]
    if level in "bis":
        return SERIAL
    if kind == "i":
        return ""
    if contents and _CONTENT_CAUSES.keys() >= set(contents):
        return _CONTENT_CAUSES[contents[0]]
    # Libraries list the tools and devices that they lend under this name, as if they were books.
    if "library of things" in record.first("245").lower() and "020" not in record.fields:
        return OBJECT
    return VIDEO if _VIDEO.search(_medium(record)) and not pages(record) else ""


def book_format(record: Record) -> str:
    medium, fixed = _medium(record), record.first("008")
    if record.leader[6] == "i" or (_AUDIO.search(medium) and not pages(record)):
        return Format.AUDIO
    if "6" in fixed[24:28] or _is_comic(record):
        return Format.COMIC
    if form := _FORMS.get(fixed[23:24]):
        return form
    edition = medium + record.first("250").lower()
    if "large print" in edition or "large type" in edition:
        return Format.LARGE_PRINT
    is_online = record.leader[6] == "m" or "online" in medium or "electronic" in medium
    return Format.EBOOK if is_online else Format.PRINT


def pages(record: Record) -> str:
    """The longest run of pages, which leaves out the preface and the plates."""
    extent = subfield(record.first("300"), "a")
    found = _PAGES.findall(extent)
    return max(found + _SEQUENCE.findall(extent), key=int) if found else ""


def _medium(record: Record) -> str:
    return f"{subfield(record.first('245'), 'h')} {subfield(record.first('300'), 'a')}".lower()


def _is_comic(record: Record) -> bool:
    """By what its headings say that it is, and not what it is about."""
    genres = [field for field in record.all("655") if "\x1fx" not in field]
    topics = "".join(record.all("650", "651", "600"))
    return bool(_COMIC_FORM.search(topics) or _COMIC_GENRE.search("".join(genres)))
