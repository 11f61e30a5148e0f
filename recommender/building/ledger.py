"""Remembering, from one rebuild to the next, which hidden votes have been published."""

import zlib
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from catalog.books.models import Book
from recommender.engine.arrays import Ints, positions
from recommender.engine.votes import Votes
from recommender.models import PublishedVotes

# Backups hold this layout, so a change to it needs a migration.
RECORD = np.dtype(
    [("reader", "<i8"), ("book", "<i8"), ("score", "i1"), ("cohort", "i1"), ("day", "<i4")]
)
# The reader of a vote that has outlived its account.
NOBODY = 0

Records = NDArray[Any]


def save(records: Records) -> None:
    packed = zlib.compress(records.tobytes(), level=1)
    if not PublishedVotes.objects.filter(id=1, records=packed).exists():
        PublishedVotes(id=1, records=packed).save()


def load(reader_ids: Ints, book_ids: Ints) -> pd.DataFrame:
    """The votes by reader and book, for today's readers and books, whose ids ascend.

    `book` is a position in `book_ids`, and `stored_book` the id from before any merge. Where a
    merge gives a reader two votes for a book, the higher is first.
    """
    packed = PublishedVotes.objects.values_list("records", flat=True).first()
    votes = pd.DataFrame(np.frombuffer(zlib.decompress(packed) if packed else b"", RECORD))
    votes["stored_book"] = votes.book
    votes["book"] = positions(book_ids, _heirs(votes.book.to_numpy()))
    # A deleted reader's votes would show if they went at once. Each stays as a reader of its own,
    # with nothing to tie it to the others, until its group is renewed.
    is_orphan = positions(reader_ids, votes.reader.to_numpy()) < 0
    votes.loc[is_orphan, "reader"] = -1 - np.arange(is_orphan.sum())
    votes = votes[votes.book >= 0]
    return votes.iloc[np.lexsort((-votes.score, votes.book, votes.reader))]


def records_of(votes: Votes, reader_ids: Ints, book_ids: Ints, loaded: pd.DataFrame) -> Records:
    """A vote that has not changed keeps its book's id, so that undoing a merge changes nothing."""
    new = np.empty(len(votes.books), RECORD)
    new["reader"], new["book"] = reader_ids[votes.readers], book_ids[votes.books]
    new["score"], new["cohort"], new["day"] = votes.scores, votes.cohorts, votes.days

    old_keys = np.searchsorted(reader_ids, loaded.reader) * len(book_ids) + loaded.book.to_numpy()
    at = positions(votes.keys(), old_keys)
    old, at = loaded[at >= 0], at[at >= 0]
    is_unchanged = np.zeros(len(new), bool)
    places, first = np.unique(at, return_index=True)
    is_unchanged[places] = old.score.to_numpy()[first] == votes.scores[places]
    kept = new[at]
    kept["book"], kept["score"] = old.stored_book, old.score

    records = np.concatenate([kept[is_unchanged[at]], new[~is_unchanged]])
    records["reader"] = np.maximum(records["reader"], NOBODY)
    # In an order that tells nothing of which votes were one deleted reader's.
    return records[np.lexsort([records[name] for name in ("day", "score", "book", "reader")])]


def _heirs(ids: Ints) -> Ints:
    """The id that each book has after its merges."""
    merges = Book.with_merged.exclude(merged_into=None).order_by("id")
    pairs = np.array(merges.values_list("id", "merged_into"), np.int64).reshape(-1, 2)
    while ((at := positions(pairs[:, 0], ids)) >= 0).any():
        ids = np.where(at >= 0, pairs[at, 1], ids)
    return ids
