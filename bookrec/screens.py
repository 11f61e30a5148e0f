"""What the home screen and a book's screen hold, for pages and API alike."""

from typing import NamedTuple

from bookrec.cards import Card, deal
from catalog.books.models import Book
from catalog.ratings.models import Rating
from catalog.readers.models import Reader
from catalog.readers.visibility import Viewer
from recommender.serving import personal
from recommender.serving.current import Serving
from recommender.serving.entries import stars_in_words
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
    serving = Serving.now()
    top, read = popular_books(serving, "top"), popular_books(serving, "read")
    if isinstance(viewer, Reader):
        mine = personal.for_reader(viewer, ROW)
        is_personal = any(entry.source_id for entry in mine)
        explanation = "" if is_personal else "These are popular books, until we know your taste."
        first = ("for-you", "For you", explanation)
    else:
        mine = personal.for_visit(looked_at, ROW)
        first = ("looked-at", "From what you have looked at", "")
    heads = [first, ("top", top.title, top.explanation), ("read", read.title, read.explanation)]
    cards = deal(serving, viewer, mine, top[:ROW], read[:ROW] if read.title != top.title else [])
    rows = [Row(*head, row) for head, row in zip(heads, cards, strict=True) if row]
    return Home(rows, [each.name for each in genres(serving)], decades(serving, "top")[-10:])


def book_screen(viewer: Viewer, book: Book) -> BookScreen:
    serving = Serving.now()
    similar = similar_books(serving, book, ROW)
    in_series = _series_of(book)
    shown = {entry.book.id for entry in similar} | {other.id for other in in_series}
    by_author = more_by_author(serving, book, ROW + MOST_PER_AUTHOR + len(in_series))
    by_author = [other for other in by_author if other.id not in shown][:ROW]
    [card], *rows = deal(serving, viewer, [book], similar, in_series, by_author)
    own, is_dismissed, predicted = None, False, None
    if isinstance(viewer, Reader):
        own = Rating.objects.of(viewer).filter(book=book).first() if card.state.shelf else None
        is_dismissed = viewer.dismissals.filter(book=book).exists()
        predicted = None if card.state.score else predicted_score(viewer, book)
    return BookScreen(card, rows[0], rows[1], rows[2], own, is_dismissed, predicted)


def _series_of(book: Book) -> list[Book]:
    """The numbered volumes around this one."""
    if not book.series:
        return []
    volumes = (
        Book.objects.in_catalog().for_lists().filter(author=book.author_id, series=book.series)
    )
    first = max(0, (book.volume or 0) - ROW // 2)
    found = list(volumes.filter(volume__gte=first).order_by("volume", "id")[:ROW])
    return found if len(found) > 1 else []


def books_by(author_id: int) -> list[int]:
    """Ids, the most read first."""
    ids = (
        Book.objects.in_catalog()
        .filter(author=author_id)
        .order_by("id")
        .values_list("id", flat=True)
    )
    return Serving.now().most_read_first(list(ids))
