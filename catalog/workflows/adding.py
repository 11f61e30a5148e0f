"""Books that readers add. They change no other book, and stay apart until they are admitted."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError

from catalog.books.codes import is_genuine, normalise_code
from catalog.books.matching import Citation, citation_of, find_books, same_works, set_keys
from catalog.books.models import Author, Book
from catalog.books.names import parse_name
from catalog.books.titles import parse_title
from catalog.collections.visible_books import visible_added_books
from catalog.core.locks import lock_reader, reader_write
from catalog.readers.models import Reader
from catalog.site.models import record_change
from catalog.workflows.admitting import admit_if_vouched_for, approve_books
from catalog.workflows.vouching import adds_to_catalog

MOST_ADDED = 50_000


def cite(title: str, author: str, isbn: str, year: int | None) -> Citation:
    """From what a reader typed."""
    if isbn and not is_genuine(isbn):
        raise ValidationError({"isbn": "That is not a valid ISBN. Check it, or leave it out."})
    codes = (normalise_code(isbn),) if isbn else ()
    return Citation(" ".join(title.split()), " ".join(author.split()), codes, year)


def add_book(reader: Reader, citation: Citation) -> tuple[Book, bool]:
    """Returns the book, and whether it is new. It searches, so call it outside any lock."""
    [found] = find_books([citation], visible_added_books(reader), reader.id)
    if found:
        book, is_new = Book.objects.heirs([found.book_id])[found.book_id], False
    else:
        book, is_new = _add_once(reader, citation)
    if is_new and adds_to_catalog(reader):
        approve_books([book])
    elif book.is_added:
        admit_if_vouched_for([book])
    return Book.objects.heirs([book.id])[book.id], is_new


def _add_once(reader: Reader, citation: Citation) -> tuple[Book, bool]:
    [draft] = draft_books(reader, [citation])
    with lock_reader(reader.id):
        # A double tap may have added it since the search.
        for twin in reader.added_books.filter(exact_key=draft.exact_key):
            if len(same_works([citation, citation_of(twin)])) == 1:
                return twin, False
        return save_drafts(reader, [draft])[0], True


def create_books(reader: Reader, citations: Sequence[Citation]) -> list[Book]:
    return save_drafts(reader, draft_books(reader, citations))


def draft_books(reader: Reader, citations: Sequence[Citation]) -> list[Book]:
    """Unsaved. This is the slow half of adding them, and needs no lock."""
    books = []
    for citation in citations:
        title = parse_title(citation.title, citation.author)
        book = Book(
            title=title.shown,
            series=title.series,
            volume=title.volume,
            added_author=parse_name(citation.author).display,
            year=citation.year,
            isbn=next(iter(citation.codes), ""),
            is_added=True,
            added_by=reader,
        )
        set_keys(book)
        books.append(book)
    return books


@reader_write
def save_drafts(reader: Reader, books: list[Book]) -> list[Book]:
    # With the merged ones, since that count needs only an index.
    if Book.with_merged.filter(added_by=reader).count() + len(books) > MOST_ADDED:
        raise ValidationError(f"You can add at most {MOST_ADDED:,} books.")
    keys = [parse_name(book.added_author).key for book in books]
    authors, revision = Author.objects.in_bulk(set(keys), field_name="key"), record_change()
    for book, key in zip(books, keys, strict=True):
        book.revision = revision
        if key in authors:
            book.author, book.added_author = authors[key], ""
    return Book.objects.bulk_create(books, batch_size=500)
