"""Reading Calibre's metadata.db into the rows that its CSV catalog would have.

The file is an upload, so nothing in it may run: no view, trigger, virtual table or computed
column. Tables are scanned and joined here, so that the time taken rests on no index of the file's.
"""

import re
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import IO, Any

from catalog.imports.formats.markup import LONGEST_MARKUP

MOST_BYTES = 2**29
MOST_BOOKS = 500_000
# For the authors or the tags of one book, and for the length of each.
MOST_VALUES, LONGEST_VALUE = 200, 1000
HEADER = (
    "uuid",
    "title",
    "authors",
    "isbn",
    "identifiers",
    "pubdate",
    "publisher",
    "series",
    "series_index",
    "tags",
    "languages",
    "formats",
    "pages",
    "comments",
)
_BLOCK_BYTES = 2**20
# A sound file takes under one of SQLite's steps for each byte. A damaged one may go round for ever.
_STEPS_A_BYTE, _STEPS_A_CHECK = 5, 10_000
_NEW_YEARS_EVE = re.compile(r"(\d{4})-12-31[ T](?:1[2-9]|2)")


def as_csv_catalog(file: IO[bytes]) -> Iterator[Sequence[object]]:
    try:
        with _opened(file) as database:
            yield from _rows(_Library(database))
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise ValueError(f"the database is damaged ({str(error)[:200]})") from None


@contextmanager
def _opened(file: IO[bytes]) -> Iterator[sqlite3.Connection]:
    with tempfile.NamedTemporaryFile() as copy:
        while block := file.read(_BLOCK_BYTES):
            copy.write(block)
            if copy.tell() > MOST_BYTES:
                raise ValueError(f"it has more than {MOST_BYTES // 2**20} MB. Export it as CSV")
        copy.flush()
        address = f"{Path(copy.name).as_uri()}?mode=ro&immutable=1"
        # A preview stops reading early, and then any thread may be the one to close it.
        with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
            database.setconfig(sqlite3.SQLITE_DBCONFIG_DEFENSIVE, True)
            database.setconfig(sqlite3.SQLITE_DBCONFIG_TRUSTED_SCHEMA, False)
            database.setconfig(sqlite3.SQLITE_DBCONFIG_ENABLE_VIEW, False)
            database.setconfig(sqlite3.SQLITE_DBCONFIG_ENABLE_TRIGGER, False)
            checks, most = count(), 100 + copy.tell() * _STEPS_A_BYTE // _STEPS_A_CHECK
            database.set_progress_handler(lambda: next(checks) > most, _STEPS_A_CHECK)
            database.text_factory = lambda data: data.decode(errors="replace")
            database.execute("PRAGMA cell_size_check = ON")
            yield database


class _Library:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        # A virtual table has no pages.
        listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
        self.tables = {name for (name,) in database.execute(listed)}

    def scan(self, table: str, *columns: str) -> Iterator[Any]:
        """Its rows as text, in the order in which they were added. The names are always ours."""
        if table not in self.tables:
            return iter(())
        computed = "SELECT 1 FROM pragma_table_xinfo(?) WHERE hidden"
        if self._database.execute(computed, [table]).fetchone():
            raise ValueError(f"its table {table} is not as Calibre writes it")
        cells = ", ".join(_as_text(column, LONGEST_VALUE) for column in columns)
        return self._database.execute(f"SELECT {cells} FROM {table} NOT INDEXED")

    def by_book(self, pairs: Iterator[tuple[str, str]]) -> dict[str, list[str]]:
        values: dict[str, list[str]] = defaultdict(list)
        for book, value in pairs:
            if value and len(values[book]) < MOST_VALUES:
                values[book].append(value)
        return values

    def linked(self, table: str, link: str, column: str = "name") -> dict[str, list[str]]:
        names = dict(self.scan(table, "id", column))
        links = self.scan(f"books_{table}_link", "book", link)
        return self.by_book((book, names.get(key, "")) for book, key in links)

    def pages(self) -> dict[str, str]:
        """From the column of the owner's that Calibre's page-counting plug-in fills."""
        for key, label, kind in self.scan("custom_columns", "id", "label", "datatype"):
            if label in ("pages", "page_count", "pagecount") and kind == "int" and key.isdecimal():
                return dict(self.scan(f"custom_column_{key}", "book", "value"))
        return {}

    def comment(self, rowid: str | None) -> str:
        if rowid is None:
            return ""
        query = f"SELECT {_as_text('text', LONGEST_MARKUP)} FROM comments WHERE rowid = ?"
        return "".join(self._database.execute(query, [rowid]).fetchone() or ())


def _as_text(column: str, longest: int) -> str:
    return f"substr(coalesce(CAST({column} AS TEXT), ''), 1, {longest})"


def _rows(library: _Library) -> Iterator[Sequence[object]]:
    if not {"books", "authors", "books_authors_link"} <= library.tables:
        raise ValueError("it is an SQLite database, but not the metadata.db of a Calibre library")
    authors, tags = library.linked("authors", "author"), library.linked("tags", "tag")
    publishers = library.linked("publishers", "publisher")
    series = library.linked("series", "series")
    languages = library.linked("languages", "lang_code", "lang_code")
    formats = library.by_book(library.scan("data", "book", "format"))
    named = library.scan("identifiers", "book", "type", "val")
    identifiers = library.by_book((book, f"{kind}:{value}") for book, kind, value in named)
    # The comments are most of the file, so each is fetched only when its book comes.
    comments, pages = dict(library.scan("comments", "book", "rowid")), library.pages()

    yield HEADER
    books = library.scan("books", "id", "uuid", "title", "pubdate", "series_index")
    for at, (book, uuid, title, published, index) in enumerate(books):
        if at == MOST_BOOKS:
            raise ValueError(f"it has more than {MOST_BOOKS:,} books")
        # Calibre keeps a comma in a name as a bar.
        names = [name.replace("|", ",").replace("&", "&&") for name in authors.get(book, [])]
        yield (
            uuid,
            title,
            " & ".join(names),
            "",
            ",".join(identifiers.get(book, [])),
            _year(published),
            publishers.get(book, [""])[0],
            series.get(book, [""])[0],
            index,
            ", ".join(tags.get(book, [])),
            languages.get(book, [""])[0],
            ", ".join(formats.get(book, [])),
            pages.get(book, ""),
            library.comment(comments.get(book)),
        )


def _year(published: str) -> str:
    """Dates are in UTC, so east of Greenwich the first of January is kept as the day before."""
    eve = _NEW_YEARS_EVE.match(published)
    return f"{int(eve[1]) + 1:04}" if eve else published[:4]
