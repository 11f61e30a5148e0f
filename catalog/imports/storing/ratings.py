"""Storing imported ratings, in the frames that `catalog.ratings.linking` describes."""

import numpy as np
import pandas as pd

from catalog.imports.report import RowOutcome, RowOutcomes
from catalog.imports.storing.readers import ensure_readers, set_visibilities
from catalog.jobs.progress import Progress
from catalog.ratings.linking import (
    TO_READ_SCORE,
    stored_ratings,
    with_books_and_votes,
    write_changes,
)
from catalog.ratings.models import Rating
from catalog.readers.models import Source
from catalog.readers.visibility import Visibility


def import_ratings(
    rows: pd.DataFrame, source: Source, public: bool, batch: int, progress: Progress
) -> tuple[RowOutcomes, list[str]]:
    """Returns what became of each row, and notes for the operator."""
    progress("Matching ratings to books")
    reader_at, external_ids = pd.factorize(rows.reader)
    ids = ensure_readers(external_ids, source, public)
    reader_ids = np.array([ids[each] for each in external_ids], np.int64)
    stored = stored_ratings(reader_ids.tolist(), Rating.objects.all())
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
    if rows.day.any():
        days = pd.Series(rows.day.to_numpy()).replace(0, np.nan)
        of_each = days.groupby([given.reader_id, given.code])
        given = given.assign(first_day=of_each.transform("min"), last_day=of_each.transform("max"))
    given = given.sort_values("stated", ascending=False, kind="stable")
    given = given.drop_duplicates(["reader_id", "code"])

    old = stored.merge(given, "outer", on=["reader_id", "code"])
    old = old.fillna({"id": 0, "book_id": 0, "score": TO_READ_SCORE, "batch": 0, "is_vote": False})
    old = old.fillna({"stated": 0, "row": -1, "started_on": 0, "finished_on": 0})
    old = old.astype(stored.dtypes.to_dict() | {"row": np.int64})
    new = with_books_and_votes(_redated(_restated(old, batch)), codes)
    is_new, in_file = old.id.eq(0), old.row.ge(0)
    is_updated = new.score.ne(old.score) | (new.is_vote & ~old.is_vote)
    is_updated |= new.finished_on.ne(old.finished_on) | new.started_on.ne(old.started_on)

    # Readers turn private before their new rows are written, and public only after.
    notes = []
    if not public:
        changed_readers = old.reader_id[is_new | is_updated].unique().tolist()
        if count := set_visibilities(changed_readers, source, Visibility.PRIVATE):
            notes.append(
                f"Public readers made private, as these ratings are not public: {count:,}."
            )
        if source.reader_set.filter(visibility=Visibility.PUBLIC).exists():
            notes.append(
                f"{source} still has public readers. Sources, in the admin, can hide them."
            )
    write_changes(old, new, codes, progress.span(0.15, 1))
    if public:
        # This import's consent does not cover ratings that are not in it.
        covered = np.setdiff1d(reader_ids, old.reader_id[~in_file].unique())
        set_visibilities(covered.tolist(), source, Visibility.PUBLIC)

    outcomes = np.zeros(len(rows), np.int8)
    outcomes[old.row[in_file & is_updated]] = RowOutcome.UPDATED
    outcomes[old.row[is_new]] = RowOutcome.CREATED
    if count := int((in_file & new.book_id.eq(0)).sum()):
        notes.append(f"Ratings kept until their book is imported: {count:,}.")
    return outcomes, notes


def _restated(old: pd.DataFrame, batch: int) -> pd.DataFrame:
    """The rows with this import's scores. "Read, not scored" never erases a score."""
    restated = old.row.ge(0) & (old.stated.gt(0) | old.stated.ge(old.score))
    score = old.score.mask(restated, old.stated.astype(np.int8))
    # Only the order of one reader's batches matters, so a repeated import need write nothing.
    is_change = restated & (
        old.id.eq(0)
        | score.ne(old.score)
        | old.batch.lt(old.groupby("reader_id").batch.transform("max"))
    )
    has_changes = is_change.groupby(old.reader_id).transform("any")
    return old.assign(score=score, batch=old.batch.mask(restated & has_changes, batch))


def _redated(ratings: pd.DataFrame) -> pd.DataFrame:
    """A rating keeps its latest day, and its earliest too if the book was borrowed again."""
    if "last_day" not in ratings:
        return ratings
    days = ratings[["started_on", "finished_on", "first_day", "last_day"]].replace(0, np.nan)
    first, last = days.min(axis=1), days.max(axis=1)
    return ratings.assign(
        started_on=first.where(first < last, 0).astype(np.int32),
        finished_on=last.fillna(0).astype(np.int32),
    )
