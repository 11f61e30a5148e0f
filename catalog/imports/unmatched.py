"""Finding the loans and ratings that will match no book, and the likely cause."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from catalog.books.codes import COPY_MARK, STAND_IN_MARK, is_genuine, is_stand_in, record_code
from catalog.books.models import IDS_A_QUERY, Edition
from catalog.imports.formats import registry
from catalog.imports.formats.columns import LOANS, RATING_KINDS
from catalog.imports.reading.files import CheckedImport, codes_in
from catalog.imports.reading.tables import ImportTable

_CODES_TRIED = 1_000


class Unmatched(NamedTuple):
    table: ImportTable
    rows: int
    # For the operator. It is empty if it is usual for such rows to wait for their books.
    message: str
    # Most of the file would be of no use, and not only because its books are yet to come.
    is_doubtful: bool


def find_unmatched(contents: CheckedImport) -> list[Unmatched]:
    given = codes_in(contents.tables)
    has_books = bool(given) or Edition.objects.exists()
    # A published data set's ids are as sound as ISBNs.
    may_doubt = has_books and contents.source not in registry.downloadable()
    found = []
    for table in contents.tables:
        if table.kind not in RATING_KINDS:
            continue
        counts = Counter(table.rows.code.tolist())
        stored = _stored_among(counts.keys() - given)
        unknown = [code for code in counts if code not in given and code not in stored]
        if not unknown:
            continue
        rows, total = sum(counts[code] for code in unknown), len(table.rows)
        tried = unknown[:: 1 + len(unknown) // _CODES_TRIED]
        unsound = [code for code in tried if is_stand_in(code) or not is_genuine(code)]
        are_isbns = 2 * len(unsound) < len(tried)
        is_most = 2 * rows > total
        message = ""
        if is_most or table.kind == LOANS or not are_isbns:
            cause = "Import their books."
            if not has_books:
                cause = "The catalog is empty. Import its books, under the same source (--source)."
            elif may_doubt and not are_isbns:
                cause = _likely_cause(unsound, contents.source)
            message = (
                f"{table.name}: {rows:,} of {total:,} rows match no book, and count for nothing "
                f"until they do. {cause}"
            )
        found.append(Unmatched(table, rows, message, is_most and may_doubt and not are_isbns))
    return found


def _stored_among(codes: Collection[str]) -> set[str]:
    editions = Edition.objects.all()
    if len(codes) <= IDS_A_QUERY:
        editions = editions.filter(code__in=codes)
    return set(editions.values_list("code", flat=True))


def _likely_cause(codes: Sequence[str], source: str) -> str:
    own = [code for code in codes if code.startswith(record_code(source, ""))]
    if 2 * len(own) < len(codes):
        if is_stand_in(codes[0]):
            return "They give only a title and an author. Add a column of ISBNs or of book ids."
        return (
            f"Values such as {codes[0]} are not ISBNs. If they are barcodes or your own ids, "
            "say that the column holds those (--column HEADER=Barcode, or =Book-ID)."
        )
    if other := _source_that_has(own):
        return (
            f"Their ids are sought among the books of the source “{source}”, but the source "
            f"“{other}” has such ids. If those are the books, name it (--source {other})."
        )
    if own[0].startswith(record_code(source, COPY_MARK)):
        return (
            f"They name copies by barcodes that no book of the source “{source}” has. Import a "
            "file of books that has a Barcode column, under that source."
        )
    return (
        f"They name books by ids that no book of the source “{source}” has. Import a file of "
        "books that has those ids in a Book-ID column, under that source. If they are barcodes, "
        "say so (--column HEADER=Barcode)."
    )


def _source_that_has(codes: Sequence[str]) -> str:
    """Another source that has most of these ids, if any."""
    ids = {code.partition(STAND_IN_MARK)[2] for code in codes}
    stand_ins = Edition.objects.filter(code__contains=STAND_IN_MARK).values_list("code", flat=True)
    parts = (code.partition(STAND_IN_MARK) for code in stand_ins.iterator())
    for source, count in Counter(name for name, _, own in parts if own in ids).most_common(1):
        if 2 * count >= len(ids):
            return source
    return ""
