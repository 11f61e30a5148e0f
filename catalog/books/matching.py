"""Finding the books that readers name: by ISBN, and then by title and author together."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from django.db.models import Q

from catalog.books.models import Author, Book, BookQuerySet, Edition
from catalog.books.names import parse_name
from catalog.books.titles import Title, parse_title, title_key
from catalog.books.works import Printing, group_works

AT_A_TIME = 2500


class Citation(NamedTuple):
    title: str
    author: str
    codes: tuple[str, ...] = ()
    year: int | None = None


class Found(NamedTuple):
    book_id: int
    by_isbn: bool


def find_books(citations: Sequence[Citation], added: BookQuerySet) -> list[Found | None]:
    """Among the catalog and, after it, these added books."""
    found: list[Found | None] = []
    for start in range(0, len(citations), AT_A_TIME):
        some = citations[start : start + AT_A_TIME]
        codes = {code for each in some for code in each.codes}
        owners = dict(Edition.objects.filter(code__in=codes).values_list("code", "book"))
        by_isbn = [next(filter(None, map(owners.get, each.codes)), None) for each in some]
        rest = [each for each, book_id in zip(some, by_isbn, strict=True) if not book_id]
        by_name = iter(_by_name(rest, added))
        for book_id in by_isbn:
            named = book_id or next(by_name)
            found.append(Found(named, bool(book_id)) if named else None)
    return found


def same_works(citations: Sequence[Citation]) -> list[list[int]]:
    """Their positions, grouped."""
    return [work.members for work in group_works(_printings(citations))]


def citation_of(book: Book) -> Citation:
    title = book.title
    if book.volume and not parse_title(title).number:
        title = f"{title} ({book.series}, #{book.volume})"
    return Citation(title, book.author_name, (book.isbn,) if book.isbn else (), book.year)


def _printings(citations: Sequence[Citation]) -> list[Printing]:
    name_of = cache(parse_name)
    return [Printing(parse_title(each.title), name_of(each.author), "") for each in citations]


def _keys(title: Title) -> set[str]:
    return {title.key, title_key(title.subtitle)} - {""}


def _by_name(citations: Sequence[Citation], added: BookQuerySet) -> list[int | None]:
    """By the rule that merges editions. A title alone finds only a reader's own book."""
    if not citations:
        return []
    wanted = _printings(citations)
    families = {each.name.family for each in wanted}
    keys = {key for each in wanted for key in _keys(each.title)}
    authors = [
        author_id
        for author_id, key in Author.objects.values_list("id", "key")
        if key in families or f"{key[0]} {key.rpartition(' ')[2]}" in families
    ]
    editions = Edition.objects.filter(book__author__in=authors)
    known = list(editions.values_list("book", "title", "author_name"))
    books = Book.objects.in_catalog().filter(
        Q(editions=None) | Q(is_edited=True), author__in=authors
    )
    known += [(book.id, *citation_of(book)[:2]) for book in books.for_lists().distinct()]
    in_catalog = {book_id for book_id, _, _ in known}
    known += [(book.id, *citation_of(book)[:2]) for book in added.for_lists()]
    known = [row for row in known if not keys.isdisjoint(_keys(parse_title(row[1])))]

    found: list[int | None] = [None] * len(wanted)
    for work in group_works(wanted + _printings([Citation(*row[1:]) for row in known])):
        rivals = Counter(known[at - len(wanted)][0] for at in work.members if at >= len(wanted))
        best = max(rivals, key=lambda pk: (pk in in_catalog, rivals[pk], -pk), default=None)
        for at in work.members:
            if at < len(wanted):
                found[at] = best
    return found
