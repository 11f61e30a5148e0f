"""Which source an import's readers and book ids belong to, where the operator has not said."""

from collections.abc import Sequence

from django.db.models import QuerySet

from catalog.books.codes import record_code
from catalog.books.models import Edition
from catalog.imports.formats import goodbooks
from catalog.imports.reading.cleaning import RATING_KINDS
from catalog.imports.reading.layout import header_key
from catalog.imports.reading.limits import Refusal
from catalog.imports.reading.recognition import LOANS
from catalog.imports.reading.tables import Table
from catalog.ratings.models import Rating
from catalog.readers.models import Source
from catalog.site.models import Site

BOOK_CROSSING, LIBRARY = "book-crossing", "library"
_READERS_COMPARED, _ONLY_GOODBOOKS_HAS = 500, 500_000
_BORROWERS = ("patron", "borrower", "card")


def default_source(tables: Sequence[Table]) -> str:
    if any(map(goodbooks.has_its_books, tables)):
        return goodbooks.SOURCE
    if all(map(goodbooks.has_its_headers, tables)):
        # Anybody's file may be headed user_id, book_id.
        has_library = _records(LIBRARY).exists()
        if has_library != Site.load().credits_goodbooks:
            return LIBRARY if has_library else goodbooks.SOURCE
        if any(len(table.rows) > _ONLY_GOODBOOKS_HAS for table in tables):
            return goodbooks.SOURCE
        raise Refusal(
            f"{tables[0].name} does not show whose book ids it has. Import it with its books, or "
            f"name its source (--source): {goodbooks.SOURCE}, or {LIBRARY} for your own."
        )
    is_own = any(
        table.kind == LOANS
        or "record" in table.headers
        or header_key(table.headers.get("reader", "")).startswith(_BORROWERS)
        for table in tables
    )
    return LIBRARY if is_own else BOOK_CROSSING


def known_records(tables: Sequence[Table], source: str) -> set[str]:
    """The source's own ids that have a book, here or in the catalog."""
    given = (table.rows.record for table in tables if table.kind == "books")
    return set(_records(source).values_list("code", flat=True)).union(*given)


def _records(source: str) -> QuerySet[Edition]:
    return Edition.objects.filter(code__startswith=record_code(source, ""))


def check_same_readers(tables: Sequence[Table], source: str) -> None:
    """Under other headers than Book-Crossing's, its reader ids may be other people's."""
    if source != BOOK_CROSSING:
        return
    for table in tables:
        headers = {header_key(table.headers.get(name, "")) for name in ("reader", "score")}
        if headers <= {"", "userid", "bookrating"}:
            continue
        if table.kind not in RATING_KINDS:
            if len(tables) == 1 and Source.objects.exclude(name=source).exists():
                raise Refusal(
                    f"{table.name}: whose readers are these? Name their source (--source)."
                )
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
