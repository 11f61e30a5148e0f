"""Finding the tables in a file: plain, gzipped, in a zip, in a workbook, or made by a format."""

import csv
import gzip
import io
import lzma
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import IO, Any
from xml.parsers.expat import ExpatError

from catalog.imports.formats import registry
from catalog.imports.formats.base import START_BYTES, ImportFormat
from catalog.imports.reading.limits import ImportRefused, SizeLimit

TABLE_SUFFIXES = {".csv", ".tsv", ".gz", ".xlsx", ".zip"}
# Folders and zips also hold read-me files, so these are passed over unless they are tables.
MAYBE_TABLE_SUFFIXES = {".txt"}
# Earlier copies, and transfers that have not finished.
LEFTOVER_SUFFIXES = {".bak", ".old", ".tmp", ".part", ".filepart", ".crdownload"}
HEAD_BYTES = 2**18
DEEPEST = 2
# For a workbook's texts, which are held in memory, and for a file's inner zips, held on the disk.
MOST_BYTES_HELD = 2**28
# The list of a zip's members is held in memory.
MOST_MEMBERS = 20_000
BLOCK_BYTES = 2**20

_GZIP, _ZIP, _OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ZIP_MEMBER = b"PK\x01\x02"
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)


@dataclass
class FilePart:
    """What may be one table."""

    name: str
    is_optional: bool
    open: Callable[[], IO[bytes]]
    converted_by: str = ""
    # On the first part of a zip, the names of its members that can hold no table.
    unopened: Sequence[str] = ()

    @property
    def encoding(self) -> str:
        """If it is known, as it is for a table that we wrote."""
        return "utf-8" if self.converted_by else ""

    def head(self) -> bytes:
        with _unpacking(self.name):
            data = self.open().read(HEAD_BYTES)
        if len(data) < HEAD_BYTES:
            return data
        # Cut at a line's end, so as not to cut a character. In UTF-16 that is two bytes.
        end = 1 + max(data.rfind(b"\n"), data.rfind(b"\r"))
        return data[: end + end % 2 * data.startswith(b"\xff\xfe")]

    def measure(self, allowance: SizeLimit) -> None:
        with _unpacking(self.name):
            allowance.spend_on(self.name, self.open())

    def read(self) -> bytes:
        with _unpacking(self.name):
            return self.open().read()


class _Holding:
    """What one file may still have unpacked, however its zips are nested."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes, self._size, self._members = most_bytes, SizeLimit(most_bytes), 0

    def open_zip(self, part: FilePart, is_inner: bool) -> zipfile.ZipFile:
        if not is_inner:
            return self._checked(part.name, part.open())
        # A zip is read from its end, which a packed stream reaches only by unpacking all of it.
        with ExitStack() as stack:
            copy, stream = stack.enter_context(tempfile.TemporaryFile()), part.open()
            while block := stream.read(BLOCK_BYTES):
                self._size.spend(size=len(block))
                copy.write(block)
            archive = self._checked(part.name, copy)
            # The copy lasts for as long as any part can open the archive.
            weakref.finalize(archive, stack.pop_all().close)
        return archive

    def _checked(self, name: str, file: IO[bytes]) -> zipfile.ZipFile:
        # The members are counted by their marks, since the number that a zip states may be false.
        file.seek(0)
        while block := file.read(BLOCK_BYTES):
            self._members += block.count(_ZIP_MEMBER)
        if self._members > MOST_MEMBERS:
            raise ImportRefused(f"{name} holds more than {MOST_MEMBERS:,} files. Unpack it.")
        archive = zipfile.ZipFile(file)
        SizeLimit().spend(size=sum(member.file_size for member in archive.infolist()))
        return archive


def may_hold_table(path: PurePath, open_file: Callable[[], IO[bytes]]) -> bool:
    """By its name, or else by its first bytes."""
    if is_hidden(path) or path.suffix.lower() in LEFTOVER_SUFFIXES:
        return False
    suffixes = TABLE_SUFFIXES | MAYBE_TABLE_SUFFIXES
    suffixes.update(suffix for each in registry.formats() for suffix in each.suffixes)
    if path.suffix.lower() in suffixes or _is_index(path):
        return True
    try:
        with open_file() as file:
            start = file.read(START_BYTES)
    except (*_DAMAGE, ValueError):
        # It is reported as left out, like any other file that is of no known type.
        return False
    # A format with an index goes by that name, since other databases start with the same bytes.
    return any(each.converts(start) for each in registry.formats() if not each.index_name)


def _is_index(path: PurePath) -> bool:
    return any(path.name.lower() == each.index_name for each in registry.formats())


def _tables_in(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Below a Calibre library's index lie the books themselves, some of them text files or zips."""
    paths = {member: PurePath(member.filename) for member in archive.infolist()}
    libraries = {path.parent for path in paths.values() if _is_index(path)}
    return [
        member
        for member, path in paths.items()
        if libraries.isdisjoint(path.parents[1:])
        and may_hold_table(path, partial(archive.open, member))
    ]


