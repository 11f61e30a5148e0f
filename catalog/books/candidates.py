"""The catalog's books that a reader's titles are compared with: those by the same people."""

from collections import defaultdict
from itertools import batched
from typing import NamedTuple

from django.db.models import Q

from catalog.books.likeness import may_be_one_person, surname_start, turned_round
from catalog.books.models import IDS_A_QUERY, Author, Book, Contribution, Edition, Format, Role
from catalog.books.titles import numbered_title

# For more authors than this, it is quicker to read every name.
FEW_AUTHORS = 10
# Those under whose name a reader may know a book.
_NAMING_ROLES = (Role.AUTHOR, Role.EDITOR, Role.ILLUSTRATOR)


class Candidate(NamedTuple):
    book_id: int
    title: str
    author: str


def authors_like(keys: set[str]) -> dict[int, set[str]]:
    """For each author who may be meant, the keys that may mean them."""
    wanted = defaultdict(set)
    for key in keys - {""}:
        wanted[surname_start(key)].add(key)
        wanted[surname_start(turned_round(key))].add(key)
    authors = Author.objects.all()
    if len(keys) <= FEW_AUTHORS:
        starts = [Q(key__contains=start) for start in wanted]
        authors = authors.filter(Q(*starts, _connector=Q.OR)) if starts else authors.none()
    found = {}
    for author_id, key in authors.values_list("id", "key"):
        near = wanted.get(surname_start(key), ())
        if meaning := {each for each in near if may_be_one_person(each, key)}:
            found[author_id] = meaning
    return found


def books_by(authors: list[int]) -> dict[int, set[int]]:
    """Each book in the catalog that credits any of these, with those of them whom it credits."""
    credited = defaultdict(set)
    for some in batched(authors, IDS_A_QUERY, strict=False):
        own = Book.objects.in_catalog().filter(author__in=some).values_list("id", "author")
        shared = Contribution.objects.filter(
            author__in=some, role__in=_NAMING_ROLES, book__is_added=False, book__merged_into=None
        )
        for book_id, author_id in [*own, *shared.order_by().values_list("book", "author")]:
            credited[book_id].add(author_id)
    return credited


class Titles(NamedTuple):
    # As the editions have them, or the staff.
    own: list[Candidate]
    others: list[Candidate]
    # The ids of the graphic editions.
    comics: set[int]


def titles_of(book_ids: list[int]) -> Titles:
    found = Titles([], [], set())
    fields = (
        "id",
        "title",
        "series",
        "volume",
        "author__name",
        "is_edited",
        "other_titles",
        "format",
    )
    for some in batched(book_ids, IDS_A_QUERY, strict=False):
        editions = Edition.objects.filter(book__in=some).values_list("book", "title", "author_name")
        printed = list(map(Candidate._make, editions))
        found.own.extend(printed)
        have_editions = {each.book_id for each in printed}
        for book in Book.objects.filter(id__in=some).values_list(*fields, named=True):
            author, others = book.author__name or "", book.other_titles.splitlines()
            if book.is_edited or book.id not in have_editions:
                title = numbered_title(book.title, book.series, book.volume)
                found.own.append(Candidate(book.id, title, author))
            if book.format == Format.COMIC:
                found.comics.add(book.id)
                others.append(f"{book.title} (graphic novel)")
            found.others.extend(Candidate(book.id, each, author) for each in others if each.strip())
    return found
