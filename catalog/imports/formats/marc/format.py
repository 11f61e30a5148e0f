"""MARC 21, MARCXML and UNIMARC, as library systems export them."""

import re
from collections.abc import Iterator, Sequence
from typing import IO

from catalog.imports.formats.base import START_BYTES, ImportFormat, RawTable
from catalog.imports.formats.book_rows import DAMAGED, BookRow, credit_cells, several, with_header
from catalog.imports.formats.marc import files, materials, subjects, titles, unimarc
from catalog.imports.formats.marc.copies import copies, record_number
from catalog.imports.formats.marc.people import people
from catalog.imports.formats.marc.record import Record, subfield, subfields, unpunctuated
from catalog.imports.formats.own_records import OwnRecords

_ISBN = re.compile(r"(?<!\d)(?:\d{13}|(?:97[89][- ]?)?(?:\d[- ]?){8,9}[\dXx])(?![\dXx])")
_SET = re.compile(r"\bset\b", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)(?:1[4-9]|20)\d\d(?!\d)")
_COVER = re.compile(r"\x1f[3yz](?:[^\x1f]* )?(?:cover|thumbnail)|\x1fqimage/", re.IGNORECASE)


class Marc(ImportFormat):
    name = "marc"
    description = "a library’s catalog in MARC 21, MARCXML or UNIMARC, with its copies"
    suffixes = [".mrc", ".marc", ".marcxml"]

    def converts(self, start: bytes) -> bool:
        return files.is_binary(start) or files.is_xml(start)

    def convert(self, file: IO[bytes]) -> Iterator[Sequence[object]]:
        is_xml = files.is_xml(file.read(START_BYTES))
        file.seek(0)
        records = files.xml_file_records(file) if is_xml else files.binary_records(file)
        return with_header(map(_row, records))

    def default_source(self, tables: Sequence[RawTable]) -> str:
        """That of the library's loans, which come as a table and name these records."""
        return OwnRecords.name if any(map(self.recognises, tables)) else ""


def _row(record: Record | None) -> BookRow:
    if record is None:
        return BookRow(left_out=DAMAGED)
    if unimarc.is_unimarc(record):
        record = unimarc.as_marc21(record)
    _adopt_unpaired_fields(record)
    number, isbns = record_number(record), _isbns(record)
    title, parallel = titles.title_and_parallel(record.first("245"))
    if cause := materials.why_left_out(record):
        return BookRow(record=number, title=title, code=isbns, left_out=cause)

    author, contributors = credit_cells(people(record))
    year, publisher = _publication(record)
    series, volume = titles.series_and_volume(record, publisher)
    held = copies(record)
    known = [copy.is_available for copy in held if copy.is_available is not None]
    call_numbers = [copy.call_number for copy in held if copy.call_number]
    return BookRow(
        record=number,
        title=title,
        author=author,
        code=isbns,
        contributors=contributors,
        other_titles=several([parallel, *titles.other_titles(record, title, series)]),
        year=year,
        publisher=publisher,
        series=series,
        volume=volume,
        subjects=several(subjects.subjects(record)),
        description=_summary(record),
        pages=materials.pages(record),
        language=_language(record),
        audience=subjects.audience(record),
        format=materials.book_format(record),
        call_number=call_numbers[0] if call_numbers else _local_call_number(record),
        class_numbers=several(subjects.class_numbers(record)),
        barcode=several([copy.barcode for copy in held]),
        available=str(sum(known)) if any(known) or 0 < len(known) == len(held) else "",
        cover_url=next((subfield(f, "u") for f in record.all("856") if _COVER.search(f)), ""),
    )


def _adopt_unpaired_fields(record: Record) -> None:
    """An 880 holds a field in its own script. It stands in where there is no romanised one."""
    present = set(record.fields) if "880" in record.fields else ()
    for field in record.all("880"):
        if (tag := subfield(field, "6")[:3]) not in present:
            record.fields.setdefault(tag, []).append(field)


def _isbns(record: Record) -> str:
    """Not cancelled ones ($z), nor a set's, which would join its volumes into one book."""
    fields = record.all("020")
    own = [field for field in fields if "set" not in field.lower() or not _SET.search(field)]
    if not own and "\x1fn" not in record.first("245") and "\x1fp" not in record.first("245"):
        own = list(fields)
    found = [_ISBN.search(subfield(field, "a")) for field in own]
    return several([isbn[0].replace("-", "").replace(" ", "") for isbn in found if isbn])


def _publication(record: Record) -> tuple[str, str]:
    """The year and the publisher. Other 264s tell of printing, distribution and copyright."""
    fields = [field for field in record.all("264") if field[1:2] == "1"] or record.all("260", "264")
    field = fields[0] if fields else ""
    year = _YEAR.search(record.first("008")[7:11]) or _YEAR.search(subfield(field, "c"))
    publisher = unpunctuated(subfield(field, "b")).strip("[]")
    is_unknown = publisher.lower().startswith(("s.n", "publisher not"))
    return year[0] if year else "", "" if is_unknown else publisher


def _summary(record: Record) -> str:
    # A first indicator of 4 marks a warning about the content.
    notes = [" ".join(subfields(field, "ab")) for field in record.all("520") if field[:1] != "4"]
    return max(notes, key=len, default="").removesuffix("--").rstrip()


def _language(record: Record) -> str:
    for code in (record.first("008")[35:38], subfield(record.first("041"), "a")[:3]):
        if code.isalpha() and code not in ("und", "mul", "zxx"):
            return code
    return ""


def _local_call_number(record: Record) -> str:
    fields = record.all("099", "092", "090")
    return " ".join(subfields(fields[0], "ab")) if fields else ""
