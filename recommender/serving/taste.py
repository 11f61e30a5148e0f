"""How close other readers' taste is to one reader's, from the ratings that they may see."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, F, QuerySet
from django.db.models.functions import Coalesce

from catalog.books.models import Book
from catalog.collections.models import Collection, CollectionRating
from catalog.core.prepared import prepared
from catalog.ratings.models import Rating
from catalog.ratings.standing import PLACES_WITHOUT_STANDING, standing_column
from catalog.readers.models import Follow, Reader, Standing
from catalog.readers.queries import visible_among
from recommender.engine.arrays import Floats, Ints, SparseRows, positions
from recommender.engine.social import ScoreTable, closeness
from recommender.engine.votes import LIKED
from recommender.serving.current import CurrentBuild
from recommender.serving.shelves import shelves_of

CANDIDATES, MOST_LOVED = 100, 200
BOOKS_NAMED = 3
# A reader with no collection to show has less to offer a follower.
WITHOUT_COLLECTIONS = 0.5


class TasteMatch(NamedTuple):
    reader: Reader
    closeness: float
    books_in_common: int
    both_loved: list[Book]


class Taste(NamedTuple):
    """Readers' ids ascend. The tables are of books."""

    readers: Ints
    closeness: Floats
    own: ScoreTable
    theirs: ScoreTable
    shared: ScoreTable


def compare(build: CurrentBuild, reader: Reader, others: list[int]) -> Taste:
    """Those who show the reader nothing are left out."""
    others, shelves = visible_among(reader, others), shelves_of(reader)
    books, scores = shelves.books[shelves.is_used], shelves.scores[shelves.is_used]
    own = ScoreTable(np.full(len(books), reader.id), books, scores)
    theirs = _books_of(build, reader, others)
    shared = theirs.where(np.isin(theirs.columns, own.columns))
    # Collections stand beside the books, as negative columns.
    collections, own_collections = (
        ScoreTable.of(_collection_ratings(reader, others)),
        ScoreTable.of(_own_collection_ratings(reader)),
    )
    ids = np.array(others, np.int64)
    sizes = np.bincount(
        np.searchsorted(ids, np.r_[theirs.rows, collections.rows]), minlength=len(ids)
    )
    close = closeness(own.plus(own_collections), shared.plus(collections), ids, sizes)
    return Taste(ids, close, own, theirs, shared)


def match_with(reader: Reader, other: Reader) -> TasteMatch:
    found = _matches(compare(CurrentBuild.now(), reader, [other.id]), [other.id])
    return found[0] if found else TasteMatch(other, 0, 0, [])


def readers_like(reader: Reader, count: int) -> list[TasteMatch]:
    """Public readers who loved the same books, and whom the reader does not follow yet."""
    build, shelves = CurrentBuild.now(), shelves_of(reader)
    scores = shelves.scores * shelves.is_used
    loved = shelves.books[
        np.argsort(-scores, kind="stable")[: min(MOST_LOVED, np.count_nonzero(scores >= LIKED))]
    ]
    likers = _likers(reader, loved.tolist(), build.has_latest_import)
    taken = {reader.id, *_followed(reader)}
    shared = {pk: common for pk, has, common in likers if has or build.is_young}
    strangers = Counter({pk: n for pk, _, n in likers if pk not in shared and pk not in taken})
    shared |= dict(strangers.most_common(PLACES_WITHOUT_STANDING))
    shared |= build.holders("likers", loved, CANDIDATES + len(taken))
    for reader_id in taken:
        shared.pop(reader_id, None)
    taste = compare(build, reader, sorted(shared, key=lambda pk: (-shared[pk], pk))[:CANDIDATES])
    collectors = np.isin(taste.readers, _collectors(reader, taste.readers.tolist()))
    weights = taste.closeness * np.where(collectors, 1, WITHOUT_COLLECTIONS)
    best = np.argsort(-weights, kind="stable")[: min(count, np.count_nonzero(weights))]
    return _matches(taste, taste.readers[best].tolist())


