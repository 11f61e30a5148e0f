"""Accounting for every row of an import."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from numpy.typing import NDArray

from catalog.imports.tables import Table
from catalog.text import inert

Outcomes = NDArray[np.int8]


class Outcome(IntEnum):
    UNCHANGED = 0
    CREATED = 1
    UPDATED = 2


def file_report(table: Table, outcomes: Outcomes) -> dict[str, Any]:
    counts = np.bincount(outcomes, minlength=len(Outcome)).tolist()
    return {
        "name": table.name,
        "kind": table.kind,
        "rows": len(table.rows) + len(table.rejected),
        "created": counts[Outcome.CREATED],
        "updated": counts[Outcome.UPDATED],
        "unchanged": counts[Outcome.UNCHANGED],
        "rejected": len(table.rejected),
    }


def rejection_causes(tables: Sequence[Table]) -> list[dict[str, Any]]:
    causes = []
    for table in tables:
        first_lines = {cause: line for line, cause in sorted(table.rejected.items(), reverse=True)}
        causes += [
            {"name": table.name, "cause": cause, "rows": rows, "first_line": first_lines[cause]}
            for cause, rows in Counter(table.rejected.values()).most_common(20)
        ]
    return causes


def save_rejected_rows(job_id: int, tables: Sequence[Table]) -> str | None:
    """Returns the stored file's path, if any row was rejected."""
    if not any(table.rejected for table in tables):
        return None
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["File", "Line", "Cause", "Row"])
    for table in tables:
        for line, cause in sorted(table.rejected.items()):
            row = table.lines[line - 1].rstrip("\n")
            writer.writerow([inert(table.name), line, cause, inert(row)])
    content = ContentFile(text.getvalue().encode("utf-8-sig"))
    return default_storage.save(f"reports/import-{job_id}-rejected.csv", content)
