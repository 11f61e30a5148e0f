"""Books and collections as one viewer sees them, for pages and API alike."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import F, QuerySet, TextField
from django.db.models.functions import Coalesce

from catalog.books.models import Book
from catalog.collections.models import Collection, Item, Verdict, sizes_of
from catalog.prepared import prepared
from catalog.ratings.models import State, states_of
from catalog.readers.models import Reader
from catalog.readers.visibility import Viewer
from recommender.serving.current import Serving
from recommender.serving.entries import CollectionEntry, Entry
from recommender.serving.tallies import Tally, tallies_of

MOSAIC = 6


@dataclass(frozen=True, slots=True)
class Card:
    book: Book
    tally: Tally
    state: State
    # Its place in a ranked list, if it is in one.
    entry: Entry | None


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
    entry: CollectionEntry | None

    @property
    def stars(self) -> float | None:
        return self.rating_mean and self.rating_mean / 2


def deal(serving: Serving, viewer: Viewer, *rows: Sequence[Book | Entry]) -> list[list[Card]]:
    """A row of cards for each row of books, in the same two queries however many there are."""
    pairs = [[(x.book, x) if isinstance(x, Entry) else (x, None) for x in row] for row in rows]
    ids = {book.id for row in pairs for book, _ in row}
    if not ids:
        return [[] for _ in rows]
    tallies = tallies_of(serving, ids)
    mine = states_of(viewer, ids) if isinstance(viewer, Reader) else {}
    return [
        [Card(book, tallies[book.id], mine.get(book.id, State()), entry) for book, entry in row]
        for row in pairs
    ]


def deal_collections(
    viewer: Viewer, *rows: Sequence[Collection | CollectionEntry]
) -> list[list[CollectionCard]]:
    pairs = [
        [(x.collection, x) if isinstance(x, CollectionEntry) else (x, None) for x in row]
        for row in rows
    ]
    ids = {collection.id for row in pairs for collection, _ in row}
    if not ids:
        return [[] for _ in rows]
    contents, sizes = defaultdict(list), sizes_of(viewer, ids)
    for collection_id, book_id in _openings(viewer, ids):
        contents[collection_id].append(book_id)
    books = {
        row[0]: Cover(*row) for row in _covers({pk for each in contents.values() for pk in each})
    }
    totals = {pk: (count, mean) for pk, count, mean in _totals(viewer, ids)}
    scores, saved = {}, set()
    if isinstance(viewer, Reader):
        scores, saved = dict(_own_scores(viewer, ids)), set(_saved(viewer, ids))

    def card(collection: Collection, entry: CollectionEntry | None) -> CollectionCard:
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
            entry,
        )

    return [[card(*pair) for pair in row] for row in pairs]


@prepared
def _openings(viewer: Viewer, ids: set[int]) -> QuerySet[Item, Any]:
    items = Item.objects.visible_to(viewer).filter(collection__in=ids)
    return items.first_of_each(MOSAIC).values_list("collection", "book")


@prepared
def _covers(ids: set[int]) -> QuerySet[Book, Any]:
    author = Coalesce("author__name", "added_author", output_field=TextField())
    return Book.objects.filter(id__in=ids).values_list("id", "title", author, "cover_url")


@prepared
def _totals(viewer: Viewer, ids: set[int]) -> QuerySet[Verdict, Any]:
    return Verdict.objects.visible_to(viewer).exclude(reader=F("collection__owner")).totals(ids)


@prepared
def _own_scores(reader: Reader, ids: set[int]) -> QuerySet[Verdict, Any]:
    return reader.verdicts.filter(collection__in=ids).values_list("collection", "score")


@prepared
def _saved(reader: Reader, ids: set[int]) -> QuerySet[Any, int]:
    return reader.bookmarks.filter(collection__in=ids).values_list("collection", flat=True)
