"""What a format can say of itself. A subclass overrides only what is particular to it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO, TYPE_CHECKING, Any
from urllib.parse import urlsplit

from catalog.imports.formats.columns import TableKind

if TYPE_CHECKING:
    import pandas as pd

# How much of a file's start the formats tell it by. XML may begin with long comments.
START_BYTES = 2**14
# The header of a column that `convert` may add to books. A row with a cause in it is rejected.
LEFT_OUT = "Left-Out-Because"
# Begins the name of a column that is none of ours, and that only its format's `repair` reads.
RAW = "raw_"


@dataclass
class RawTable:
    """What a format sees of a table."""

    name: str
    kind: str
    # The file's own header for each of our columns that it has.
    headers: dict[str, str]
    # Under our names for the columns, and indexed by line.
    rows: pd.DataFrame
    # The name of the format that converted the file, if it was not a table of text.
    converted_by: str = ""
    # The name of the format whose `catalog_headers` chose its columns, if any did.
    headed_as: str = ""
    # The cause, by line, for each row that has been taken out of `rows`.
    rejected: dict[int, str] = field(default_factory=dict)
    # Those of them that are sound, and that the source does not offer, such as a shop's drafts.
    unlisted: set[int] = field(default_factory=set)

    def reject(self, causes: pd.Series[Any]) -> None:
        """Take out the rows that have a cause. The report counts them by cause."""
        causes = causes.dropna()
        if len(causes):
            self.rejected.update(zip(causes.index.tolist(), causes.tolist(), strict=True))
            self.rows = self.rows.drop(causes.index)

    def records(self) -> dict[int, dict[str, str]]:
        """A copy of each row's cells, by line, for changes that are made a row at a time."""
        columns = self.rows.columns.tolist()
        return {
            line: dict(zip(columns, cells, strict=True))
            for line, *cells in self.rows.itertuples(name=None)
        }

    def set_records(self, records: Mapping[int, Mapping[str, str]]) -> None:
        """Write cells into the rows, and reject as unlisted those with a `left_out` cause.

        A column that only other records have is blank.
        """
        lines = self.rows.index.tolist()
        for column in {column for record in records.values() for column in record}:
            self.rows[column] = [records[line].get(column, "") for line in lines]
        self.rows = self.rows.astype(object)
        if "left_out" in self.rows:
            causes = self.rows.left_out[self.rows.left_out.ne("")]
            self.unlisted.update(causes.index.tolist())
            self.reject(causes)


def are_only_books(tables: Sequence[RawTable]) -> bool:
    return all(table.kind == "books" for table in tables)


class ImportFormat:
    """The methods are called in the order given here. Raise JobError to refuse the import."""

    # Also the name of its readers' source, unless the operator gives another.
    name: str
    # For the admin's upload page.
    description: str
    # Endings that pick a file out of a folder or a zip even if `converts` does not know it.
    suffixes: Sequence[str] = ()
    # The name of the file that lists a folder of the format's, whose subfolders are passed over.
    index_name = ""
    # For open data: its `title`, `url`, `author`, `licence` and `licence_url`, which pages show.
    credit: Mapping[str, str] = {}
    # Columns and tables beyond the standard ones, for `repair` to use. See columns.py.
    extra_headers: Mapping[str, Sequence[str]] = {}
    extra_labels: Mapping[str, str] = {}
    extra_book_columns: Sequence[str] = ()
    extra_kinds: Sequence[TableKind] = ()

    def download_urls(self) -> list[str]:
        """The files that `import_csv --download NAME` fetches, if it is an open data set."""
        return []

    def download_host(self) -> str:
        return urlsplit(self.download_urls()[0]).hostname or ""

    def converts(self, start: bytes) -> bool:
        """Whether a file with these first bytes is one for `convert`."""
        return False

    def convert(self, file: IO[bytes]) -> Iterator[Sequence[object]]:
        """A header, then a row for each record. Raise ValueError if the file is damaged.

        A record that is damaged or is no book gets a row too, with the cause under LEFT_OUT.
        """
        raise NotImplementedError

    def own_headers(self, header: Sequence[str]) -> Mapping[str, Sequence[str]]:
        """If this header row is the format's, the headers that our columns have in it."""
        return {}

    def catalog_headers(self, header: Sequence[str]) -> Mapping[str, Sequence[str]]:
        """If this header row is that of the format's own table of books, all the columns to read.

        The table needs no column but the title. Names that begin with RAW are for `repair`.
        """
        return {}

    def mend_row(self, header: Sequence[str], cells: list[str]) -> list[str]:
        """A row of such a table, with its cells put back under their headers."""
        return cells

    def recognises(self, table: RawTable) -> bool:
        return self.name in (table.converted_by, table.headed_as)

    def default_source(self, tables: Sequence[RawTable]) -> str:
        """The source of an import whose operator names none, or "" to ask the next format."""
        return self.name if any(map(self.recognises, tables)) else ""

    def repair(self, tables: Sequence[RawTable]) -> None:
        """Change the cells of the tables that it recognises, still as text, or reject rows."""

    def shelves(self, tables: Sequence[RawTable]) -> pd.DataFrame | None:
        """For a background, from the cleaned tables: a book's `code`, a `shelf` and a `count`."""
        return None

    def scale_of(self, table: RawTable) -> int | None:
        """What this table's ratings are out of, in an import of this format or from its source."""
        return None

    def check_default_source(self, tables: Sequence[RawTable]) -> None:
        """A last look at the cleaned tables, when they go to its source by default."""
