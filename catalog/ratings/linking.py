"""Linking imported ratings to books, and choosing each reader's one vote for a book.

In these frames 0 stands for no score, no book and no id yet, and a score of -1 for "to read".
Days are ordinals, with 0 for none.
"""

from collections.abc import Collection, Sequence
from datetime import date

import numpy as np
import pandas as pd
from django.db.models import Case, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from catalog.books.models import Edition
from catalog.core import bulk
from catalog.core.frames import as_rows, chunks, read_frame
from catalog.jobs.progress import Progress
from catalog.ratings.models import Rating, Shelf
from catalog.site.steps import step

TO_READ_SCORE = -1
_DATES = ["started_on", "finished_on"]
_CHANGEABLE = ["book_id", "score", "batch", "is_vote"]
# Beyond this, reading a whole table is quicker than naming the rows.
_MOST_NAMED = 10_000


def relink_ratings(
    progress: Progress, among: Sequence[int] = (), arrived: Collection[str] = ()
) -> None:
    """Attach ratings to the books that their codes now belong to.

    With `among`, only within those books, and for the codes that have just `arrived` in them.
    """
    ratings = Rating.objects.all()
    if among:
        ratings = ratings.filter(Q(book__in=among) | Q(book=None, code__in=arrived))
    edition_book = Subquery(Edition.objects.filter(code=OuterRef("code")).values("book"))
    linked = Coalesce("book", 0, output_field=Rating._meta.pk)
    correct = Coalesce(edition_book, 0, output_field=Rating._meta.pk)
    mislinked = ratings.filter(code__isnull=False).exclude(Exact(linked, correct))
    old = stored_ratings(set(mislinked.values_list("reader", flat=True)), ratings)
    old["code"], codes = pd.factorize(old.code.to_numpy())
    write_changes(old, with_books_and_votes(old, codes), codes, progress)


def stored_ratings(reader_ids: Collection[int], ratings: QuerySet[Rating]) -> pd.DataFrame:
    ratings = ratings.filter(code__isnull=False)
    if 0 < len(reader_ids) <= _MOST_NAMED:
        ratings = ratings.filter(reader__in=reader_ids)
    elif not reader_ids:
        ratings = ratings.filter(id=0)
    unscored = Case(When(shelf=Shelf.TO_READ, then=TO_READ_SCORE), default=0)
    book = Coalesce("book", 0, output_field=Rating._meta.pk)
    score = Coalesce("score", unscored, output_field=Rating._meta.pk)
    frame = read_frame(
        ratings.values_list("id", "reader", "code", book, score, "batch", "is_vote"),
        id=np.int64,
        reader_id=np.int64,
        code=object,
        book_id=np.int64,
        score=np.int8,
        batch=np.int64,
        is_vote=bool,
    )
    dated = ratings.exclude(finished_on=None).values_list("id", *_DATES)
    dates = read_frame(dated, id=np.int64, started_on=object, finished_on=object).set_index("id")
    for name in _DATES:
        days = pd.Series([day.toordinal() if day else 0 for day in dates[name]], dates.index)
        frame[name] = days.reindex(frame.id, fill_value=0).to_numpy(np.int32)
    return frame[frame.reader_id.isin(reader_ids)].reset_index(drop=True)


def with_books_and_votes(ratings: pd.DataFrame, codes: Collection[str]) -> pd.DataFrame:
    """The rows with their books and votes: the highest score in the latest import that has one."""
    editions = (
        Edition.objects.filter(code__in=list(codes))
        if len(codes) <= _MOST_NAMED
        else Edition.objects.all()
    )
    books = dict(editions.values_list("code", "book"))
    book_ids = np.array([books.get(code, 0) for code in codes], np.int64)[ratings.code]
    ratings = ratings.assign(book_id=book_ids)
    is_vote = ratings.book_id.gt(0)
    duplicates = ratings[is_vote & ratings.duplicated(["reader_id", "book_id"], keep=False)]
    duplicates = duplicates.assign(
        is_scored=np.sign(duplicates.score),
        # Of loans, the latest counts, in whichever order they were imported.
        loaned_on=duplicates.finished_on.where(duplicates.score.eq(0), 0),
    )
    order = ["is_scored", "loaned_on", "batch", "score", "finished_on", "is_vote"]
    duplicates = duplicates.sort_values(order, kind="stable")
    is_vote.loc[duplicates.index] = ~duplicates.duplicated(["reader_id", "book_id"], keep="last")
    return ratings.assign(is_vote=is_vote)


def write_changes(
    old: pd.DataFrame, new: pd.DataFrame, codes: Collection[str], progress: Progress
) -> None:
    # Most large files have no dates, and are written sooner without those columns.
    dates = _DATES if new.finished_on.any() else []
    changeable = [*_CHANGEABLE, *dates]
    changed = new[old.id.eq(0) | old[changeable].ne(new[changeable]).any(axis=1)]
    changed = changed.assign(
        code=pd.Series(np.asarray(codes, object)[changed.code], changed.index, dtype=object),
        book_id=changed.book_id.astype("Int64").mask(changed.book_id.eq(0)),
        score=changed.score.astype("Int8").mask(changed.score.le(0)),
        is_to_read=changed.score.eq(TO_READ_SCORE),
        **{name: _as_dates(changed[name]) for name in dates},
    )
    columns = ["reader_id", "code", *changeable]
    written = 0
    for chunk in chunks(changed, together="reader_id"):
        progress("Saving ratings", written / len(changed))
        written += len(chunk)
        updates, fresh = chunk[chunk.id.gt(0)], chunk[chunk.id.eq(0)]
        updates = updates.assign(
            shelf=np.where(updates.is_to_read, Shelf.TO_READ.value, Shelf.READ.value)
        )
        # Most rows are of books read, which is the column's default.
        inserts = as_rows(fresh[~fresh.is_to_read], columns)
        to_read = as_rows(
            fresh[fresh.is_to_read].assign(shelf=Shelf.TO_READ.value), [*columns, "shelf"]
        )
        with step():
            # Votes step down first, since no reader may have two for a book even for a moment.
            bulk.update(Rating, ["is_vote"], [(False, each) for each in updates.id.tolist()])
            bulk.update(
                Rating, [*changeable, "shelf"], as_rows(updates, [*changeable, "shelf", "id"])
            )
            bulk.insert(Rating, columns, inserts)
            bulk.insert(Rating, [*columns, "shelf"], to_read)


def _as_dates(days: pd.Series[int]) -> pd.Series[str]:
    return days.map({day: date.fromordinal(day).isoformat() for day in days.unique() if day})
