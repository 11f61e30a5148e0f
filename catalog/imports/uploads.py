"""Keeping an import's files until its job has read them."""

import uuid
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from django.core.files import File
from django.core.files.storage import default_storage

from catalog.imports.limits import Refusal, check_file_count, check_size

TABLE_SUFFIXES = {".csv", ".tsv"}
# Folders and zips also hold read-me files, so these are passed over unless they are tables.
MAYBE_TABLE_SUFFIXES = {".txt"}


class Upload(NamedTuple):
    name: str
    data: bytes
    is_optional: bool


def may_hold_table(path: PurePath) -> bool:
    is_hidden = path.name.startswith((".", "~$"))
    return not is_hidden and path.suffix.lower() in TABLE_SUFFIXES | MAYBE_TABLE_SUFFIXES


def store(files: Sequence["File[Any]"], optional: Sequence[str] = ()) -> list[dict[str, Any]]:
    """Returns the files' part of a job's payload."""
    check_file_count(len(files))
    check_size(sum(file.size for file in files))
    return [
        {
            "name": PurePath(file.name or "").name,
            "path": default_storage.save(f"uploads/{uuid.uuid4().hex}", file),
            "is_optional": file.name in optional,
        }
        for file in files
    ]


def discard(stored: Sequence[dict[str, Any]]) -> None:
    for entry in stored:
        default_storage.delete(entry["path"])


def unpack(stored: Sequence[dict[str, Any]]) -> Iterator[Upload]:
    total = 0
    for entry in stored:
        name = entry["name"]
        with default_storage.open(entry["path"]) as file:
            if not (name.lower().endswith(".zip") or zipfile.is_zipfile(file)):
                total += file.size
                check_size(total)
                file.seek(0)
                yield Upload(name, file.read(), entry["is_optional"])
                continue
            try:
                archive = zipfile.ZipFile(file)
                members = [m for m in archive.infolist() if may_hold_table(PurePath(m.filename))]
                if not members:
                    raise Refusal(f"{name} holds no CSV file. Save each table as CSV.")
                check_file_count(len(members))
                total += sum(member.file_size for member in members)
                check_size(total)
                for member in members:
                    path = PurePath(member.filename)
                    # A bounded read, since a member may unpack to more than it declares.
                    data = archive.open(member).read(member.file_size + 1)
                    yield Upload(path.name, data, path.suffix.lower() in MAYBE_TABLE_SUFFIXES)
            except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
                raise Refusal(f"{name} cannot be unpacked: {error}.") from None
