"""How close other readers' taste is to one reader's, from the ratings that they may see."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, F, QuerySet
from django.db.models.functions import Coalesce

from catalog.books.models import Book
from catalog.collections.models import Collection, Verdict
from catalog.ratings.models import Rating
from catalog.readers.models import Reader, Standing
from recommender.engine.arrays import Floats, Ints
from recommender.engine.social import Table, closeness
from recommender.engine.votes import LIKED

CANDIDATES, MOST_LOVED = 150, 200
BOOKS_NAMED = 3
# A reader with no collection to show has less to offer a follower.
WITHOUT_COLLECTIONS = 0.5


class Match(NamedTuple):
    reader: Reader
    closeness: float
    books_in_common: int
    both_loved: list[Book]


class Taste(NamedTuple):
    """Readers' ids ascend. Collections stand in the tables as negative columns."""

    readers: Ints
    closeness: Floats
    own: Table
    shared: Table


def book_table(ratings: QuerySet[Rating]) -> Table:
    score = Coalesce("score", 0, output_field=Rating._meta.pk)
    return Table.of(list(ratings.values_list("reader", "book", score)))


def compare(reader: Reader, others: Any) -> Taste:
    """`others` is ids, or a query for them. Those who show the reader nothing are left out."""
    my_books, my_verdicts = (
        Rating.objects.of(reader).reads().filter(is_ignored=False),
        reader.verdicts.all(),
    )
    books = Rating.objects.reads().visible_to(reader).filter(reader__in=others)
    seen = Collection.objects.visible_to(reader)
    verdicts = Verdict.objects.visible_to(reader).filter(
        seen.includes("collection"), reader__in=others
    )

    def table(ratings: QuerySet[Rating], scores: QuerySet[Verdict]) -> Table:
        of_collections = Table.of(list(scores.values_list("reader", -F("collection"), "score")))
        return Table(*map(np.concatenate, zip(book_table(ratings), of_collections, strict=True)))

    own = table(my_books, my_verdicts)
    shared = table(
        books.filter(book__in=my_books.values("book")),
        verdicts.filter(collection__in=my_verdicts.values("collection")),
    )
    sizes: dict[int, int] = defaultdict(int)
    for rows in (books, verdicts):
        for reader_id, size in rows.values_list("reader").annotate(size=Count("*")):
            sizes[reader_id] += size
    # Somebody may have rated or left between the queries.
    ids = np.union1d(np.array(list(sizes), np.int64), shared.rows)
    counts = np.array([sizes[each] for each in ids.tolist()], np.int64)
    return Taste(ids, closeness(own, shared, ids, counts), own, shared)


def match_with(reader: Reader, other: Reader) -> Match:
    found = _matches(compare(reader, [other.id]), [other.id])
    return found[0] if found else Match(other, 0, 0, [])


def readers_like(reader: Reader, count: int) -> list[Match]:
    """Public readers who loved the same books, and whom the reader does not follow yet."""
    loved = (
        Rating.objects.of(reader)
        .filter(score__gte=LIKED, is_ignored=False)
        .order_by("-score", "-id")
    )
    alike = Rating.objects.votes().visible_to(reader).filter(score__gte=LIKED)
    alike = alike.filter(book__in=list(loved.values_list("book", flat=True)[:MOST_LOVED]))
    alike = alike.exclude(reader=reader).exclude(reader__in=reader.follows.values("followed"))
    alike = alike.exclude(reader__standing=Standing.DISCOUNTED)
    counted = alike.values_list("reader").annotate(shared=Count("*")).order_by("-shared", "reader")
    taste = compare(reader, [reader_id for reader_id, _ in counted[:CANDIDATES]])
    collections = Collection.objects.visible_to(reader).filter(owner__in=taste.readers.tolist())
    collectors = np.isin(taste.readers, list(collections.values_list("owner", flat=True)))
    merit = taste.closeness * np.where(collectors, 1, WITHOUT_COLLECTIONS)
    best = np.argsort(-merit, kind="stable")[: min(count, np.count_nonzero(merit))]
    return _matches(taste, taste.readers[best].tolist())


def _matches(taste: Taste, reader_ids: list[int]) -> list[Match]:
    close = dict(zip(taste.readers.tolist(), taste.closeness.tolist(), strict=True))
    mine = dict(zip(taste.own.columns.tolist(), taste.own.scores.tolist(), strict=True))
    common, loved = {}, {}
    for reader_id in reader_ids:
        at = (taste.shared.rows == reader_id) & (taste.shared.columns > 0)
        theirs = dict(
            zip(taste.shared.columns[at].tolist(), taste.shared.scores[at].tolist(), strict=True)
        )
        both = sorted((-min(score, mine.get(book, 0)), book) for book, score in theirs.items())
        common[reader_id] = len(theirs)
        loved[reader_id] = [book for lower, book in both[:BOOKS_NAMED] if -lower >= LIKED]
    books = Book.objects.for_lists().in_bulk({book for each in loved.values() for book in each})
    readers = Reader.objects.select_related("source").in_bulk(reader_ids)
    return [
        Match(
            readers[pk], close.get(pk, 0), common[pk], [books[b] for b in loved[pk] if b in books]
        )
        for pk in reader_ids
        if pk in readers
    ]
