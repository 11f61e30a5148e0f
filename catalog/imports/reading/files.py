"""Reading and checking all of an import's files, before anything is written."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple, cast

from django.core.files.storage import default_storage

from catalog.imports.formats import registry
from catalog.imports.formats.base import ImportFormat
from catalog.imports.formats.columns import EXPECTED_COLUMNS, RATINGS
from catalog.imports.formats.own_records import records_of
from catalog.imports.reading import cells
from catalog.imports.reading.cleaning import clean
from catalog.imports.reading.containers import HEAD_BYTES, FilePart, parts_of
from catalog.imports.reading.identifying import settle_shared_codes
from catalog.imports.reading.layout import decode_lines
from catalog.imports.reading.limits import ImportRefused, SizeLimit
from catalog.imports.reading.recognition import NotATable, RecognisedFile, recognise
from catalog.imports.reading.removed_codes import set_aside_removed_codes
from catalog.imports.reading.stating import as_before
from catalog.imports.reading.tables import ImportTable
from catalog.jobs.progress import Progress

# In a payload's `columns`, the key of what is stated for every file. The others are positions.
EVERY_FILE = "*"
_UNKNOWN_TYPE = "not a type of file that can be imported"


class LeftOutFile(NamedTuple):
    name: str
    cause: str
    # It has rows and columns, so the operator may have meant it to be imported.
    is_table: bool = False


class PartlyRead(NamedTuple):
    """A file of ratings of which `table` has only the first rows."""

    table: ImportTable
    # Its position among the import's parts.
    part: int
    reading: RecognisedFile


@dataclass
class CheckedImport:
    tables: list[ImportTable] = field(default_factory=list)
    left_out: list[LeftOutFile] = field(default_factory=list)
    # How each file was read, so that a later import can read its like in the same way.
    layouts: list[dict[str, Any]] = field(default_factory=list)
    # The names of the files that end as one does whose writing was broken off.
    cut_short: list[str] = field(default_factory=list)
    # False if only the start of some file was read.
    is_whole: bool = True
    source: str = ""
    # Those that recognise any of the tables.
    formats: list[ImportFormat] = field(default_factory=list)
    # Of a background, whose ratings are too many to hold as text.
    partly_read: list[PartlyRead] = field(default_factory=list)

    @property
    def credit(self) -> Mapping[str, str]:
        """Empty unless it is a known data set."""
        return next((each.credit for each in self.formats if each.credit), {})

    @property
    def title(self) -> str:
        return self.credit.get("title", self.source)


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
    contents = _read_tables(payload, progress, heads_only)
    tables = contents.tables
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
            table.scale = payload["scale"] or _implied_scale(table, recognised + of_source)
            has_both = len({"record", "barcode", "code"} & table.headers.keys()) > 1
            clean(table, source, table.scale, _known_records(books, source) if has_both else ())
    if not payload["source"] and not payload.get("background"):
        for each in of_source:
            each.check_default_source(tables)
    contents.source, contents.formats = source, recognised
    return contents


def recognise_as_stated(
    name: str, lines: list[str], at: int, payload: dict[str, Any]
) -> RecognisedFile:
    """`at` is the file's position among the import's parts."""
    if own := payload["columns"].get(str(at)):
        stated = {int(position) - 1: column for position, column in own.items()}
        return recognise(name, lines, {}).restated(stated)
    reading = recognise(name, lines, payload["columns"].get(EVERY_FILE, {}))
    return reading.restated(_earlier_layout(reading, payload).get("stated", {}))


def codes_in(tables: Sequence[ImportTable]) -> set[str]:
    """All that the books of these cleaned tables will be found by."""
    codes: set[str] = set()
    for table in tables:
        if table.kind == "books":
            codes.update(table.rows.code.tolist(), *table.rows.more_codes.tolist())
    return codes


def _read_tables(payload: dict[str, Any], progress: Progress, heads_only: bool) -> CheckedImport:
    contents = CheckedImport()
    with open_parts(payload["files"]) as parts:
        unopened = [*payload.get("unopened", ()), *(n for part in parts for n in part.unopened)]
        indexed = {each.name for each in registry.formats() if each.index_name}
        if any(part.converted_by in indexed for part in parts):
            # A Calibre library has a folder for every author, which nobody meant to import.
            unopened = [name for name in unopened if "/" not in name]
        contents.left_out += [LeftOutFile(name, _UNKNOWN_TYPE) for name in unopened]
        if heads_only:
            contents.is_whole = all(len(p.open().read(HEAD_BYTES)) < HEAD_BYTES for p in parts)
        else:
            allowance = SizeLimit()
            for part in parts:
                progress(f"Reading {part.name}")
                part.measure(allowance)
        for at, part in enumerate(parts):
            progress(f"Reading {part.name}", at / len(parts))
            is_partial = not heads_only and _is_read_in_blocks(part, at, payload)
            is_whole = not heads_only and not is_partial
            lines = decode_lines(part.read() if is_whole else part.head(), part.encoding)
            try:
                reading = recognise_as_stated(part.name, lines, at, payload)
            except NotATable:
                if not part.is_optional:
                    raise
                contents.left_out.append(LeftOutFile(part.name, "it is not a table"))
                continue
            earlier, own = _earlier_layout(reading, payload), payload["columns"].get(str(at))
            ends_line = lines[-1].endswith("\n")
            contents.layouts.append(
                {"header": reading.layout.header, "columns": reading.held, "ends_line": ends_line}
            )
            stated = list(own.values()) if own else earlier.get("columns")
            holds_nothing = stated is not None and not any(stated)
            if not reading.kinds and (part.is_optional or holds_nothing):
                cause = "its columns are not recognised"
                contents.left_out.append(LeftOutFile(part.name, cause, bool(reading.sample)))
                continue
            for table in reading.tables(lines, payload["unrated"]):
                table.converted_by = part.converted_by
                contents.tables.append(table)
            if is_partial:
                contents.partly_read.append(PartlyRead(table, at, reading))
            elif (earlier.get("ends_line") and not ends_line) or table.ends_in_broken_row:
                contents.cut_short.append(part.name)
    return contents


def _is_read_in_blocks(part: FilePart, at: int, payload: dict[str, Any]) -> bool:
    if not payload.get("background"):
        return False
    lines = decode_lines(part.head(), part.encoding)
    try:
        return recognise_as_stated(part.name, lines, at, payload).kinds == [RATINGS]
    except NotATable:
        return False


def _earlier_layout(reading: RecognisedFile, payload: dict[str, Any]) -> Mapping[str, Any]:
    return as_before(reading.layout.header, payload.get("layouts", ()))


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
    return codes_in(books).union(records_of(source).values_list("code", flat=True))
