"""Records that a file marks as deleted, as MARC and ONIX do."""

from collections.abc import Sequence

from catalog.books.code_lists import read_codes
from catalog.books.codes import record_code
from catalog.imports.formats.book_rows import DELETED
from catalog.imports.reading.tables import ImportTable


def deleted_codes(tables: Sequence[ImportTable], source: str) -> set[str]:
    """Of the cleaned tables of books. A later row that lists the record again undoes it."""
    deleted: dict[str, tuple[int, int]] = {}
    for at, table in enumerate(tables):
        for line, cause in table.rejected.items():
            if cause == DELETED:
                deleted |= dict.fromkeys(_codes(table, line, source), (at, line))
    if not deleted:
        return set()
    for at, table in enumerate(tables):
        rows = table.rows
        for line, code, others in zip(rows.index, rows.code, rows.more_codes, strict=True):
            for each in (code, *others):
                if each in deleted and deleted[each] < (at, line):
                    del deleted[each]
    return set(deleted)


def _codes(table: ImportTable, line: int, source: str) -> Sequence[str]:
    # A library deletes the double of a record that it keeps, and the two share their ISBNs.
    if records := table.rejected_cells(line, "record"):
        return [record_code(source, records[0])]
    return [code for cell in table.rejected_cells(line, "code") for code in read_codes(cell).codes]
