"""Books and collections from the people whom a reader follows. Nothing here waits for a rebuild."""

from typing import Any

import numpy as np
from django.db.models import F, QuerySet

from catalog.books.models import Book
from catalog.collections.models import Collection, CollectionQuerySet, CollectionRating
from catalog.collections.queries import visible_in_order
from catalog.core.prepared import prepared
from catalog.readers.models import Reader
from recommender.engine import social
from recommender.engine.arrays import Floats, Ints, SparseRows, positions
from recommender.engine.personal.profile import MOST_SOURCES
from recommender.engine.social import ScoreTable
from recommender.engine.votes import LIKED
from recommender.serving.current import CurrentBuild
from recommender.serving.offers import RankedBooks
from recommender.serving.recommendations import (
    CollectionRecommendation,
    Recommendation,
    stars_in_words,
)
from recommender.serving.shelves import shelves_of
from recommender.serving.taste import compare
from recommender.serving.twins import are_twins

NAMED = 2


class FollowedReaders:
    """The people whom one reader follows, for the length of one request."""

    def __init__(self, build: CurrentBuild, reader: Reader) -> None:
        self._build, self._reader, self._names = build, reader, dict(_followed(reader))
        taste = compare(build, reader, list(self._names))
        self._ids, self._closeness = taste.readers, taste.closeness
        self._own, self._theirs = taste.own, taste.theirs

    def books(self) -> RankedBooks:
        if not self._names:
            return RankedBooks.of([])
        table = self._theirs
        ids, scores = social.weighted_interest(table, self._ids, self._closeness)
        scores = social.worth_offering(scores, self._build.readers_of(ids), self._affinity(ids))
        # A reason must name somebody who read it without complaint.
        pleased = table.where((table.scores == 0) | (table.scores >= LIKED))
        scores *= np.isin(ids, pleased.columns) & ~self._build.are_withdrawn(ids)
        best = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)]
        ids, scores = ids[best], scores[best]
        own = shelves_of(self._reader).books
        return RankedBooks(
            ids,
            lambda places: self._recommend_books(pleased, ids[places], scores[places]),
            withheld=np.concatenate([own, ids[are_twins(self._build, ids, own)]]),
        )

    def _recommend_books(
        self, pleased: ScoreTable, book_ids: Ints, scores: Floats
    ) -> list[Recommendation]:
        score_of = dict(zip(book_ids.tolist(), scores.tolist(), strict=True))
        table, recommendations = pleased.where(np.isin(pleased.columns, book_ids)), []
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
            recommendations.append(Recommendation(book, score_of[book.id], reason, "following"))
        return recommendations

    def collections(self, span: slice) -> list[CollectionRecommendation]:
        """Those that they rated or made, and the reader has not rated."""
        if not self._names:
            return []
        table = ScoreTable.of(_collection_ratings(self._reader))
        # Somebody may have been followed since this request began.
        table = table.where(np.isin(table.rows, self._ids))
        ids, means = social.weighted_means(table, self._ids, self._closeness)
        # Making a collection is no score for it. Until it has one, it stands where a mean starts.
        makers = dict(_made(self._reader))
        score_of = dict.fromkeys(makers, social.PRIOR_SCORE)
        score_of.update(zip(ids.tolist(), means.tolist(), strict=True))
        closeness = dict(zip(self._ids.tolist(), self._closeness.tolist(), strict=True))

        def sort_key(pk: int) -> tuple[float, float, int]:
            return -score_of[pk], -closeness.get(makers.get(pk), 0), pk

        recommendations = []
        for collection in visible_in_order(self._reader, sorted(score_of, key=sort_key)[span]):
            at = table.columns == collection.id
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
            recommendations.append(
                CollectionRecommendation(
                    collection, score_of[collection.id], " · ".join(parts), "following"
                )
            )
        return recommendations

    def _affinity(self, book_ids: Ints) -> Floats:
        build = self._build
        books, scores = self._own.columns[:MOST_SOURCES], self._own.scores[:MOST_SOURCES]
        if not build.arrays:
            return np.zeros(len(book_ids))
        cosine = SparseRows.load(build.arrays, "cosine")
        return social.affinity(cosine, build.numbers(books), scores, build.numbers(book_ids))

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
    others = Collection.objects.with_books_for(reader).exclude(owner=reader)
    return others.exclude(id__in=reader.collection_ratings.values("collection"))


@prepared
def _collection_ratings(reader: Reader) -> QuerySet[CollectionRating, Any]:
    theirs = CollectionRating.objects.from_followed(reader).filter(
        _unrated(reader).includes("collection")
    )
    # As on a collection's card, its maker's own score does not count.
    theirs = theirs.exclude(reader=F("collection__owner"))
    return theirs.values_list("reader", "collection", "score")


@prepared
def _made(reader: Reader) -> QuerySet[Collection, Any]:
    return _unrated(reader).filter(owner__in=reader.followed_ids()).values_list("id", "owner")
