"""The catalog's rows in an export, from which an import makes the same books again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from catalog.books.codes import COPY_MARK, EXPORT_PREFIX, is_stand_in, record_code
from catalog.books.matching import citation_of
from catalog.books.models import Book, Contribution, Edition, Role

_NAMING = ["ISBN", "Book-Title", "Book-Author"]
BOOKS = [*_NAMING, "Year-Of-Publication", "Publisher", "Image-URL-S", "Image-URL-M", "Image-URL-L"]
DETAILS = [
    *_NAMING,
    *["Series", "Volume", "Subjects", "Description", "Contributors", "Other-Titles", "Pages"],
    *["Language", "Audience", "Format", "Call-Number", "Class-Numbers", "Available", "Withdrawn"],
    "All-ISBNs",
]
COPIES = [*_NAMING, "Book-ID", "Barcode"]
_AT_A_TIME = 20_000
_YES_OR_NO = {True: "yes", False: "no", None: ""}


class _Edition(NamedTuple):
    code: str
    title: str
    author_name: str
    year: int | None
    publisher: str
    cover_url: str
    is_pinned: bool = True


class ExportedBooks:
    """What Book-Crossing has no column for goes into `details` and `copies` as `editions` runs."""

    def __init__(self, source: str) -> None:
        self.details: list[Sequence[Any]] = []
        self.copies: list[Sequence[Any]] = []
        self._own_prefix = record_code(source, "") if source else None

    def editions(self) -> Iterator[Sequence[Any]]:
        printed, own = self._stored_editions()
        credits = _credits()
        for book in Book.objects.in_catalog().for_lists().order_by("id").iterator(_AT_A_TIME):
            publisher = next((each.publisher for each in own[book.id] if each.publisher), "")
            bare = _Edition(book.export_code, "", "", book.year, publisher, book.cover_url)
            editions = [_as_named(each, book) for each in printed.pop(book.id, [bare])]
            # An import takes a book's first edition for the one to show.
            editions.sort(key=lambda each: each.code != book.isbn)
            for each in editions:
                yield *each[:5], "", "", each.cover_url
            self._add_details(book, editions, credits.get(book.id, ""))
            self._add_copies(book, editions, own.pop(book.id))

    def _stored_editions(self) -> tuple[dict[int, list[_Edition]], dict[int, list[_Edition]]]:
        """By book: those with an ISBN, and the stand-ins."""
        printed: dict[int, list[_Edition]] = defaultdict(list)
        own: dict[int, list[_Edition]] = defaultdict(list)
        rows = Edition.objects.order_by("id").values_list("book", *_Edition._fields)
        for book_id, *fields in rows.iterator(_AT_A_TIME):
            edition = _Edition(*fields)
            (own if is_stand_in(edition.code) else printed)[book_id].append(edition)
        return printed, own

    def _add_details(self, book: Book, editions: list[_Edition], credits: str) -> None:
        lead = editions[0]
        facts = (
            book.subjects,
            book.description,
            credits,
            # The line break says that a semicolon is part of a title.
            book.other_titles + ("\n" if ";" in book.other_titles else ""),
            book.pages,
            book.language,
            book.audience,
            book.format,
            book.call_number,
            book.class_numbers,
            _YES_OR_NO[book.is_available],
            "yes" if book.is_withdrawn else "",
            # With no author, nothing else would make one book of its editions.
            "; ".join(each.code for each in editions) if editions[1:] and not book.author else "",
        )
        if any(facts) or (book.series and book.series not in lead.title):
            self.details.append((*lead[:3], book.series, book.volume, *facts))

    def _add_copies(self, book: Book, editions: list[_Edition], stand_ins: list[_Edition]) -> None:
        """Each goes with the edition that it came with, and so has the same say in the title."""
        by_name = {(each.title, each.author_name): each for each in reversed(editions)}
        for each in stand_ins:
            if not self._own_prefix or not each.code.startswith(self._own_prefix):
                continue
            name = each.code.removeprefix(self._own_prefix)
            named = _as_named(each, book)
            alone = named._replace(code="") if book.isbn and book.author else editions[0]
            edition = by_name.get((named.title, named.author_name), alone)
            if name.startswith(COPY_MARK):
                self.copies.append((*edition[:3], "", name.removeprefix(COPY_MARK)))
            elif not name.startswith(EXPORT_PREFIX):
                self.copies.append((*edition[:3], name, ""))


def _as_named(edition: _Edition, book: Book) -> _Edition:
    """Under the book's own name, the operator's corrections and merges carry over."""
    if edition.is_pinned or book.is_edited:
        edition = edition._replace(title=citation_of(book).title, author_name=book.author_name)
    if "year" in book.edited_fields.split() and edition.code == book.export_code:
        edition = edition._replace(year=book.year)
    return edition


def _credits() -> dict[int, str]:
    people = defaultdict(list)
    rows = Contribution.objects.values_list("book", "author__name", "role")
    for book_id, name, role in rows.iterator(_AT_A_TIME):
        people[book_id].append(name if role == Role.AUTHOR else f"{name} [{role}]")
    return {book_id: "; ".join(names) for book_id, names in people.items()}
