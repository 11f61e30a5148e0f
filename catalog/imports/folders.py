"""Picking an import's files out of a folder."""

from pathlib import Path
from typing import NamedTuple

from catalog.imports.reading import containers
from catalog.imports.reading.limits import ImportRefused


class FolderFiles(NamedTuple):
    tables: list[Path]
    # Those of them that are passed over unless they prove to be tables.
    optional: list[Path]
    # The names of all else that is in the folder, and not hidden.
    unopened: list[str]


def files_in(folder: Path) -> FolderFiles:
    inside = [each for each in sorted(folder.iterdir()) if not containers.is_hidden(each)]
    tables = [each for each in inside if may_hold_table(each)]
    if not tables:
        raise ImportRefused(f"{folder} holds no CSV file or zip.")
    optional = [each for each in tables if each.suffix.lower() in containers.MAYBE_TABLE_SUFFIXES]
    others = sorted(set(inside) - set(tables))
    return FolderFiles(tables, optional, [each.name + "/" * each.is_dir() for each in others])


def may_hold_table(path: Path) -> bool:
    return path.is_file() and containers.may_hold_table(path, lambda: path.open("rb"))
