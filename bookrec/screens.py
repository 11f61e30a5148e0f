"""What the home screen and a book's screen hold, for pages and API alike."""

from typing import NamedTuple

from django.db.models import QuerySet

from bookrec.cards import Card, deal
from catalog.books.models import Book, ids_by
from catalog.prepared import prepared
from catalog.ratings.models import Rating
from catalog.readers.models import Reader
from catalog.readers.visibility import Viewer
from recommender.serving import personal
from recommender.serving.current import Serving
from recommender.serving.entries import stars_in_words
from recommender.serving.offers import Offers, RankedBooks
from recommender.serving.popular import decades, genres, popular_books
from recommender.serving.predicted import predicted_score
from recommender.serving.similar import MOST_PER_AUTHOR, more_by_author, similar_books

ROW = 12
ROW_KINDS = ["for-you", "looked-at", "top", "read"]


class Row(NamedTuple):
    kind: str
    title: str
    explanation: str
    cards: list[Card]


class Home(NamedTuple):
    rows: list[Row]
    genres: list[str]
    decades: list[int]


class BookScreen(NamedTuple):
    card: Card
    similar: list[Card]
    in_series: list[Card]
    by_author: list[Card]
    own: Rating | None
    is_dismissed: bool
    predicted_score: float | None

    @property
    def prediction(self) -> str | None:
        if self.predicted_score is None:
            return None
        return f"You would probably give this {stars_in_words(round(self.predicted_score))}."


def home(viewer: Viewer, looked_at: list[int]) -> Home:
    serving, offers = Serving.now(), Offers(viewer)
    top, read = popular_books(serving, "top"), popular_books(serving, "read")
    if isinstance(viewer, Reader):
        mine = personal.for_reader(viewer, ROW)
        is_personal = any(entry.source_id for entry in mine)
        explanation = "" if is_personal else "These are popular books, until we know your taste."
        first = ("for-you", "For you", explanation)
    else:
        mine = personal.for_visit(offers, looked_at, ROW)
        first = ("looked-at", "From what you have looked at", "")
    heads = [first, ("top", top.title, top.explanation), ("read", read.title, read.explanation)]
    top_row, read_row = offers.page(RankedBooks.popular(top), ROW).entries, []
    if read.title != top.title:
        read_row = offers.page(RankedBooks.popular(read), ROW).entries
    cards = deal(serving, viewer, mine, top_row, read_row)
    rows = [Row(*head, row) for head, row in zip(heads, cards, strict=True) if row]
    return Home(rows, [each.name for each in genres(serving)], decades(serving, "top")[-10:])


def book_screen(viewer: Viewer, book: Book) -> BookScreen:
    serving, offers = Serving.now(), Offers(viewer)
    similar = similar_books(serving, offers, book, ROW).entries
    in_series = _series_of(book)
    shown = {entry.book.id for entry in similar} | {other.id for other in in_series}
    by_author = more_by_author(serving, offers, book, ROW + MOST_PER_AUTHOR + len(in_series))
    by_author = [other for other in by_author if other.id not in shown][:ROW]
    [card], *rows = deal(serving, viewer, [book], similar, in_series, by_author)
    own, is_dismissed, predicted = None, False, None
    if isinstance(viewer, Reader):
        own = next(iter(_own_entry(viewer, book)), None)
        is_dismissed = not offers.allows(book.id)
        predicted = None if card.state.score else predicted_score(viewer, book)
    return BookScreen(card, rows[0], rows[1], rows[2], own, is_dismissed, predicted)


def _series_of(book: Book) -> list[Book]:
    """The numbered volumes around this one."""
    if not book.series or not book.author_id:
        return []
    found = _volumes(book.author_id, book.series, max(0, (book.volume or 0) - ROW // 2))
    return found if len(found) > 1 else []


@prepared
def _volumes(author_id: int, series: str, first: int) -> QuerySet[Book]:
    books = Book.objects.in_catalog().for_lists().filter(author=author_id, series=series)
    return books.filter(volume__gte=first).order_by("volume", "id")[:ROW]


@prepared
def _own_entry(reader: Reader, book: Book) -> QuerySet[Rating]:
    return Rating.objects.of(reader).filter(book=book)


def books_by(author_id: int) -> list[int]:
    """Ids, the most read first."""
    return Serving.now().most_read_first(ids_by(author_id))
