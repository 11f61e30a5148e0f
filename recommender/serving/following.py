"""Books and collections from the people whom a reader follows. Nothing here waits for a rebuild."""

from functools import cached_property

import numpy as np

from catalog.books.models import Book
from catalog.collections.models import Collection, Verdict
from catalog.ratings.models import Rating
from catalog.readers.models import Reader
from recommender.engine import social
from recommender.engine.arrays import Floats, Ints, Rows, positions
from recommender.engine.personal.profile import MOST_SOURCES
from recommender.engine.social import Table
from recommender.engine.votes import LIKED
from recommender.serving.current import Serving
from recommender.serving.entries import CollectionEntry, Entry, stars_in_words
from recommender.serving.taste import book_table, compare

LONGEST = 240
NAMED = 2
# Making a collection counts as giving it this score, unless its maker gave another.
MAKERS_SCORE = 8


class Circle:
    """The people whom one reader follows, for the length of one request."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._names = dict(Reader.objects.from_followed(reader).values_list("id", "username"))
        self._ids = np.array(sorted(self._names), np.int64)

    @cached_property
    def _closeness(self) -> Floats:
        taste = compare(self._reader, self._reader.followed_ids())
        at = positions(taste.readers, self._ids)
        return np.append(taste.closeness, 0)[at]

    def books(self, serving: Serving, span: slice) -> list[Entry]:
        if not self._names:
            return []
        reader = self._reader
        theirs = Rating.objects.reads().from_followed(reader)
        theirs = theirs.exclude(book__in=Rating.objects.of(reader).values("book"))
        table = self._known(book_table(theirs.exclude(book__in=reader.dismissals.values("book"))))
        ids, scores = social.weighted_interest(table, self._ids, self._closeness)
        # A reason must name somebody who read it without complaint.
        pleased = (table.scores == 0) | (table.scores >= LIKED)
        scores = social.worth_offering(
            scores, serving.readers_of(ids), self._affinity(serving, ids)
        )
        scores *= np.isin(ids, table.columns[pleased])
        length = min(LONGEST, np.count_nonzero(scores > 0))
        best = np.argsort(-scores, kind="stable")[:length][span]
        score_of = dict(zip(ids[best].tolist(), scores[best].tolist(), strict=True))
        entries = []
        for book in Book.objects.in_order(list(score_of)):
            at = pleased & (table.columns == book.id)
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
        reader = self._reader
        unrated = Collection.objects.visible_to(reader).exclude(owner=reader)
        unrated = unrated.exclude(id__in=reader.verdicts.values("collection"))
        verdicts = Verdict.objects.from_followed(reader).filter(unrated.includes("collection"))
        given = {
            (who, which): score
            for who, which, score in verdicts.values_list("reader", "collection", "score")
        }
        made = unrated.filter(owner__in=reader.followed_ids())
        scored = dict.fromkeys(made.values_list("owner", "id"), MAKERS_SCORE) | given
        table = self._known(Table.of([(*pair, score) for pair, score in scored.items()]))
        ids, scores = social.weighted_means(table, self._ids, self._closeness)
        best = np.argsort(-scores, kind="stable")[:LONGEST][span]
        score_of = dict(zip(ids[best].tolist(), scores[best].tolist(), strict=True))
        entries = []
        for collection in unrated.in_order(list(score_of)):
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

    def _affinity(self, serving: Serving, book_ids: Ints) -> Floats:
        if not serving.arrays:
            return np.zeros(len(book_ids))
        mine = Rating.objects.of(self._reader).reads().filter(is_ignored=False).order_by("-id")
        own = book_table(mine[:MOST_SOURCES])
        cosine = Rows.load(serving.arrays, "cosine")
        return social.affinity(
            cosine, serving.numbers(own.columns), own.scores, serving.numbers(book_ids)
        )

    def _known(self, table: Table) -> Table:
        """Without anybody who was followed only after this request began."""
        return Table(*(column[np.isin(table.rows, self._ids)] for column in table))

    def _named(self, reader_ids: Ints) -> str:
        """The closest first."""
        order = np.argsort(-self._closeness[positions(self._ids, reader_ids)], kind="stable")
        names = [self._names[each] for each in reader_ids[order][: NAMED + 1].tolist()]
        if len(order) > NAMED + 1:
            names[NAMED] = f"{len(order) - NAMED} others"
        return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
