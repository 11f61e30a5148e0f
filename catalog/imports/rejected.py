"""The file of the rows that an import rejected."""

import csv
import io
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from catalog.core import storage
from catalog.core.text import inert

if TYPE_CHECKING:
    from catalog.imports.reading.tables import ImportTable

FOLDER = "reports"
# The storage adds to a name that is taken, as when a job runs twice.
NAME = r"import-[0-9]+-rejected(_\w{7})?\.csv"


def save(job_id: int, tables: Sequence[ImportTable]) -> str | None:
    """Returns the stored file's path, if any row was rejected."""
    if not any(table.rejected for table in tables):
        return None
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["File", "Line", "Cause", "Row"])
    for table in tables:
        for line, cause in sorted(table.rejected.items()):
            row = inert(table.text.row_at(line))
            writer.writerow([inert(table.name), table.place_of(line), cause, row])
    content = ContentFile(text.getvalue().encode("utf-8-sig"))
    return default_storage.save(f"{FOLDER}/import-{job_id}-rejected.csv", content)


def is_own(path: str) -> bool:
    return bool(re.fullmatch(f"{FOLDER}/{NAME}", path))


def stored_paths() -> list[str]:
    return storage.paths_in(FOLDER, NAME)


def delete(job_id: int) -> None:
    for path in stored_paths():
        if path.startswith(f"{FOLDER}/import-{job_id}-"):
            default_storage.delete(path)