def _books_of(build: CurrentBuild, viewer: Reader, others: list[int]) -> ScoreTable:
    """Imported readers' come from the build, which is many times quicker than the database."""
    ids, built = np.array(others, np.int64), ScoreTable.of([])
    if build.has_latest_import:
        at = positions(build.arrays["reader_ids"], ids)
        owners, books, scores = SparseRows.load(build.arrays, "imported").gather(at[at >= 0])
        built = ScoreTable(
            ids[at >= 0][owners], build.arrays["book_ids"][books], scores.astype(np.int8)
        )
        ids = np.delete(ids, np.flatnonzero(at >= 0)[np.bincount(owners).nonzero()])
    return built.plus(ScoreTable.of(_ratings(viewer, ids.tolist()))) if len(ids) else built


def _matches(taste: Taste, reader_ids: list[int]) -> list[TasteMatch]:
    close = dict(zip(taste.readers.tolist(), taste.closeness.tolist(), strict=True))
    shared = taste.shared.where(np.isin(taste.shared.rows, reader_ids))
    order = np.argsort(taste.own.columns)
    mine = taste.own.scores[order][np.searchsorted(taste.own.columns[order], shared.columns)]
    lower = np.minimum(mine, shared.scores)
    best = np.lexsort((shared.columns, -lower))[: np.count_nonzero(lower >= LIKED)]
    loved = {
        pk: shared.columns[best[shared.rows[best] == pk][:BOOKS_NAMED]].tolist()
        for pk in reader_ids
    }
    books = Book.objects.by_id({book for each in loved.values() for book in each})
    readers, common = (
        {each.id: each for each in _readers(reader_ids)},
        Counter(shared.rows.tolist()),
    )
    return [
        TasteMatch(
            readers[pk], close.get(pk, 0), common[pk], [books[b] for b in loved[pk] if b in books]
        )
        for pk in reader_ids
        if pk in readers
    ]


@prepared
def _ratings(viewer: Reader, others: list[int]) -> QuerySet[Rating, Any]:
    score = Coalesce("score", 0, output_field=Rating._meta.pk)
    theirs = Rating.objects.reads().visible_to(viewer).filter(reader__in=others)
    return theirs.values_list("reader", "book", score)


@prepared
def _collection_ratings(viewer: Reader, others: list[int]) -> QuerySet[CollectionRating, Any]:
    is_seen = Collection.objects.visible_to(viewer).includes("collection")
    theirs = CollectionRating.objects.visible_to(viewer).filter(is_seen, reader__in=others)
    return theirs.values_list("reader", -F("collection"), "score")


@prepared
def _own_collection_ratings(reader: Reader) -> QuerySet[CollectionRating, Any]:
    return reader.collection_ratings.values_list("reader", -F("collection"), "score")


@prepared
def _likers(viewer: Reader, book_ids: list[int], on_site_only: bool) -> QuerySet[Rating, Any]:
    liked = Rating.objects.votes().visible_to(viewer).filter(score__gte=LIKED, book__in=book_ids)
    liked = liked.exclude(reader__standing=Standing.DISCOUNTED)
    liked = liked.made_on_site() if on_site_only else liked
    return liked.values_list("reader", standing_column("reader__")).annotate(Count("book"))


@prepared
def _followed(reader: Reader) -> QuerySet[Follow, int]:
    return reader.follows.values_list("followed", flat=True)


@prepared
def _collectors(viewer: Reader, ids: list[int]) -> QuerySet[Collection, int]:
    theirs = Collection.objects.with_books_for(viewer).filter(owner__in=ids)
    return theirs.values_list("owner", flat=True)


@prepared
def _readers(ids: list[int]) -> QuerySet[Reader]:
    return Reader.objects.filter(id__in=ids).select_related("source")
