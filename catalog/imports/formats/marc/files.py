"""The records in a MARC file (ISO 2709) or a MARCXML file. None stands for a damaged one."""

import re
from collections.abc import Iterable, Iterator
from typing import IO
from xml.etree.ElementTree import Element

from catalog.imports.formats import xml_records
from catalog.imports.formats.marc import encodings
from catalog.imports.formats.marc.record import SUBFIELD, Record
from catalog.imports.formats.xml_records import BLOCK_BYTES, MOST_RECORD_BYTES

LEADER_LENGTH, ENTRY_LENGTH = 24, 12
# The most that a directory's five digits can count.
LONGEST_LAWFUL = 99_999
END_OF_FIELD, END_OF_RECORD = "\x1e", b"\x1d"

# A leader and the directory's first entry.
_START = re.compile(rb"[\d ]{5}[a-zA-Z ][ -~]{6}[\d ]{5}[ -~]{3}[4 ][ -~]{3}\d{12}")
_TAG, _OFFSET = re.compile(r"(?s)(...).{9}"), re.compile(r"(?s).{7}(.{5})")
# OAI-PMH and SRU wrap each record in one of their own, under the same name.
_WRAPPER = re.compile(r"[<:/](?:header|metadata|recordData)\b")
# What editors and file transfers put between records.
_PADDING = b"\xef\xbb\xbf\r\n\0\x1a\t"


def is_binary(start: bytes) -> bool:
    """Also where the first record is damaged."""
    found = _START.search(start)
    if not found or END_OF_FIELD.encode() not in start:
        return False
    before = start[: found.start()].strip(_PADDING)
    # An archive or a database that holds records has zeros before them.
    return b"\0" not in before


def binary_records(file: IO[bytes]) -> Iterator[Record | None]:
    """They are told apart by their end marks, since stated lengths are often wrong."""
    rest = b""
    while block := file.read(BLOCK_BYTES):
        *whole, rest = (rest + block).split(END_OF_RECORD)
        for data in whole:
            yield from _records_in(data)
        if len(rest) > MOST_RECORD_BYTES:
            raise ValueError(f"it has a record of more than {MOST_RECORD_BYTES // 2**20} MB")
    yield from _records_in(rest)


def _records_in(data: bytes) -> list[Record | None]:
    """One, unless a record has lost its end and run into the next."""
    data = data.lstrip(_PADDING)
    if not data.strip():
        return []
    if record := _parse(data):
        return [record]
    starts = [0, *(found.start() for found in _START.finditer(data, 1))]
    return [_parse(data[a:b]) for a, b in zip(starts, [*starts[1:], len(data)], strict=True)]


def _parse(data: bytes) -> Record | None:
    if len(data) > LONGEST_LAWFUL and data[:6].isdigit():
        # Its length has pushed the rest of the leader along.
        data = data[1:]
    if not _START.match(data):
        return None
    head, *fields = encodings.decode(data).split(END_OF_FIELD)
    if not fields or fields.pop().strip():
        return None
    directory = head[LEADER_LENGTH:]
    if len(data) > LONGEST_LAWFUL:
        tags = _tags_of_long_record(directory, len(fields))
    elif len(directory) == ENTRY_LENGTH * len(fields):
        tags, offsets = _TAG.findall(directory), _OFFSET.findall(directory)
        # The fields need not be in the directory's order.
        if offsets != sorted(offsets):
            tags = [tag for _, tag in sorted(zip(offsets, tags, strict=True))]
    else:
        return None
    if len(tags) != len(fields) or _was_spliced(data):
        return None
    return _record(head[:LEADER_LENGTH], zip(tags, fields, strict=True))


def _was_spliced(data: bytes) -> bool:
    """Whether it is a cut record and the next, whose fields by chance add up to its directory."""
    return data[:5] != b"%05d" % (len(data) + 1) and bool(_START.search(data, LEADER_LENGTH))


def _tags_of_long_record(directory: str, count: int) -> list[str]:
    """Many copies outgrow the format. Some systems then write their offsets with six digits."""
    wide = len(directory) - ENTRY_LENGTH * count
    if not 0 <= wide <= count:
        return []
    first_wide = ENTRY_LENGTH * (count - wide)
    places = [*range(0, first_wide, ENTRY_LENGTH), *range(first_wide, len(directory), 13)]
    return [directory[at : at + 3] for at in places]


def _record(leader: str, fields: Iterable[tuple[str, str]]) -> Record:
    by_tag: dict[str, list[str]] = {}
    for tag, field in fields:
        if tag in by_tag:
            by_tag[tag].append(field)
        else:
            by_tag[tag] = [field]
    return Record(leader.ljust(LEADER_LENGTH), by_tag)


def is_xml(start: bytes) -> bool:
    is_empty = b"loc.gov/MARC21/slim" in start and xml_records.has_tag(start, "collection")
    return is_empty or xml_records.has_tag(start, "leader|controlfield|datafield")


def xml_file_records(file: IO[bytes]) -> Iterator[Record | None]:
    for text in xml_records.record_texts(file, "record"):
        if "datafield" not in text and _WRAPPER.search(text):
            continue
        element = xml_records.parse(text if text.isascii() else encodings.tidy(text))
        if element is None:
            yield None
        else:
            fields = ((each.get("tag", ""), _field(each)) for each in element)
            yield _record(element.findtext("leader", ""), fields)


def _field(element: Element) -> str:
    if element.tag != "datafield":
        return element.text or ""
    indicators = (element.get("ind1") or " ") + (element.get("ind2") or " ")
    parts = [each.get("code", " ") + " ".join((each.text or "").split()) for each in element]
    return SUBFIELD.join([indicators, *parts])
