"""Who made a book, and under which ISBNs, as lists and pages need to know it."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet

from catalog.books.models import Book, Contribution, Role
from catalog.core.prepared import prepared


class Person(NamedTuple):
    # None for a name that a reader typed, and that the catalog lacks.
    author_id: int | None
    name: str
    role: str


class Byline(NamedTuple):
    # In order, from `Book.author`.
    people: list[Person]
    # That of the most-read edition comes first.
    isbns: list[str]

    @property
    def authors(self) -> list[Person]:
        """The first person, and those who did the same: co-authors, or an anthology's editors."""
        return [person for person in self.people if person.role == self.people[0].role]


def bylines_of(books: Sequence[Book]) -> dict[int, Byline]:
    """It costs no query if the books were read `with_bylines`, and otherwise one."""
    again = Book.objects.by_id({book.id for book in books if not hasattr(book, "edition_codes")})
    return {book.id: _byline(again.get(book.id, book)) for book in books}


def _byline(book: Book) -> Byline:
    # A book that has just been merged or deleted has neither.
    credits, codes = getattr(book, "credit_rows", None), getattr(book, "edition_codes", None)
    people = []
    if credits:
        people = [Person(*person) for _, *person in sorted(json.loads(f"[{credits}]"))]
    elif book.author_name:
        people = [Person(book.author_id, book.author_name, "author")]
    others = sorted(code for code in (codes or "").split() if code != book.isbn)
    return Byline(people, [book.isbn, *others] if book.isbn else others)


def roles_of(author_id: int) -> dict[int, list[str]]:
    """For each book of the catalog that somebody had a hand in, what they did."""
    roles = defaultdict(list)
    for book_id, role in _contributions_by(author_id):
        roles[book_id].append(role)
    return {book_id: [Role.AUTHOR.value] for book_id in _ids_under(author_id)} | roles


@prepared
def _ids_under(author_id: int) -> QuerySet[Book, int]:
    books = Book.objects.in_catalog().filter(author=author_id, is_withdrawn=False)
    return books.values_list("id", flat=True)


@prepared
def _contributions_by(author_id: int) -> QuerySet[Contribution, Any]:
    return Contribution.objects.filter(
        author=author_id, book__merged_into=None, book__is_added=False, book__is_withdrawn=False
    ).values_list("book", "role")
