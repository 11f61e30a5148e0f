"""Reading and checking all of an import's files, before anything is written."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO, Any, cast

from django.core.files.storage import default_storage

from catalog.imports.formats import registry
from catalog.imports.formats.base import ImportFormat
from catalog.imports.formats.columns import EXPECTED_COLUMNS
from catalog.imports.formats.own_records import records_of
from catalog.imports.reading import cells
from catalog.imports.reading.cleaning import clean
from catalog.imports.reading.containers import FilePart, parts_of
from catalog.imports.reading.identifying import settle_shared_codes
from catalog.imports.reading.layout import decode_lines
from catalog.imports.reading.limits import ImportRefused, SizeLimit
from catalog.imports.reading.recognition import NotATable, recognise
from catalog.imports.reading.removed_codes import set_aside_removed_codes
from catalog.imports.reading.tables import ImportTable
from catalog.jobs.progress import Progress

# In a payload's `columns`, the key of what is stated for every file. The others are positions.
EVERY_FILE = "*"


@dataclass
class CheckedImport:
    tables: list[ImportTable]
    # The names of files and sheets that are not tables.
    skipped: list[str]
    source: str
    # Those that recognise any of the tables.
    formats: list[ImportFormat]


@contextmanager
def open_parts(files: Sequence[dict[str, Any]]) -> Iterator[list[FilePart]]:
    """`files` are as `uploads.store` describes them."""
    with ExitStack() as stack:
        parts = []
        for stored in files:
            file = stack.enter_context(default_storage.open(stored["path"]))
            # The plain file, since a loop over Django's would rewind it.
            parts += parts_of(stored["name"], cast(IO[bytes], file.file), stored["is_optional"])
            SizeLimit().spend(files=len(parts))
        yield parts


def read_import(
    payload: dict[str, Any], progress: Progress, heads_only: bool = False
) -> CheckedImport:
    """`heads_only` tries the first rows of each file, which is quick enough for a request."""
    tables, skipped = _read_tables(payload, progress, heads_only)
    if not tables:
        raise ImportRefused(f"No file has the columns expected: {EXPECTED_COLUMNS}.")
    defaults = (each.default_source(tables) for each in registry.formats())
    source = payload["source"] or next(name for name in defaults if name)
    recognised = [each for each in registry.formats() if any(map(each.recognises, tables))]
    of_source = [each for each in registry.formats() if each.name == source]
    for each in recognised:
        each.repair([table for table in tables if each.recognises(table)])

    books = [table for table in tables if table.kind == "books"]
    for table in books:
        clean(table, source, None)
    settle_shared_codes(books)
    set_aside_removed_codes(books)
    for table in tables:
        if table.kind != "books":
            scale = payload["scale"] or _implied_scale(table, recognised + of_source)
            has_both = len({"record", "barcode", "code"} & table.headers.keys()) > 1
            clean(table, source, scale, _known_records(books, source) if has_both else ())
    if not payload["source"]:
        for each in of_source:
            each.check_default_source(tables)
    return CheckedImport(tables, skipped, source, recognised)


def _read_tables(
    payload: dict[str, Any], progress: Progress, heads_only: bool
) -> tuple[list[ImportTable], list[str]]:
    tables, skipped, stated = [], [], payload["columns"]
    with open_parts(payload["files"]) as parts:
        if not heads_only:
            allowance = SizeLimit()
            for part in parts:
                progress(f"Reading {part.name}")
                part.measure(allowance)
        for at, part in enumerate(parts):
            progress(f"Reading {part.name}", at / len(parts))
            lines = decode_lines(part.head() if heads_only else part.read())
            own = stated.get(str(at))
            try:
                reading = recognise(part.name, lines, own or stated.get(EVERY_FILE, {}))
                for table in reading.tables(lines, payload["unrated"]):
                    table.converted_by = part.converted_by
                    tables.append(table)
            except NotATable:
                is_left_out = own and not any(own.values())
                if not part.is_optional and not is_left_out:
                    raise
                skipped.append(part.name)
    return tables, skipped


def _implied_scale(table: ImportTable, formats: Sequence[ImportFormat]) -> int | None:
    """A format's scale is believed unless more than a few of the scores are above it."""
    if table.kind != "ratings":
        return None
    for each in formats:
        if scale := each.scale_of(table):
            counts = table.rows.score.value_counts()
            above = [(cells.number(str(text)) or 0) > scale for text in counts.index]
            if counts[above].sum() <= 0.02 * counts.sum():
                return scale
    return None


def _known_records(books: Sequence[ImportTable], source: str) -> set[str]:
    """The source's own ids and barcodes that have a book, in this import or in the catalog."""
    known = set(records_of(source).values_list("code", flat=True))
    for table in books:
        known.update(table.rows.code, *table.rows.more_codes)
    return known