def is_hidden(path: PurePath) -> bool:
    return path.name.startswith((".", "~$"))


def parts_of(
    name: str, file: IO[bytes], is_optional: bool = False, most_held: int = MOST_BYTES_HELD
) -> list[FilePart]:
    def rewound() -> IO[bytes]:
        file.seek(0)
        return file

    return _parts(FilePart(name, is_optional, rewound), 0, _Holding(most_held))


def _parts(part: FilePart, depth: int, holding: _Holding) -> list[FilePart]:
    with _unpacking(part.name):
        start = part.open().read(START_BYTES)
        if start.startswith(_OLD_EXCEL):
            raise ImportRefused(
                f"{part.name} is an old or locked Excel file. Save it as .xlsx or CSV."
            )
        is_zip = start.startswith(_ZIP) or part.name.lower().endswith(".zip")
        if not is_zip and not start.startswith(_GZIP):
            return [_as_table(part, start)]
        if depth > DEEPEST:
            raise ImportRefused(f"{part.name} is packed too many times over. Unpack it.")
        if not is_zip:
            unzipped: Callable[[], Any] = lambda: gzip.GzipFile(fileobj=part.open())  # noqa: E731
            inner = FilePart(part.name.removesuffix(".gz"), part.is_optional, unzipped)
            return _parts(inner, depth + 1, holding)

        archive = holding.open_zip(part, is_inner=depth > 0)
        if "xl/workbook.xml" in archive.namelist():
            return _sheets(part, archive, holding.most_bytes)
        members = _tables_in(archive)
        if not members:
            raise ImportRefused(f"{part.name} holds no CSV file. Save each table as CSV or .xlsx.")
        found: list[FilePart] = []
        for member in members:
            path = PurePath(member.filename)
            is_optional = path.suffix.lower() in MAYBE_TABLE_SUFFIXES
            inner = FilePart(path.name, is_optional, partial(archive.open, member))
            found += _parts(inner, depth + 1, holding)
            SizeLimit().spend(files=len(found))
        others = sorted(
            m.filename for m in set(archive.infolist()) - set(members) if not m.is_dir()
        )
        if found:
            shown = [name for name in others if not is_hidden(PurePath(name))]
            found[0].unopened = [*found[0].unopened, *shown]
        return found


def _as_table(part: FilePart, start: bytes) -> FilePart:
    for each in registry.formats():
        if each.converts(start):
            return FilePart(part.name, False, _LazyCsv(_converted(part, each)).rewound, each.name)
    return part


def _converted(part: FilePart, file_format: ImportFormat) -> Iterator[Sequence[object]]:
    file = part.open()
    try:
        for row in file_format.convert(file):
            # The rows are measured later, but a gzipped file may hold far more than they do.
            if isinstance(file, gzip.GzipFile):
                SizeLimit().spend(size=file.tell())
            yield row
    except ValueError as error:
        raise ImportRefused(f"{part.name} cannot be read as {file_format.name}: {error}.") from None


def _sheets(part: FilePart, archive: zipfile.ZipFile, most_bytes: int) -> list[FilePart]:
    # Imported here, since few imports need it and it is slow to load.
    from catalog.imports.reading.workbooks import Workbook

    def rows(path: str) -> Iterator[Sequence[object]]:
        with _reading_workbook(part.name):
            yield from workbook.rows(path)

    with _reading_workbook(part.name):
        workbook = Workbook(archive, most_bytes)
    several = len(workbook.sheets) > 1
    return [
        FilePart(
            f"{part.name}, sheet {title}" if several else part.name,
            part.is_optional or several,
            _LazyCsv(rows(path)).rewound,
        )
        for title, path in workbook.sheets
    ]


class _LazyCsv(io.BytesIO):
    """Rows as a CSV file, converted once, and only as far as it has been read."""

    def __init__(self, rows: Iterator[Sequence[object]]) -> None:
        self._rows = rows

    def rewound(self) -> IO[bytes]:
        self.seek(0)
        return self

    def read(self, size: int | None = -1, /) -> bytes:
        position, length = self.tell(), self.seek(0, io.SEEK_END)
        wanted = float("inf") if size is None or size < 0 else position + size - length
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        while text.tell() < wanted and (row := next(self._rows, None)) is not None:
            writer.writerow(row)
        self.write(text.getvalue().encode(errors="replace"))
        self.seek(position)
        return super().read(size)


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, ValueError) as error:
        raise ImportRefused(f"{name} cannot be unpacked: {error}.") from None


@contextmanager
def _reading_workbook(name: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, OverflowError, ExpatError) as error:
        raise ImportRefused(f"{name} cannot be read as a workbook: {str(error)[:200]}.") from None
