from typing import NamedTuple

from catalog.books.models import Book
from catalog.collections.models import Collection

_NUMBERS = ("one", "two", "three", "four", "five")


class Recommendation(NamedTuple):
    """A place in a ranked list."""

    book: Book
    score: float
    reason: str
    # What the reason rests on, for programs: "readers", "author", "popular" and so on.
    basis: str
    # The reader's own book that the reason names.
    source_id: int | None = None


class CollectionRecommendation(NamedTuple):
    collection: Collection
    score: float
    reason: str
    basis: str


def stars_in_words(score: int) -> str:
    """9 gives "four and a half stars"."""
    if score <= 2:
        return "half a star" if score == 1 else "one star"
    whole = _NUMBERS[score // 2 - 1]
    return f"{whole} and a half stars" if score % 2 else f"{whole} stars"
