"""Finding the books that readers name: by ISBN, and then by title and author together."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import batched
from typing import NamedTuple

from django.db.models import Q

from catalog.books.keys import keys_of
from catalog.books.models import Author, Book, BookQuerySet, Edition
from catalog.books.names import parse_name
from catalog.books.titles import Title, parse_title, title_key
from catalog.books.works import Printing, partition

AT_A_TIME = 2500
# Of added books that share only a part of a title, a look-up compares so many, and a few more
# for each citation. That shows whether they are a series, however long it is.
NAMESAKES, NAMESAKES_A_CITATION = 50, 4
# For more authors than this, it is quicker to read every name.
FEW_AUTHORS = 10


class Citation(NamedTuple):
    title: str
    author: str
    codes: tuple[str, ...] = ()
    year: int | None = None


class Found(NamedTuple):
    book_id: int
    by_isbn: bool


def find_books(
    citations: Sequence[Citation], added: BookQuerySet | None, reader_id: int | None = None
) -> list[Found | None]:
    """Among the catalog and, after it, these added books, of which some may be this reader's."""
    found: list[Found | None] = []
    for start in range(0, len(citations), AT_A_TIME):
        some = citations[start : start + AT_A_TIME]
        codes = {code for each in some for code in each.codes}
        owners = dict(Edition.objects.filter(code__in=codes).values_list("code", "book"))
        by_isbn = [next(filter(None, map(owners.get, each.codes)), None) for each in some]
        rest = [each for each, book_id in zip(some, by_isbn, strict=True) if not book_id]
        alike = [] if added is None else added_like(rest, added, reader_id)
        by_name = iter(_by_name(rest, alike))
        for book_id in by_isbn:
            named = book_id or next(by_name)
            found.append(Found(named, bool(book_id)) if named else None)
    return found


def same_works(citations: Sequence[Citation]) -> list[list[int]]:
    """Their positions, grouped."""
    return [work.members for work in partition(_printings(citations))]


def citation_of(book: Book) -> Citation:
    title = book.title
    if book.volume and not parse_title(title).number:
        title = f"{title} ({book.series}, #{book.volume})"
    return Citation(title, book.author_name, (book.isbn,) if book.isbn else (), book.year)


def set_keys(book: Book) -> None:
    """Before saving a book that is outside the catalog, or has just joined it."""
    keys = keys_of(*citation_of(book)[:2]) if book.is_added else (None, None, None)
    book.exact_key, book.title_key, book.subtitle_key = keys


def added_like(
    citations: Sequence[Citation], added: BookQuerySet, reader_id: int | None = None
) -> list[Book]:
    """Those of these added books that may be one of the cited, oldest first."""
    keys = [keys_of(each.title, each.author) for each in citations]
    partial = {key for each in keys for key in (each.title_key, each.subtitle_key) if key}
    most = NAMESAKES + NAMESAKES_A_CITATION * len(citations)
    everyones = Book.with_merged.values_list("id", flat=True)
    ids = set(everyones.filter(exact_key__in={each.exact_key for each in keys}))
    for books in (
        everyones.filter(title_key__in=partial),
        everyones.filter(subtitle_key__in=partial),
    ):
        ids.update(books[:most])
        if reader_id:
            # Others' books must not crowd out the reader's own.
            ids.update(books.filter(added_by=reader_id)[:most])
    return [
        book
        for some in batched(sorted(ids), AT_A_TIME, strict=False)
        for book in added.filter(id__in=some).for_lists().order_by("id")
    ]


def _authors_in(families: set[str]) -> list[int]:
    authors = Author.objects.all()
    if len(families) <= FEW_AUTHORS:
        surnames = [Q(key__endswith=each.rpartition(" ")[2]) for each in families if each]
        authors = authors.filter(Q(*surnames, _connector=Q.OR)) if surnames else authors.none()
    return [
        author_id
        for author_id, key in authors.values_list("id", "key")
        if key in families or f"{key[0]} {key.rpartition(' ')[2]}" in families
    ]


def _printings(citations: Sequence[Citation]) -> list[Printing]:
    name_of = cache(parse_name)
    return [Printing(parse_title(each.title), name_of(each.author), "") for each in citations]


def _keys(title: Title) -> set[str]:
    return {title.key, title_key(title.subtitle)} - {""}


def _by_name(citations: Sequence[Citation], added: list[Book]) -> list[int | None]:
    """By the rule that merges editions. A title alone finds only a reader's own book."""
    if not citations:
        return []
    wanted = _printings(citations)
    keys = {key for each in wanted for key in _keys(each.title)}
    authors = _authors_in({each.name.family for each in wanted})
    editions = Edition.objects.filter(book__author__in=authors, book__is_added=False)
    known = list(editions.values_list("book", "title", "author_name"))
    books = Book.objects.in_catalog().filter(
        Q(editions=None) | Q(is_edited=True), author__in=authors
    )
    known += [(book.id, *citation_of(book)[:2]) for book in books.for_lists().distinct()]
    in_catalog = {book_id for book_id, _, _ in known}
    known += [(book.id, *citation_of(book)[:2]) for book in added]
    known = [row for row in known if not keys.isdisjoint(_keys(parse_title(row[1])))]

    found: list[int | None] = [None] * len(wanted)
    for work in partition(wanted + _printings([Citation(*row[1:]) for row in known])):
        rivals = Counter(known[at - len(wanted)][0] for at in work.members if at >= len(wanted))
        best = max(rivals, key=lambda pk: (pk in in_catalog, rivals[pk], -pk), default=None)
        for at in work.members:
            if at < len(wanted):
                found[at] = best
    return found
