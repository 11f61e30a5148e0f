"""Books that readers add. They change no other book, and stay apart until the catalog has them."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db.models import Q

from catalog.books.codes import is_genuine, normalise_code
from catalog.books.matching import Citation, citation_of, find_books, same_works
from catalog.books.models import Author, Book, BookQuerySet, Distinction, Edition
from catalog.books.names import parse_name
from catalog.books.titles import parse_title
from catalog.books.writes import author_named
from catalog.collections.visible_books import visible_added_books
from catalog.core.locks import lock_reader, lock_site, reader_write
from catalog.ratings.models import SMALLEST_GROUP, Rating
from catalog.ratings.standing import accounts_with_standing
from catalog.readers.models import Reader
from catalog.site.models import record_change
from catalog.workflows.merging import merge_books

MOST_ADDED = 50_000


def cite(title: str, author: str, isbn: str, year: int | None) -> Citation:
    """From what a reader typed."""
    if isbn and not is_genuine(isbn):
        raise ValidationError({"isbn": "That is not a valid ISBN. Check it, or leave it out."})
    codes = (normalise_code(isbn),) if isbn else ()
    return Citation(" ".join(title.split()), " ".join(author.split()), codes, year)


def add_book(reader: Reader, citation: Citation) -> tuple[Book, bool]:
    """Returns the book, and whether it is new. It searches, so call it outside any lock."""
    [found] = find_books([citation], visible_added_books(reader))
    if found:
        return Book.objects.heirs([found.book_id])[found.book_id], False
    with lock_reader(reader.id):
        # A double tap may have added it since the search.
        for latest in Book.objects.added().filter(added_by=reader).for_lists().order_by("-id")[:1]:
            if len(same_works([citation, citation_of(latest)])) == 1:
                return latest, False
        [book] = create_books(reader, [citation])
    gather_added_books(reader)
    return Book.objects.heirs([book.id])[book.id], True


@reader_write
def create_books(reader: Reader, citations: Sequence[Citation]) -> list[Book]:
    if reader.added_books.count() + len(citations) > MOST_ADDED:
        raise ValidationError(f"You can add at most {MOST_ADDED:,} books.")
    names = [parse_name(each.author) for each in citations]
    authors = Author.objects.in_bulk({name.key for name in names}, field_name="key")
    revision, books = record_change(), []
    for citation, name in zip(citations, names, strict=True):
        title = parse_title(citation.title)
        books.append(
            Book(
                title=title.full,
                series=title.series,
                volume=title.volume,
                author=authors.get(name.key),
                added_author="" if name.key in authors else name.display,
                year=citation.year,
                isbn=next(iter(citation.codes), ""),
                is_added=True,
                added_by=reader,
                revision=revision,
            )
        )
    return Book.objects.bulk_create(books, batch_size=500)


@lock_site()
def accept_into_catalog(book: Book) -> None:
    """It can then be found by anyone, and recommended."""
    if not Book.objects.filter(id=book.id).exists():
        # It has just been merged or deleted, and saving this copy would bring it back.
        return
    book.author = book.author or author_named(book.added_author)
    book.is_added, book.added_by, book.added_author = False, None, ""
    book.revision = record_change()
    book.save()
    if book.isbn:
        fields = {"book": book, "title": citation_of(book).title, "author_name": book.author_name}
        Edition.objects.get_or_create(code=book.isbn, defaults=fields | {"year": book.year})


def settle_added_books(books: BookQuerySet) -> None:
    """After an import: those that the catalog now has become one with it."""
    added = list(books.for_lists())
    apart = set(Distinction.objects.values_list("book", "other"))
    matches = find_books(list(map(citation_of, added)), Book.objects.added().none())
    for book, found in zip(added, matches, strict=True):
        if found and (book.id, found.book_id) not in apart:
            with suppress(ValidationError):
                merge_books(book, Book.objects.get(id=found.book_id))


def gather_added_books(reader: Reader) -> None:
    """A book that several readers have points at none of them, and joins the catalog.

    Only accounts with standing count, or two new ones could ask whether anyone else has a title.
    """
    own = Book.objects.added().filter(Q(added_by=reader) | Q(id__in=reader.ratings.values("book")))
    alike = Q(author__in=own.values("author")) | Q(
        added_author__in=own.exclude(added_author="").values("added_author")
    )
    books = list(Book.objects.added().filter(alike).for_lists().order_by("id"))
    holders = defaultdict(set, {book.id: {book.added_by_id} - {None} for book in books})
    ratings = Rating.objects.filter(book__in=Book.objects.added().filter(alike))
    for book_id, reader_id in ratings.values_list("book", "reader"):
        holders[book_id or 0].add(reader_id)
    everyone = {pk for ids in holders.values() for pk in ids if pk}
    if len(everyone) < SMALLEST_GROUP:
        return
    trusted = set(accounts_with_standing().filter(id__in=everyone).values_list("id", flat=True))
    for members in same_works(list(map(citation_of, books))):
        copies = [books[at] for at in sorted(members)]
        counted = [copy for copy in copies if holders[copy.id] & trusted]
        if len(trusted & set().union(*(holders[copy.id] for copy in counted))) >= SMALLEST_GROUP:
            with suppress(ValidationError), lock_site():
                first = counted[0]
                if sum(copy.isbn == first.isbn for copy in counted) < SMALLEST_GROUP:
                    # Nobody's word alone may claim an ISBN for a title.
                    first.isbn = ""
                for copy in copies:
                    if copy != first:
                        merge_books(copy, first)
                accept_into_catalog(first)
