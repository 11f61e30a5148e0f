"""Filling in the catalog from Open Library's dump files, a line at a time.

A line has five fields between tabs: the record's type, key, revision and date, and then its JSON.
Editions are matched by ISBN, and name their works, which have most of the descriptions.
"""

import gzip
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import msgspec

from catalog.books.codes import long_form
from catalog.books.models import Book, Edition
from catalog.core import bulk
from catalog.jobs.progress import Progress
from catalog.lookup.facts import Facts, Record, from_edition, from_work
from catalog.lookup.filling import agrees, fill_in, lacking_facts
from catalog.lookup.models import Lookup

EDITION, WORK = b"/type/edition", b"/type/work"
BOOKS_A_STEP, LINES_A_REPORT = 200, 100_000
LONGEST_LINE = 16 * 2**20

_ISBN_LIST = re.compile(rb'"isbn_1[03]": ?\[([^\]]*)\]')


class DumpRefused(Exception):
    """Its message is for the operator."""


class DumpReader:
    def __init__(self) -> None:
        self.filled: set[int] = set()
        self.damaged_lines = 0
        self._waiting: dict[int, Facts] = {}
        # The books that are still to be found, by each spelling of their ISBNs.
        self._by_isbn: dict[bytes, int] = {}
        self._matched: set[int] = set()
        self._by_work: defaultdict[bytes, list[int]] = defaultdict(list)
        self._with_works: set[Path] = set()
        self._to_read_again: set[Path] = set()

    def read(self, paths: Sequence[Path], progress: Progress) -> None:
        kinds = {path: _first_kind(path) for path in paths}
        self._load_books()
        try:
            for path in sorted(kinds, key=lambda path: kinds[path] == WORK):
                self._read(path, progress)
            # The complete dump has both kinds, in no promised order.
            for path in [*self._to_read_again]:
                self._read(path, progress)
        finally:
            self._save()

    def _load_books(self) -> None:
        books = lacking_facts()
        editions = Edition.objects.printed().filter(book__in=books).values_list("code", "book")
        own = books.filter(is_added=True).exclude(isbn="").values_list("isbn", "id")
        for code, book_id in chain(own.iterator(), editions.iterator()):
            if isbn13 := long_form(code):
                self._by_isbn[code.encode()] = self._by_isbn[isbn13.encode()] = book_id
        known = Lookup.objects.filter(book__in=books).exclude(work_id="")
        for work_id, book_id in known.values_list("work_id", "book").iterator():
            self._by_work[f"/works/{work_id}".encode()].append(book_id)

    def _read(self, path: Path, progress: Progress) -> None:
        for fields in _lines(path, progress):
            try:
                kind, key, _, _, text = fields
                if kind == EDITION:
                    self._take_edition(text)
                elif kind == WORK:
                    self._with_works.add(path)
                    self._take_work(key, text)
            except ValueError, msgspec.DecodeError:
                self.damaged_lines += 1
            if len(self._waiting) >= BOOKS_A_STEP:
                self._save()

    def _take_edition(self, text: bytes) -> None:
        # Few lines are wanted, and this is much quicker than decoding them all.
        isbns = b",".join(_ISBN_LIST.findall(text)).translate(None, b'"- ').upper().split(b",")
        ids = {self._by_isbn[isbn] for isbn in isbns if isbn in self._by_isbn} - self._matched
        if not ids:
            return
        facts = from_edition(_decoded(text))
        books = [book for book in Book.objects.by_id(ids).values() if agrees(book, facts)]
        for book in books if facts.work_id else ():
            self._matched.add(book.id)
            self._waiting[book.id] = facts
            self._by_work[f"/works/{facts.work_id}".encode()].append(book.id)
            # Its work may have been passed already.
            self._to_read_again |= self._with_works

    def _take_work(self, key: bytes, text: bytes) -> None:
        if ids := self._by_work.pop(key, None):
            if not self._waiting.keys().isdisjoint(ids):
                self._save()
            self._waiting |= dict.fromkeys(ids, from_work(_decoded(text)))

    def _save(self) -> None:
        waiting, self._waiting = self._waiting, {}
        with bulk.pause():
            self.filled |= fill_in(waiting)


def _decoded(text: bytes) -> Record:
    return msgspec.json.decode(text, type=dict)


def _first_kind(path: Path) -> bytes:
    first = next(_lines(path, Progress()), [b""])
    if len(first) != 5 or not first[0].startswith(b"/type/"):
        raise DumpRefused(f"{path} is not one of Open Library's dumps of editions or works.")
    return first[0]


def _lines(path: Path, progress: Progress) -> Iterator[list[bytes]]:
    try:
        with path.open("rb") as raw:
            size, number = path.stat().st_size, 0
            file = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
            while line := file.readline(LONGEST_LINE):
                if number % LINES_A_REPORT == 0:
                    progress(f"Reading {path.name}", raw.tell() / size)
                number += 1
                yield line.split(b"\t", 4)
    except EOFError, zlib.error, gzip.BadGzipFile:
        raise DumpRefused(f"{path} is damaged or cut short. Download it again.") from None
    except OSError as error:
        raise DumpRefused(f"Cannot read {path}: {error.strerror}.") from None
