"""Books as one reader sees them, for pages and API alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import AnonymousUser

from catalog.books.models import Book
from catalog.ratings.models import Rating
from catalog.readers.models import Reader
from recommender.serving.current import Serving
from recommender.serving.entries import Entry
from recommender.serving.tallies import Tally, tallies_of

Viewer = Reader | AnonymousUser


@dataclass(frozen=True, slots=True)
class Card:
    book: Book
    tally: Tally
    is_read: bool
    my_score: int | None
    is_ignored: bool
    # Its place in a ranked list, if it is in one.
    entry: Entry | None


def deal(serving: Serving, viewer: Viewer, *rows: Sequence[Book | Entry]) -> list[list[Card]]:
    """A row of cards for each row of books, in the same two queries however many there are."""
    ids = {_book(item).id for row in rows for item in row}
    tallies = tallies_of(serving, ids)
    mine = Rating.objects.states_of(viewer, ids) if isinstance(viewer, Reader) else {}

    def card(item: Book | Entry) -> Card:
        book = _book(item)
        entry = item if isinstance(item, Entry) else None
        return Card(
            book, tallies[book.id], book.id in mine, *mine.get(book.id, (None, False)), entry
        )

    return [[card(item) for item in row] for row in rows]


def _book(item: Book | Entry) -> Book:
    return item.book if isinstance(item, Entry) else item
