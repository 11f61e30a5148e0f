"""A record's copies and its number, which each library system puts in fields of its own."""

import re
from typing import NamedTuple

from catalog.imports.formats.marc.record import Record, subfield, subfields

# Koha's withdrawn, lost, damaged and not for loan, unless they are 0, and the day a loan is due.
_KOHA_AWAY = re.compile(r"\x1f(?:[0147]-?[1-9]|q\d)")
_ON_SHELF = ("available", "reshelving", "disponible")


class Copy(NamedTuple):
    barcode: str
    call_number: str
    # None if the record does not say.
    is_available: bool | None


def record_number(record: Record) -> str:
    """The number that the system's loans refer to. Field 001 may be another library's."""
    koha, evergreen = record.first("999"), record.first("901")
    if subfield(koha, "c").isdecimal() and not _is_symphony_copy(koha):
        return subfield(koha, "c")
    if subfield(evergreen, "c").isdecimal():
        return subfield(evergreen, "c")
    if (sierra := subfield(record.first("907"), "a")).startswith(".b"):
        return sierra[1:]
    return record.first("001").strip()


def copies(record: Record) -> list[Copy]:
    """Of one system only, since records keep the fields of those that they came from."""
    return (
        [_koha(field) for field in record.all("952") if _is_koha_copy(field)]
        or [_symphony(field) for field in record.all("999") if _is_symphony_copy(field)]
        or [_sierra(field) for field in record.all("945", "949") if "\x1fy.i" in field]
        or [_evergreen(field) for field in record.all("852")]
    )


def _is_koha_copy(field: str) -> bool:
    return "\x1fp" in field or "\x1fy" in field or "\x1fo" in field


def _koha(field: str) -> Copy:
    return Copy(subfield(field, "p"), subfield(field, "o"), not _KOHA_AWAY.search(field))


def _evergreen(field: str) -> Copy:
    """Field 852 is MARC's own, but for the status, which Evergreen adds."""
    status = subfield(field, "s").lower()
    is_available = None
    if status and not status.isdecimal():
        is_lent = {"hidden", "noncirculating"}.isdisjoint(subfields(field, "x"))
        is_available = is_lent and status in _ON_SHELF
    return Copy(subfield(field, "p"), " ".join(subfields(field, "khijm")), is_available)


def _is_symphony_copy(field: str) -> bool:
    return "\x1fi" in field and "\x1fw" in field


def _symphony(field: str) -> Copy:
    # A copy has a current location, such as CHECKEDOUT, only while it is away from its home.
    is_home = subfield(field, "k") in ("", subfield(field, "l"))
    return Copy(subfield(field, "i"), subfield(field, "a"), is_home)


def _sierra(field: str) -> Copy:
    # Each library chooses where the due date goes, so a copy on loan looks like one that is in.
    is_available = None if subfield(field, "s") in ("", "-") else False
    return Copy(subfield(field, "i"), " ".join(subfields(field, "ab")), is_available)
