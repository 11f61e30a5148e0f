"""Accounting for every row of an import."""

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catalog.imports.reading.files import CheckedImport
from catalog.imports.reading.tables import ImportTable

MOST_FILES_NAMED = 20

RowOutcomes = NDArray[np.int8]


class RowOutcome(IntEnum):
    UNCHANGED = 0
    CREATED = 1
    UPDATED = 2


def file_report(table: ImportTable, outcomes: RowOutcomes, unmatched: int) -> dict[str, Any]:
    counts = np.bincount(outcomes, minlength=len(RowOutcome)).tolist()
    return {
        "name": table.name,
        "kind": table.kind,
        "rows": len(table.rows) + len(table.rejected),
        "created": counts[RowOutcome.CREATED],
        "updated": counts[RowOutcome.UPDATED],
        "unchanged": counts[RowOutcome.UNCHANGED],
        "rejected": len(table.rejected),
        "unmatched": unmatched,
        "left_out_columns": list(table.left_out_columns),
    }


def remark_notes(tables: Sequence[ImportTable]) -> list[str]:
    """Of cells that were left out of rows that were kept."""
    return [
        f"{table.name}: rows kept without one of their values: {len(lines):,}, "
        f"first {_where(table)} {table.place_of(min(lines))}: {cause}."
        for table in tables
        for cause, lines in table.remarks.items()
    ]


def describe_reading(contents: CheckedImport) -> dict[str, Any]:
    return {
        "left_out": describe_left_out(contents),
        "left_out_files": [{"name": file.name, "cause": file.cause} for file in contents.left_out],
        # With "answered", this lets a schedule repeat the import.
        "layouts": contents.layouts,
    }


def describe_left_out(contents: CheckedImport) -> list[str]:
    """A sentence for each file that is not imported, and for each that has such columns."""
    files = sorted(contents.left_out, key=lambda file: not file.is_table)
    sentences = [f"{file.name} is left out: {file.cause}." for file in files[:MOST_FILES_NAMED]]
    if more := files[MOST_FILES_NAMED:]:
        sentences.append(f"More files that are left out: {len(more):,}.")
    sentences += [
        f"Columns of {table.name} that are left out: {', '.join(table.left_out_columns)}."
        for table in contents.tables
        if table.left_out_columns
    ]
    # One file may hold several tables.
    return list(dict.fromkeys(sentences))


def rejection_causes(tables: Sequence[ImportTable]) -> list[dict[str, Any]]:
    causes = []
    for table in tables:
        first_lines = {cause: line for line, cause in sorted(table.rejected.items(), reverse=True)}
        causes += [
            {
                "name": table.name,
                "cause": cause,
                "rows": rows,
                "first_line": table.place_of(first_lines[cause]),
                "where": _where(table),
            }
            for cause, rows in Counter(table.rejected.values()).most_common(20)
        ]
    return causes


def _where(table: ImportTable) -> str:
    return "in record" if table.converted_by else "on line"
