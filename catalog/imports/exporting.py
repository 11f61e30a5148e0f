"""The catalog and one source's readers, in Book-Crossing's tables."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from django.db.models import Q, QuerySet

from catalog.books.codes import EXPORT_PREFIX, is_stand_in
from catalog.books.models import Book
from catalog.core.text import inert
from catalog.imports.exported_books import BOOKS, COPIES, DETAILS, ExportedBooks
from catalog.ratings.models import Rating, Shelf
from catalog.readers.models import Reader, Source
from catalog.readers.visibility import Visibility

RATINGS = ["User-ID", "ISBN", "Book-Rating"]
# They are written only if they have rows.
OPTIONAL_FILES = ("Details.csv", "Copies.csv", "To-Read.csv")
AT_A_TIME = 20_000


def export_tables(folder: Path, source: Source | None, accounts: bool) -> dict[str, int]:
    """Returns each file's number of rows. `accounts` takes the site's own in place of a source."""
    readers = Reader.objects.filter(source=source) if source or accounts else Reader.objects.none()
    if accounts:
        readers = readers.filter(is_active=True).exclude(visibility=Visibility.PRIVATE)
    name = "username" if accounts else "external_id"
    ratings = Rating.objects.filter(reader__in=readers, is_private=False).exclude(
        book__is_added=True
    )
    leads = {
        pk: isbn or f"{EXPORT_PREFIX}{pk}"
        for pk, isbn in Book.objects.in_catalog().values_list("id", "isbn")
    }
    catalog = ExportedBooks(source.name if source else "")
    users = readers.order_by("id").values_list(name, "location", "age").iterator(AT_A_TIME)
    to_read = _ratings(ratings.filter(shelf=Shelf.TO_READ, score=None), name, leads)
    read = ratings.filter(Q(shelf=Shelf.READ) | Q(score__isnull=False))
    # When a member read a book is for them to tell.
    dated = not accounts and read.exclude(finished_on=None).exists()
    tables: dict[str, tuple[list[str], Iterable[Sequence[Any]]]] = {
        "Books.csv": (BOOKS, catalog.editions()),
        "Ratings.csv": (
            [*RATINGS, "Date"] if dated else RATINGS,
            _ratings(read, name, leads, dated),
        ),
        # Readers are promised that nobody sees their hints.
        "Users.csv": (
            ["User-ID", "Location", "Age"],
            ((row[0], "", "") if accounts else row for row in users),
        ),
        "Details.csv": (DETAILS, catalog.details),
        "Copies.csv": (COPIES, catalog.copies),
        "To-Read.csv": (["User-ID", "ISBN"], (row[:2] for row in to_read)),
    }
    counts = {}
    for file, (header, rows) in tables.items():
        if file in OPTIONAL_FILES:
            rows = iter(rows)
            if (first := next(rows, None)) is None:
                _remove_earlier_export(folder / file, header)
                continue
            rows = chain([first], rows)
        counts[file] = _write(folder / file, header, rows)
    return counts


def _remove_earlier_export(path: Path, header: list[str]) -> None:
    """A file of that name under another header is not ours."""
    with suppress(FileNotFoundError):
        with path.open("rb") as file:
            # Columns are only ever added at the end.
            is_ours = file.readline().rstrip().split(b",")[:7] == [
                each.encode() for each in header[:7]
            ]
        if is_ours:
            path.unlink()


def _ratings(
    ratings: QuerySet[Rating], name: str, leads: dict[int, str], dated: bool = False
) -> Iterator[Sequence[Any]]:
    fields = (f"reader__{name}", "code", "book", "score", "is_vote", "started_on", "finished_on")
    for reader, code, book_id, score, is_vote, started_on, finished_on in (
        ratings.order_by("id").values_list(*fields).iterator(AT_A_TIME)
    ):
        if not code or is_stand_in(code):
            # The loan of another copy has a date to add, and no score to rival the vote's.
            counts = is_vote or (dated and finished_on and not score)
            if not counts or book_id not in leads:
                continue
            code = leads[book_id]
        if not dated:
            yield reader, code, score or 0
            continue
        if started_on:
            yield reader, code, score or 0, started_on
        yield reader, code, score or 0, finished_on


def _write(path: Path, header: list[str], rows: Iterable[Sequence[Any]]) -> int:
    count = 0
    with path.open("w", encoding="utf-8", newline="") as file:
        # A file that was already there would keep its mode.
        path.chmod(0o600)
        writer = csv.writer(file)
        writer.writerow(header)
        for row in rows:
            writer.writerow([inert(cell) if isinstance(cell, str) else cell for cell in row])
            count += 1
    return count
