"""The import job, behind both the admin and `import_csv`."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import pandas as pd

from catalog.books.models import Book, Merge
from catalog.core import bulk
from catalog.imports import cancelling, rejected
from catalog.imports.background.importing import import_background
from catalog.imports.formats import registry
from catalog.imports.formats.columns import RATING_KINDS
from catalog.imports.questions import lasting_answers, questions_about, unanswered
from catalog.imports.reading.files import CheckedImport, read_import
from catalog.imports.report import (
    RowOutcomes,
    describe_left_out,
    describe_reading,
    file_report,
    rejection_causes,
    remark_notes,
)
from catalog.imports.storing.books import choose_lead_editions, import_books
from catalog.imports.storing.favourites import update_favourites
from catalog.imports.storing.mending import mend_codes
from catalog.imports.storing.ratings import import_ratings
from catalog.imports.storing.readers import import_users
from catalog.imports.unmatched import Unmatched, find_unmatched
from catalog.imports.withdrawing import list_books
from catalog.jobs.lease import CancelRequested
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.jobs.queue import NOTHING_SAVED, JobCancelled, NeedsAnswer
from catalog.ratings.linking import relink_ratings
from catalog.readers.models import Source
from catalog.search.indexing import reindex
from catalog.site.models import Revision, Site
from catalog.workflows.admitting import settle_added_books


def run_import(job: Job, progress: Progress) -> dict[str, Any]:
    if not job.cancel_requested:
        with suppress(CancelRequested):
            run = import_background if job.payload.get("background") else _import
            return run(job, progress)
    if not cancelling.has_begun_writing(job):
        raise JobCancelled(NOTHING_SAVED)
    progress("Tidying up", 0.88)
    cancelling.delete_authors_without_books(job)
    _link_to_new_books(Progress())
    _finish()
    raise JobCancelled(cancelling.describe_saved(job))


def _import(job: Job, progress: Progress) -> dict[str, Any]:
    is_resumed = cancelling.has_begun_writing(job)
    with _without_garbage_collection(), bulk.tuned_for_bulk():
        # Every file is read and checked before the first write.
        contents = read_import(job.payload, progress.span(0, 0.2))
        progress("Checking what would be left out", 0.2)
        unmatched, left_out = find_unmatched(contents), describe_left_out(contents)
        questions = questions_about(contents, unmatched, job.payload)
        if not is_resumed:
            if open_questions := unanswered(questions, job.payload):
                raise NeedsAnswer({"questions": open_questions, "left_out": left_out})
            cancelling.note_first_write(job)
        report = _store(contents, unmatched, job, is_resumed, progress.span(0.2, 1))
    bulk.checkpoint()
    return report | {
        **describe_reading(contents),
        "warnings": [each.message for each in unmatched if each.message],
        "answered": lasting_answers(questions),
    }


def _store(
    contents: CheckedImport,
    unmatched: Sequence[Unmatched],
    job: Job,
    is_resumed: bool,
    progress: Progress,
) -> dict[str, Any]:
    tables = contents.tables
    kinds = ["ratings" if table.kind in RATING_KINDS else table.kind for table in tables]
    rows = {
        kind: pd.concat(
            [table.rows for table, its in zip(tables, kinds, strict=True) if its == kind]
        )
        for kind in kinds
    }
    public: bool = job.payload["public_readers"]
    revision = Revision.load().last_bulk_change
    # A format's extra tables are not stored, so their rows stay unchanged.
    outcomes: dict[str, RowOutcomes] = {kind: np.zeros(len(rows[kind]), np.int8) for kind in rows}
    notes = remark_notes(tables)
    for each in contents.formats:
        if each.credit:
            credits = Site.load().credits | {each.name: each.credit}
            Site.objects.update_or_create(id=1, defaults={"credits": credits})
    if "books" in rows:
        if count := mend_codes(rows["books"]):
            notes.append(f"False ISBNs from an earlier import that were put right: {count:,}.")
        outcomes["books"] = import_books(rows["books"], progress.span(0, 0.3))
        bulk.refresh_statistics()
        notes += list_books(contents, job.payload, rows["books"], outcomes["books"])
        count = Book.objects.in_catalog().count()
        notes.append(f"Books in the catalog, with the editions of a work as one: {count:,}.")
        _link_to_new_books(progress.span(0.3, 0.35))
    notes += [kind.note for kind in registry.table_kinds() if kind.note and kind.name in rows]
    if rows.keys() & {"users", "ratings"}:
        source, is_new = Source.objects.get_or_create(name=contents.source)
        if is_new and (others := ", ".join(map(str, Source.objects.exclude(id=source.id)))):
            notes.append(f"These readers form a new source, {source}, apart from {others}.")
    if "users" in rows:
        outcomes["users"] = import_users(rows["users"], source, public, progress.span(0.35, 0.45))
    if "ratings" in rows:
        outcomes["ratings"], rating_notes = import_ratings(
            rows["ratings"], source, public, job.id, progress.span(0.45, 0.88)
        )
        notes += rating_notes
        # The ratings were matched to books outside the lock, so a merge may have come between.
        if Merge.objects.filter(created_at__gte=job.created_at, book__is_added=False).exists():
            relink_ratings(Progress())
    if is_resumed:
        notes.append(
            "The import was interrupted and resumed. Rows saved before count as unchanged."
        )
    if Revision.load().last_bulk_change != revision or is_resumed:
        progress("Indexing for search", 0.88)
        _finish()

    files = []
    for table, kind in zip(tables, kinds, strict=True):
        own, outcomes[kind] = np.split(outcomes[kind], [len(table.rows)])
        waiting = sum(each.rows for each in unmatched if each.table is table)
        files.append(file_report(table, own, waiting))
    return {
        "notes": notes,
        "files": files,
        "causes": rejection_causes(tables),
        "rejected_path": rejected.save(job.id, tables),
    }


def _link_to_new_books(progress: Progress) -> None:
    relink_ratings(progress)
    settle_added_books(Book.objects.outside_catalog())


def _finish() -> None:
    bulk.refresh_statistics()
    choose_lead_editions()
    update_favourites()
    reindex()


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """An import makes millions of objects and no cycles, so looking for cycles only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
