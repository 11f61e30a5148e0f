"""Books and collections as one viewer sees them, for pages and API alike."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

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
    serving: CurrentBuild, viewer: Viewer, *rows: Sequence[Book | Recommendation]
) -> list[list[Card]]:
    """A row of cards for each row of books, in the same two queries however many there are."""
    pairs = [
        [(x.book, x) if isinstance(x, Recommendation) else (x, None) for x in row] for row in rows
    ]
    ids = {book.id for row in pairs for book, _ in row}
    if not ids:
        return [[] for _ in rows]
    tallies = tallies_of(serving, ids)
    mine = summaries_of(viewer, ids) if isinstance(viewer, Reader) else {}
    return [
        [
            Card(book, tallies[book.id], mine.get(book.id, RatingSummary()), recommendation)
            for book, recommendation in row
        ]
        for row in pairs
    ]


def make_collection_cards(
    viewer: Viewer, *rows: Sequence[Collection | CollectionRecommendation]
) -> list[list[CollectionCard]]:
    pairs = [
        [(x.collection, x) if isinstance(x, CollectionRecommendation) else (x, None) for x in row]
        for row in rows
    ]
    ids = {collection.id for row in pairs for collection, _ in row}
    if not ids:
        return [[] for _ in rows]
    contents, sizes = defaultdict(list), sizes_of(viewer, ids)
    for collection_id, book_id in first_items(viewer, ids, MOSAIC):
        contents[collection_id].append(book_id)
    books = {
        row[0]: Cover(*row) for row in covers_of({pk for each in contents.values() for pk in each})
    }
    totals = {pk: (count, mean) for pk, count, mean in score_totals(viewer, ids)}
    scores, saved = {}, set()
    if isinstance(viewer, Reader):
        scores, saved = dict(own_scores(viewer, ids)), set(saved_ids(viewer, ids))

    def card(
        collection: Collection, recommendation: CollectionRecommendation | None
    ) -> CollectionCard:
        pk = collection.id
        count, mean = totals.get(pk, (0, None))
        return CollectionCard(
            collection,
            [books[each] for each in contents[pk] if each in books],
            sizes.get(pk, 0),
            count,
            mean,
            scores.get(pk),
            pk in saved,
            recommendation,
        )

    return [[card(*pair) for pair in row] for row in pairs]
