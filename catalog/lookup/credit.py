"""Which of a book's facts are Open Library's."""

from typing import NamedTuple

from django.db.models import QuerySet

from catalog.books.models import Book
from catalog.core.prepared import prepared
from catalog.lookup.filling import FIELDS
from catalog.lookup.models import Lookup
from catalog.lookup.open_library import URL


class Credit(NamedTuple):
    url: str
    facts: list[str]


def credit_for(book: Book) -> Credit | None:
    for lookup in _lookups_of(book.id):
        if facts := [name for field, name in FIELDS.items() if lookup.supplied(book, field)]:
            section = "works" if lookup.work_id.endswith("W") else "books"
            return Credit(f"{URL}/{section}/{lookup.work_id}", facts)
    return None


def supplied_fields(book_ids: list[int]) -> dict[int, list[str]]:
    """For an import, which may write over these even in a book that the staff have edited."""
    lookups = Lookup.objects.filter(book__in=book_ids).exclude(work_id="").select_related("book")
    return {
        lookup.book_id: [field for field in lookup.filled if lookup.supplied(lookup.book, field)]
        for lookup in lookups
    }


@prepared
def _lookups_of(book_id: int) -> QuerySet[Lookup]:
    """With those of the books that were merged into it, whose facts it may have taken."""
    merged = Book.with_merged.filter(merged_into__isnull=False, merged_into=book_id)
    family = merged.values("id").union(Book.with_merged.filter(id=book_id).values("id"))
    return Lookup.objects.filter(book__in=family).order_by("id")
