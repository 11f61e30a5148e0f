"""Keeping an import's files until its job has read them."""

import uuid
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage

from catalog.core import storage
from catalog.imports.reading.limits import SizeLimit

FOLDER = "uploads"
# It tells ours from those of other programs, which name theirs by random ids too.
PREFIX = "bookrec-"


def store(files: Sequence[File[Any]], optional: Sequence[str] = ()) -> list[dict[str, Any]]:
    """Returns the files' part of a job's payload."""
    SizeLimit().spend(files=len(files), size=sum(file.size for file in files))
    return [
        {
            "name": PurePath(file.name or "").name,
            "path": default_storage.save(f"{FOLDER}/{PREFIX}{uuid.uuid4().hex}", file),
            "is_optional": file.name in optional,
        }
        for file in files
    ]


def stored_paths() -> list[str]:
    return storage.paths_in(FOLDER, PREFIX + "[0-9a-f]{32}")


def discard(stored: Sequence[dict[str, Any]]) -> None:
    for file in stored:
        default_storage.delete(file["path"])
