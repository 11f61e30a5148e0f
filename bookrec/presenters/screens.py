"""What the home screen and a book's screen hold, for pages and API alike."""

from typing import NamedTuple

from bookrec.presenters.cards import Card, make_cards
from catalog.books.bylines import roles_of
from catalog.books.genres import genres_of
from catalog.books.models import Book
from catalog.books.queries import volumes_from
from catalog.ratings.models import Rating
from catalog.ratings.queries import own_rating
from catalog.readers.models import Reader
from catalog.readers.visibility import Viewer
from recommender.serving import personal
from recommender.serving.current import CurrentBuild
from recommender.serving.offers import Offers, RankedBooks
from recommender.serving.popular import decades, genres, popular_books
from recommender.serving.predicted import predicted_score
from recommender.serving.recommendations import stars_in_words
from recommender.serving.similar import (
    MOST_PER_AUTHOR,
    more_by_author,
    popular_instead,
    similar_books,
)

ROW = 12
ROW_KINDS = ["for-you", "looked-at", "top", "read"]


class HomeRow(NamedTuple):
    kind: str
    title: str
    explanation: str
    cards: list[Card]


class HomeScreen(NamedTuple):
    rows: list[HomeRow]
    genres: list[str]
    decades: list[int]


class BookScreen(NamedTuple):
    card: Card
    genres: list[str]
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


def home(viewer: Viewer, looked_at: list[int]) -> HomeScreen:
    build, offers = CurrentBuild.now(), Offers(viewer)
    top, read = popular_books(build, "top"), popular_books(build, "read")
    if isinstance(viewer, Reader):
        kind, title, recommended = "for-you", "For you", personal.for_reader(viewer, ROW)
        is_personal = any(each.source_id for each in recommended)
        explanation = "" if is_personal else "These are popular books, until we know your taste."
    else:
        kind, title, explanation = "looked-at", "From what you have looked at", ""
        recommended = personal.for_visit(offers, looked_at, ROW)
    top_row, read_row = offers.page(RankedBooks.popular(top), ROW).recommendations, []
    if read.title != top.title:
        read_row = offers.page(RankedBooks.popular(read), ROW).recommendations
    cards, top_cards, read_cards = make_cards(build, viewer, recommended, top_row, read_row)
    rows = [
        HomeRow(kind, title, explanation, cards),
        HomeRow("top", top.title, top.explanation, top_cards),
        HomeRow("read", read.title, read.explanation, read_cards),
    ]
    rows = [row for row in rows if row.cards]
    return HomeScreen(rows, [each.name for each in genres(build)], decades(build, "top")[-10:])


def book_screen(viewer: Viewer, book: Book) -> BookScreen:
    build, offers = CurrentBuild.now(), Offers(viewer)
    similar = similar_books(build, offers, book, ROW).recommendations
    similar = similar or popular_instead(build, offers, book, ROW)
    in_series = [other for other in _series_of(book) if other == book or not other.is_withdrawn]
    shown = {each.book.id for each in similar} | {other.id for other in in_series}
    by_author = more_by_author(build, offers, book, ROW + MOST_PER_AUTHOR + len(in_series))
    by_author = [other for other in by_author if other.id not in shown][:ROW]
    [card], similar_cards, series_cards, author_cards = make_cards(
        build, viewer, [book], similar, in_series, by_author
    )
    own, is_dismissed, predicted = None, False, None
    if isinstance(viewer, Reader):
        own = next(iter(own_rating(viewer, book)), None)
        is_dismissed = not offers.allows(book.id)
        predicted = None if card.own_rating.score else predicted_score(viewer, book)
    its_genres = genres_of(book.subjects, book.class_numbers, book.audience)
    return BookScreen(
        card, its_genres, similar_cards, series_cards, author_cards, own, is_dismissed, predicted
    )


def _series_of(book: Book) -> list[Book]:
    """The numbered volumes around this one."""
    if not book.series or not book.author_id:
        return []
    found = volumes_from(
        book.author_id, book.series, max(0, (book.volume or 0) - ROW // 2), slice(ROW)
    )
    return found if len(found) > 1 else []


def books_by(author_id: int) -> dict[int, list[str]]:
    """Ids, the most read first, each with what this person did for that book."""
    roles = roles_of(author_id)
    return {pk: roles[pk] for pk in CurrentBuild.now().most_read_first(sorted(roles))}
