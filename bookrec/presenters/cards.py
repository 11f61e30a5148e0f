"""Books and collections as one viewer sees them, for pages and API alike."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from catalog.books.bylines import Byline, bylines_of
from catalog.books.models import Book
from catalog.books.queries import covers_of
from catalog.collections.models import Collection
from catalog.collections.queries import first_items, own_scores, saved_ids, score_totals, sizes_of
from catalog.ratings.models import RatingSummary
from catalog.ratings.queries import summaries_of
from catalog.readers.models import Reader
from catalog.readers.visibility import Viewer
from recommender.serving.current import CurrentBuild
from recommender.serving.recommendations import CollectionRecommendation, Recommendation
from recommender.serving.tallies import Tally, tallies_of

MOSAIC = 6


@dataclass(frozen=True, slots=True)
class Card:
    book: Book
    byline: Byline
    tally: Tally
    own_rating: RatingSummary
    # Its place in a ranked list, if it is in one.
    recommendation: Recommendation | None


class Cover(NamedTuple):
    """Enough of a book to draw it."""

    id: int
    title: str
    author_name: str
    cover_url: str


@dataclass(frozen=True, slots=True)
class CollectionCard:
    collection: Collection
    mosaic: list[Cover]
    size: int
    # Of the scores that the viewer may see, apart from its owner's.
    rating_count: int
    rating_mean: float | None
    my_score: int | None
    is_saved: bool
    recommendation: CollectionRecommendation | None

    @property
    def stars(self) -> float | None:
        return self.rating_mean and self.rating_mean / 2


def make_cards(
    build: CurrentBuild, viewer: Viewer, *rows: Sequence[Book | Recommendation]
) -> list[list[Card]]:
    """A row of cards for each row of books, in the same few queries however many there are."""
    books = [_book_of(each) for row in rows for each in row]
    ids = {book.id for book in books}
    if not ids:
        return [[] for _ in rows]
    bylines, tallies = bylines_of(books), tallies_of(build, ids)
    own_ratings = summaries_of(viewer, ids) if isinstance(viewer, Reader) else {}

    def card(item: Book | Recommendation) -> Card:
        book = _book_of(item)
        recommendation = item if isinstance(item, Recommendation) else None
        own_rating = own_ratings.get(book.id, RatingSummary())
        return Card(book, bylines[book.id], tallies[book.id], own_rating, recommendation)

    return [[card(each) for each in row] for row in rows]


def make_collection_cards(
    viewer: Viewer, *rows: Sequence[Collection | CollectionRecommendation]
) -> list[list[CollectionCard]]:
    ids = {_collection_of(each).id for row in rows for each in row}
    if not ids:
        return [[] for _ in rows]
    mosaics, sizes = _mosaics(viewer, ids), dict(sizes_of(viewer, ids))
    totals = score_totals(viewer, ids, CurrentBuild.now().is_young)
    scores, saved = {}, set()
    if isinstance(viewer, Reader):
        scores, saved = dict(own_scores(viewer, ids)), set(saved_ids(viewer, ids))

    def card(item: Collection | CollectionRecommendation) -> CollectionCard:
        collection = _collection_of(item)
        count, mean = totals.get(collection.id, (0, None))
        return CollectionCard(
            collection=collection,
            mosaic=mosaics[collection.id],
            size=sizes.get(collection.id, 0),
            rating_count=count,
            rating_mean=mean,
            my_score=scores.get(collection.id),
            is_saved=collection.id in saved,
            recommendation=item if isinstance(item, CollectionRecommendation) else None,
        )

    return [[card(each) for each in row] for row in rows]


def cards_of(viewer: Viewer, books: Sequence[Book | Recommendation]) -> list[Card]:
    [cards] = make_cards(CurrentBuild.now(), viewer, books)
    return cards


def cards_by_id(viewer: Viewer, book_ids: Iterable[int]) -> list[Card]:
    return cards_of(viewer, Book.objects.in_order(list(book_ids)))


def _book_of(item: Book | Recommendation) -> Book:
    return item.book if isinstance(item, Recommendation) else item


def _collection_of(item: Collection | CollectionRecommendation) -> Collection:
    return item.collection if isinstance(item, CollectionRecommendation) else item


def _mosaics(viewer: Viewer, collection_ids: set[int]) -> dict[int, list[Cover]]:
    items = first_items(viewer, collection_ids, MOSAIC)
    rows = covers_of({book_id for _, book_id in items})
    covers = {cover.id: cover for cover in map(Cover._make, rows)}
    mosaics = defaultdict(list)
    for collection_id, book_id in items:
        if book_id in covers:
            mosaics[collection_id].append(covers[book_id])
    return mosaics
