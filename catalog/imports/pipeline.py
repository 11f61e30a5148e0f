"""The import job, behind both the admin and `import_csv`."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from catalog import bulk
from catalog.imports import uploads
from catalog.imports.books import choose_lead_editions, import_books
from catalog.imports.cleaning import clean
from catalog.imports.favourites import draw_favourites
from catalog.imports.formats import EXPECTED_COLUMNS
from catalog.imports.limits import Refusal
from catalog.imports.ratings import import_ratings, relink_ratings
from catalog.imports.readers import import_users
from catalog.imports.report import Outcomes, file_report, rejection_causes, save_rejected_rows
from catalog.imports.tables import NotATable, Table, read_table
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.readers.models import Source
from catalog.search.indexing import reindex
from catalog.site.models import Revision


def run_import(job: Job, progress: Progress) -> dict[str, Any]:
    with _without_garbage_collection(), bulk.tuned_for_bulk():
        # Every file is read and checked before the first write.
        tables, skipped = _read(job.payload, progress.span(0, 0.2))
        report = _store(tables, job, progress.span(0.2, 1))
    report["notes"] += [f"{name} is not a table, and was passed over." for name in skipped]
    return report


def _read(payload: dict[str, Any], progress: Progress) -> tuple[list[Table], list[str]]:
    tables: list[Table] = []
    skipped = []
    for upload in uploads.unpack(payload["files"]):
        progress(f"Reading {upload.name}", 1 - 0.6 ** len(tables))
        try:
            table = read_table(upload.name, upload.data)
        except NotATable:
            if not upload.is_optional:
                raise
            skipped.append(upload.name)
            continue
        clean(table, payload["scale"])
        tables.append(table)
    if not tables:
        raise Refusal(f"No file has the columns expected: {EXPECTED_COLUMNS}.")
    _reject_contradictions([table for table in tables if table.kind == "books"])
    return tables, skipped


def _reject_contradictions(tables: Sequence[Table]) -> None:
    """The first row for an ISBN counts, so a later one with another title would be lost unseen."""
    titles: dict[str, str] = {}
    for table in tables:
        rows = zip(
            table.rows.index, table.rows.code.tolist(), table.rows.title.tolist(), strict=True
        )
        causes = {
            line: "an earlier row gives this ISBN another title"
            for line, code, title in rows
            if code and titles.setdefault(code, title).lower() != title.lower()
        }
        table.reject(pd.Series(causes, dtype=object))


def _store(tables: Sequence[Table], job: Job, progress: Progress) -> dict[str, Any]:
    rows = {
        kind: pd.concat(parts)
        for kind in ("books", "users", "ratings")
        if (parts := [table.rows for table in tables if table.kind == kind])
    }
    public: bool = job.payload["public_readers"]
    revision = Revision.load().last_bulk_change
    outcomes: dict[str, Outcomes] = {}
    notes: list[str] = []
    if "books" in rows:
        outcomes["books"] = import_books(rows["books"], progress.span(0, 0.3))
        bulk.refresh_statistics()
        relink_ratings(progress.span(0.3, 0.35))
    if rows.keys() - {"books"}:
        source, is_new = Source.objects.get_or_create(name=job.payload["source"])
        if is_new and (others := ", ".join(map(str, Source.objects.exclude(id=source.id)))):
            notes.append(f"These readers form a new source, {source}, apart from {others}.")
    if "users" in rows:
        outcomes["users"] = import_users(rows["users"], source, public, progress.span(0.35, 0.45))
    if "ratings" in rows:
        outcomes["ratings"], rating_notes = import_ratings(
            rows["ratings"], source, public, job.id, progress.span(0.45, 0.88)
        )
        notes += rating_notes
    if job.attempts > 1:
        notes.append(
            "The import was interrupted and resumed. Rows saved before count as unchanged."
        )
    if Revision.load().last_bulk_change != revision or job.attempts > 1:
        progress("Indexing for search", 0.88)
        bulk.refresh_statistics()
        choose_lead_editions()
        draw_favourites()
        reindex()

    files = []
    for table in tables:
        own, outcomes[table.kind] = np.split(outcomes[table.kind], [len(table.rows)])
        files.append(file_report(table, own))
    return {
        "notes": notes,
        "files": files,
        "causes": rejection_causes(tables),
        "rejected_path": save_rejected_rows(job.id, tables),
    }


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """An import makes millions of objects and no cycles, so looking for cycles only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
