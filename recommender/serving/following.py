"""Books and collections from the people whom a reader follows. Nothing here waits for a rebuild."""

from typing import Any

import numpy as np
from django.db.models import QuerySet

from catalog.books.models import Book
from catalog.collections.models import Collection, CollectionQuerySet, Verdict, visible_in_order
from catalog.prepared import prepared
from catalog.readers.models import Reader
from recommender.engine import social
from recommender.engine.arrays import Floats, Ints, Rows, positions
from recommender.engine.personal.profile import MOST_SOURCES
from recommender.engine.social import Table
from recommender.engine.votes import LIKED
from recommender.serving.current import Serving
from recommender.serving.entries import CollectionEntry, Entry, stars_in_words
from recommender.serving.shelves import shelves_of
from recommender.serving.taste import compare

LONGEST = 240
NAMED = 2
# Making a collection counts as giving it this score, unless its maker gave another.
MAKERS_SCORE = 8


class Circle:
    """The people whom one reader follows, for the length of one request."""

    def __init__(self, serving: Serving, reader: Reader) -> None:
        self._serving, self._reader, self._names = serving, reader, dict(_followed(reader))
        taste = compare(serving, reader, list(self._names))
        self._ids, self._closeness = taste.readers, taste.closeness
        self._own, self._theirs = taste.own, taste.theirs

    def books(self, span: slice) -> list[Entry]:
        if not self._names:
            return []
        serving, shelves = self._serving, shelves_of(self._reader)
        known = np.concatenate([shelves.books, shelves.dismissed])
        table = self._theirs.where(~np.isin(self._theirs.columns, known))
        ids, scores = social.weighted_interest(table, self._ids, self._closeness)
        # A reason must name somebody who read it without complaint.
        pleased = (table.scores == 0) | (table.scores >= LIKED)
        scores = social.worth_offering(scores, serving.readers_of(ids), self._affinity(ids))
        scores *= np.isin(ids, table.columns[pleased])
        length = min(LONGEST, np.count_nonzero(scores > 0))
        best = np.argsort(-scores, kind="stable")[:length][span]
        score_of = dict(zip(ids[best].tolist(), scores[best].tolist(), strict=True))
        table, entries = table.where(pleased & np.isin(table.columns, ids[best])), []
        for book in Book.objects.in_order(list(score_of)):
            at = table.columns == book.id
            fans = at & (table.scores > 0)
            if np.count_nonzero(fans) == 1:
                stars = stars_in_words(table.scores[fans][0])
                reason = f"{self._named(table.rows[fans])} gave it {stars}"
            elif fans.any():
                reason = f"{self._named(table.rows[fans])} liked it"
            else:
                reason = f"{self._named(table.rows[at])} read it"
            entries.append(Entry(book, score_of[book.id], reason, "following"))
        return entries

    def collections(self, span: slice) -> list[CollectionEntry]:
        """Those that they rated or made, and the reader has not rated."""
        if not self._names:
            return []
        given = {(who, which): score for who, which, score in _verdicts(self._reader)}
        scored = dict.fromkeys(_made(self._reader), MAKERS_SCORE) | given
        table = Table.of([(*pair, score) for pair, score in scored.items()])
        # Somebody may have been followed since this request began.
        table = table.where(np.isin(table.rows, self._ids))
        ids, scores = social.weighted_means(table, self._ids, self._closeness)
        best = np.argsort(-scores, kind="stable")[:LONGEST][span]
        score_of = dict(zip(ids[best].tolist(), scores[best].tolist(), strict=True))
        entries = []
        for collection in visible_in_order(self._reader, list(score_of)):
            at = (table.columns == collection.id) & (table.rows != collection.owner_id)
            parts = []
            if collection.owner_id in self._names:
                owner = self._names[collection.owner_id]
                parts.append(
                    f"Drawn from {owner}’s ratings"
                    if collection.is_favourites
                    else f"Made by {owner}"
                )
            if at.any():
                average = " on average" if np.count_nonzero(at) > 1 else ""
                stars = stars_in_words(round(table.scores[at].mean()))
                parts.append(f"{self._named(table.rows[at])} gave it {stars}{average}")
            entries.append(
                CollectionEntry(collection, score_of[collection.id], " · ".join(parts), "following")
            )
        return entries

    def _affinity(self, book_ids: Ints) -> Floats:
        serving, (_, books, scores) = self._serving, (each[:MOST_SOURCES] for each in self._own)
        if not serving.arrays:
            return np.zeros(len(book_ids))
        cosine = Rows.load(serving.arrays, "cosine")
        return social.affinity(cosine, serving.numbers(books), scores, serving.numbers(book_ids))

    def _named(self, reader_ids: Ints) -> str:
        """The closest first."""
        order = np.argsort(-self._closeness[positions(self._ids, reader_ids)], kind="stable")
        names = [self._names[each] for each in reader_ids[order][: NAMED + 1].tolist()]
        if len(order) > NAMED + 1:
            names[NAMED] = f"{len(order) - NAMED} others"
        return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


@prepared
def _followed(reader: Reader) -> QuerySet[Reader, Any]:
    return Reader.objects.from_followed(reader).values_list("id", "username")


def _unrated(reader: Reader) -> CollectionQuerySet:
    others = Collection.objects.visible_to(reader).exclude(owner=reader)
    return others.exclude(id__in=reader.verdicts.values("collection"))


@prepared
def _verdicts(reader: Reader) -> QuerySet[Verdict, Any]:
    theirs = Verdict.objects.from_followed(reader).filter(_unrated(reader).includes("collection"))
    return theirs.values_list("reader", "collection", "score")


@prepared
def _made(reader: Reader) -> QuerySet[Collection, Any]:
    return _unrated(reader).filter(owner__in=reader.followed_ids()).values_list("owner", "id")
