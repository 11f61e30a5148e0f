"""Which source an import's readers and book ids belong to, where the operator has not said."""

from collections.abc import Sequence

from catalog.books.codes import record_code
from catalog.books.models import Edition
from catalog.imports import goodbooks
from catalog.imports.cleaning import RATING_KINDS
from catalog.imports.layout import header_key
from catalog.imports.limits import Refusal
from catalog.imports.recognition import LOANS
from catalog.imports.tables import Table
from catalog.ratings.models import Rating
from catalog.site.models import Site

BOOK_CROSSING, LIBRARY = "book-crossing", "library"
_READERS_COMPARED = 500


def is_goodbooks(tables: Sequence[Table]) -> bool:
    if any(map(goodbooks.has_its_books, tables)):
        return True
    # Anybody's file may be headed user_id, book_id.
    is_alone = all(map(goodbooks.has_its_headers, tables))
    if not is_alone or Site.load().credits_goodbooks:
        return is_alone
    return not Edition.objects.filter(code__startswith=record_code(LIBRARY, "")).exists()


def default_source(tables: Sequence[Table]) -> str:
    if is_goodbooks(tables):
        return goodbooks.SOURCE
    is_own = any(table.kind == LOANS or "record" in table.headers for table in tables)
    return LIBRARY if is_own else BOOK_CROSSING


def check_same_readers(tables: Sequence[Table], source: str) -> None:
    """Under other headers than Book-Crossing's, its reader ids may be other people's."""
    if source != BOOK_CROSSING:
        return
    for table in tables:
        headers = {header_key(table.headers.get(name, "")) for name in ("reader", "score")}
        if table.kind not in RATING_KINDS or headers <= {"", "userid", "bookrating"}:
            continue
        ids = table.rows.reader.unique()[:_READERS_COMPARED].tolist()
        theirs = Rating.objects.filter(reader__source__name=source, reader__external_id__in=ids)
        stored = set(theirs.values_list("reader__external_id", "code"))
        given = table.rows[table.rows.reader.isin({reader for reader, _ in stored})]
        if stored and stored.isdisjoint(zip(given.reader, given.code, strict=True)):
            raise Refusal(
                f"{table.name} has reader ids that {source} has too, with none of the same books. "
                f"Name their source (--source): {source} if they are the same, or a new name."
            )
