"""The catalog and one source's readers, in Book-Crossing's tables."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from django.db.models import Q, QuerySet

from catalog.books.codes import EXPORT_PREFIX, is_stand_in
from catalog.books.matching import citation_of
from catalog.books.models import Book, Edition
from catalog.core.text import inert
from catalog.ratings.models import Rating, Shelf
from catalog.readers.models import Reader, Source
from catalog.readers.visibility import Visibility

BOOKS = ["ISBN", "Book-Title", "Book-Author", "Year-Of-Publication", "Publisher"]
COVERS = ["Image-URL-S", "Image-URL-M", "Image-URL-L"]
DETAILS = ["Series", "Volume", "Subjects", "Description"]
# They are written only if they have rows.
OPTIONAL_FILES = ("Details.csv", "To-Read.csv")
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
    details: list[Sequence[Any]] = []
    users = readers.order_by("id").values_list(name, "location", "age").iterator(AT_A_TIME)
    to_read = _ratings(ratings.filter(shelf=Shelf.TO_READ, score=None), name, leads)
    read = ratings.filter(Q(shelf=Shelf.READ) | Q(score__isnull=False))
    tables: dict[str, tuple[list[str], Iterable[Sequence[Any]]]] = {
        "Books.csv": (BOOKS + COVERS, _books(details)),
        "Ratings.csv": (["User-ID", "ISBN", "Book-Rating"], _ratings(read, name, leads)),
        # Readers are promised that nobody sees their hints.
        "Users.csv": (
            ["User-ID", "Location", "Age"],
            ((row[0], "", "") if accounts else row for row in users),
        ),
        "Details.csv": (BOOKS[:3] + DETAILS, details),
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
            is_ours = file.readline().rstrip() == ",".join(header).encode()
        if is_ours:
            path.unlink()


def _books(details: list[Sequence[Any]]) -> Iterator[Sequence[Any]]:
    """A row an edition. What Book-Crossing has no column for goes into `details`."""
    editions = defaultdict(list)
    fields = ("book", "code", "title", "author_name", "year", "publisher", "cover_url", "is_pinned")
    for book_id, *edition in (
        Edition.objects.printed().order_by("id").values_list(*fields).iterator(AT_A_TIME)
    ):
        editions[book_id].append(edition)
    for book in Book.objects.in_catalog().for_lists().order_by("id").iterator(AT_A_TIME):
        bare = (book.export_code, "", "", book.year, "", book.cover_url, True)
        rows = []
        for code, title, author, year, publisher, cover_url, is_pinned in editions.get(
            book.id, [bare]
        ):
            # Under the book's own name, the operator's corrections and merges carry over.
            if is_pinned or book.is_edited:
                title, author = citation_of(book).title, book.author_name
            rows.append((code, title, author, year, publisher, "", "", cover_url))
        yield from rows
        code, title, author, *_ = rows[0]
        if book.subjects or book.description or (book.series and book.series not in title):
            details.append(
                (code, title, author, book.series, book.volume, book.subjects, book.description)
            )


def _ratings(
    ratings: QuerySet[Rating], name: str, leads: dict[int, str]
) -> Iterator[Sequence[Any]]:
    fields = (f"reader__{name}", "code", "book", "score", "is_vote")
    for reader, code, book_id, score, is_vote in (
        ratings.order_by("id").values_list(*fields).iterator(AT_A_TIME)
    ):
        if code and not is_stand_in(code):
            yield reader, code, score or 0
        elif is_vote and book_id in leads:
            yield reader, leads[book_id], score or 0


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
