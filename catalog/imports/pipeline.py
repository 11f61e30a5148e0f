"""The import job, behind both the admin and `import_csv`."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from catalog.books.models import Book, Merge
from catalog.core import bulk
from catalog.imports import rejected
from catalog.imports.formats import registry
from catalog.imports.formats.columns import RATING_KINDS
from catalog.imports.reading.files import CheckedImport, read_import
from catalog.imports.report import RowOutcomes, file_report, rejection_causes, remark_notes
from catalog.imports.storing.books import choose_lead_editions, import_books
from catalog.imports.storing.favourites import update_favourites
from catalog.imports.storing.mending import mend_codes
from catalog.imports.storing.ratings import import_ratings
from catalog.imports.storing.readers import import_users
from catalog.imports.withdrawing import check_withdrawal, list_books
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.ratings.linking import relink_ratings
from catalog.readers.models import Source
from catalog.search.indexing import reindex
from catalog.site.models import Revision, Site
from catalog.workflows.admitting import settle_added_books


def run_import(job: Job, progress: Progress) -> dict[str, Any]:
    with _without_garbage_collection(), bulk.tuned_for_bulk():
        # Every file is read and checked before the first write.
        contents = read_import(job.payload, progress.span(0, 0.2))
        check_withdrawal(contents, job.payload)
        report = _store(contents, job, progress.span(0.2, 1))
    bulk.checkpoint()
    report["notes"] += [f"{name} is not a table, and was passed over." for name in contents.skipped]
    return report


def _store(contents: CheckedImport, job: Job, progress: Progress) -> dict[str, Any]:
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
        relink_ratings(progress.span(0.3, 0.35))
        settle_added_books(Book.objects.outside_catalog())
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
    if job.attempts > 1:
        notes.append(
            "The import was interrupted and resumed. Rows saved before count as unchanged."
        )
    if Revision.load().last_bulk_change != revision or job.attempts > 1:
        progress("Indexing for search", 0.88)
        bulk.refresh_statistics()
        choose_lead_editions()
        update_favourites()
        reindex()

    files = []
    for table, kind in zip(tables, kinds, strict=True):
        own, outcomes[kind] = np.split(outcomes[kind], [len(table.rows)])
        files.append(file_report(table, own))
    return {
        "notes": notes,
        "files": files,
        "causes": rejection_causes(tables),
        "rejected_path": rejected.save(job.id, tables),
    }


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """An import makes millions of objects and no cycles, so looking for cycles only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
