"""Storing imported ratings, and electing each reader's one vote for a book.

In these frames 0 stands for no score, no book and no id yet, and a score of -1 for "to read".
"""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from django.db.models import Case, OuterRef, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from catalog import bulk
from catalog.books.models import Edition
from catalog.frames import as_rows, chunks, read_frame
from catalog.imports.readers import ensure_readers, set_visibilities
from catalog.imports.report import Outcome, Outcomes
from catalog.jobs.progress import Progress
from catalog.ratings.models import Rating, Shelf
from catalog.readers.models import Source
from catalog.readers.visibility import Visibility

TO_READ_SCORE = -1
_STATE = ["book_id", "score", "batch", "is_vote"]
# Beyond this, reading a whole table is quicker than naming the rows.
_MOST_NAMED = 10_000


def import_ratings(
    rows: pd.DataFrame, source: Source, public: bool, batch: int, progress: Progress
) -> tuple[Outcomes, list[str]]:
    """Returns what became of each row, and notes for the operator."""
    progress("Matching ratings to books")
    reader_at, external_ids = pd.factorize(rows.reader)
    ids = ensure_readers(external_ids, source, public)
    reader_ids = np.array([ids[each] for each in external_ids], np.int64)
    stored = _stored(reader_ids.tolist(), Rating.objects.all())
    code_at, codes = pd.factorize(np.concatenate([stored.code.to_numpy(), rows.code.to_numpy()]))
    stored["code"] = code_at[: len(stored)]
    given = pd.DataFrame(
        {
            "reader_id": reader_ids[reader_at],
            "code": code_at[len(stored) :],
            "stated": rows.score.to_numpy(np.int8),
            "row": np.arange(len(rows)),
        }
    )
    given = given.sort_values("stated", ascending=False, kind="stable")
    given = given.drop_duplicates(["reader_id", "code"])

    old = stored.merge(given, "outer", on=["reader_id", "code"])
    old = old.fillna({"id": 0, "book_id": 0, "score": TO_READ_SCORE, "batch": 0, "is_vote": False})
    old = old.fillna({"stated": 0, "row": -1}).astype(stored.dtypes.to_dict() | {"row": np.int64})
    new = _linked(_restated(old, batch), codes)
    is_new, in_file = old.id.eq(0), old.row.ge(0)
    is_updated = new.score.ne(old.score) | (new.is_vote & ~old.is_vote)

    # Readers turn private before their new rows are written, and public only after.
    notes = []
    if not public:
        writers = old.reader_id[is_new | is_updated].unique().tolist()
        if count := set_visibilities(writers, source, Visibility.PRIVATE):
            notes.append(
                f"Public readers made private, as these ratings are not public: {count:,}."
            )
        if source.reader_set.filter(visibility=Visibility.PUBLIC).exists():
            notes.append(
                f"{source} still has public readers. Sources, in the admin, can hide them."
            )
    _write(old, new, codes, progress.span(0.15, 1))
    if public:
        # This import's consent does not cover ratings that are not in it.
        covered = np.setdiff1d(reader_ids, old.reader_id[~in_file].unique())
        set_visibilities(covered.tolist(), source, Visibility.PUBLIC)

    outcomes = np.zeros(len(rows), np.int8)
    outcomes[old.row[in_file & is_updated]] = Outcome.UPDATED
    outcomes[old.row[is_new]] = Outcome.CREATED
    if count := int((in_file & new.book_id.eq(0)).sum()):
        notes.append(f"Ratings kept until their book is imported: {count:,}.")
    return outcomes, notes


def relink_ratings(progress: Progress, among: Sequence[int] = ()) -> None:
    """Attach ratings to the books that their codes now belong to, or only within some books."""
    ratings = Rating.objects.filter(book__in=among) if among else Rating.objects.all()
    owner = Edition.objects.filter(code=OuterRef("code")).values("book")
    linked, owned = (
        Coalesce(each, 0, output_field=Rating._meta.pk) for each in ("book", Subquery(owner))
    )
    strays = ratings.filter(code__isnull=False).exclude(Exact(linked, owned))
    old = _stored(set(strays.values_list("reader", flat=True)), ratings)
    old["code"], codes = pd.factorize(old.code.to_numpy())
    _write(old, _linked(old, codes), codes, progress)


def _stored(reader_ids: Collection[int], ratings: QuerySet[Rating]) -> pd.DataFrame:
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
    return frame[frame.reader_id.isin(reader_ids)].reset_index(drop=True)


def _restated(old: pd.DataFrame, batch: int) -> pd.DataFrame:
    """The rows with this import's scores. "Read, not scored" never erases a score."""
    restated = old.row.ge(0) & (old.stated.gt(0) | old.stated.ge(old.score))
    score = old.score.mask(restated, old.stated.astype(np.int8))
    # Only the order of one reader's batches matters, so a repeated import need write nothing.
    is_news = restated & (
        old.id.eq(0)
        | score.ne(old.score)
        | old.batch.lt(old.groupby("reader_id").batch.transform("max"))
    )
    has_news = is_news.groupby(old.reader_id).transform("any")
    return old.assign(score=score, batch=old.batch.mask(restated & has_news, batch))


def _linked(ratings: pd.DataFrame, codes: Collection[str]) -> pd.DataFrame:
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
    rivals = ratings[is_vote & ratings.duplicated(["reader_id", "book_id"], keep=False)]
    rivals = rivals.assign(is_scored=np.sign(rivals.score))
    rivals = rivals.sort_values(["is_scored", "batch", "score", "is_vote"], kind="stable")
    is_vote.loc[rivals.index] = ~rivals.duplicated(["reader_id", "book_id"], keep="last")
    return ratings.assign(is_vote=is_vote)


def _write(
    old: pd.DataFrame, new: pd.DataFrame, codes: Collection[str], progress: Progress
) -> None:
    changed = new[old.id.eq(0) | old[_STATE].ne(new[_STATE]).any(axis=1)]
    changed = changed.assign(
        code=pd.Series(np.asarray(codes, object)[changed.code], changed.index, dtype=object),
        book_id=changed.book_id.astype("Int64").mask(changed.book_id.eq(0)),
        score=changed.score.astype("Int8").mask(changed.score.le(0)),
        is_wish=changed.score.eq(TO_READ_SCORE),
    )
    columns = ["reader_id", "code", *_STATE]
    written = 0
    for chunk in chunks(changed, together="reader_id"):
        progress("Saving ratings", written / len(changed))
        written += len(chunk)
        updates, fresh = chunk[chunk.id.gt(0)], chunk[chunk.id.eq(0)]
        updates = updates.assign(
            shelf=np.where(updates.is_wish, Shelf.TO_READ.value, Shelf.READ.value)
        )
        # Most rows are of books read, which is the column's default.
        inserts = as_rows(fresh[~fresh.is_wish], columns)
        wishes = as_rows(
            fresh[fresh.is_wish].assign(shelf=Shelf.TO_READ.value), [*columns, "shelf"]
        )
        with bulk.step():
            # Votes step down first, since no reader may have two for a book even for a moment.
            bulk.update(Rating, ["is_vote"], [(False, each) for each in updates.id.tolist()])
            bulk.update(Rating, [*_STATE, "shelf"], as_rows(updates, [*_STATE, "shelf", "id"]))
            bulk.insert(Rating, columns, inserts)
            bulk.insert(Rating, [*columns, "shelf"], wishes)
