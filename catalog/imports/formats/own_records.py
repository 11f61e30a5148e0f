"""A library's or a shop's own tables, whose ids mean nothing elsewhere."""

from django.db.models import QuerySet

from catalog.books.codes import record_code
from catalog.books.models import Edition
from catalog.imports.formats.base import ImportFormat, RawTable
from catalog.imports.formats.columns import LOANS, header_key


class OwnRecords(ImportFormat):
    name = "library"
    description = "your own books, loans and ratings"

    def recognises(self, table: RawTable) -> bool:
        reader = header_key(table.headers.get("reader", ""))
        has_borrowers = reader.startswith(("patron", "borrower", "card"))
        has_own_ids = "record" in table.headers or "barcode" in table.headers
        return table.kind == LOANS or has_own_ids or has_borrowers


def records_of(source: str) -> QuerySet[Edition]:
    """The editions that stand for a source's own book ids."""
    return Edition.objects.filter(code__startswith=record_code(source, ""))
