"""Book-Crossing, whose tables are the standard ones. It takes what no other format does."""

from collections.abc import Sequence

from catalog.imports.formats.base import ImportFormat, RawTable
from catalog.imports.formats.columns import RATING_KINDS, header_key
from catalog.jobs.queue import JobError
from catalog.ratings.models import Rating
from catalog.readers.models import Source

_READERS_COMPARED = 500


class BookCrossing(ImportFormat):
    name = "book-crossing"
    description = "the Book-Crossing data set, and any tables with its columns"

    def default_source(self, tables: Sequence[RawTable]) -> str:
        return self.name

    def check_default_source(self, tables: Sequence[RawTable]) -> None:
        """Under other headers than Book-Crossing's, its reader ids may be other people's."""
        for table in tables:
            headers = {header_key(table.headers.get(name, "")) for name in ("reader", "score")}
            if headers <= {"", "userid", "bookrating"}:
                continue
            if table.kind in RATING_KINDS:
                self._check_same_readers(table)
            elif len(tables) == 1 and Source.objects.exclude(name=self.name).exists():
                raise JobError(
                    f"{table.name}: whose readers are these? Name their source (--source)."
                )

    def _check_same_readers(self, table: RawTable) -> None:
        source = self.name
        ids = table.rows.reader.unique()[:_READERS_COMPARED].tolist()
        theirs = Rating.objects.filter(reader__source__name=source, reader__external_id__in=ids)
        stored = set(theirs.values_list("reader__external_id", "code"))
        given = table.rows[table.rows.reader.isin({reader for reader, _ in stored})]
        if stored and stored.isdisjoint(zip(given.reader, given.code, strict=True)):
            raise JobError(
                f"{table.name} has reader ids that {source} has too, with none of the same books. "
                f"Name their source (--source): {source} if they are the same, or a new name."
            )
