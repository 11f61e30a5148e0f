from typing import NamedTuple

from catalog.books.models import Book


class Entry(NamedTuple):
    """A place in a ranked list."""

    book: Book
    score: float
    reason: str
    # What the reason rests on, for programs: "readers", "author", "popular" and so on.
    basis: str
    # The reader's own book that the reason names.
    source_id: int | None = None
