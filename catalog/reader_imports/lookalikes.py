"""Refusing a file that resembles a known export, but whose shelves or privacy would be lost."""

from collections.abc import Mapping, Sequence

from catalog.core.text import words
from catalog.imports.formats.columns import header_key
from catalog.imports.reading.limits import ImportRefused
from catalog.reader_imports.formats import SHELVES

_SHELF_HEADERS = {"status", "state", "shelf", "shelves", "bookshelf", "progress", "read", "unread"}
_PRIVACY_HEADERS = {"privacy", "private", "public", "visibility", "visible", "hidden", "secret"}
_PRIVACY_CELLS = {"public", "private", "followers", "followersonly", "friends", "onlyme"}
# Goodreads' "Read Count" and LibraryThing's "Private Comment" say nothing of the kind.
_OTHER_HEADERS = {"count", "date", "comment", "comments", "note", "notes"}


def check_columns(
    name: str, header: Sequence[str], sample: Sequence[Sequence[str]], columns: Mapping[str, int]
) -> None:
    """`columns` gives the position of each column that will be read."""
    has_shelves = bool(columns.keys() & {"shelf", "collections"})
    has_privacy = bool(columns.keys() & {"privacy", "private"})
    for at, label in enumerate(header):
        cells = [key for row in sample if (key := header_key(row[at]))]
        said = set(words(label))
        if at in columns.values() or not cells or said & _OTHER_HEADERS:
            continue
        is_privacy = said & _PRIVACY_HEADERS or _are_mostly(cells, _PRIVACY_CELLS)
        if is_privacy and not has_privacy:
            raise ImportRefused(
                f"{name} is not an export that we know, and its column “{label[:60]}” seems to say "
                "who may see each book. Head that column Privacy, with Public or Private in it."
            )
        if (said & _SHELF_HEADERS or _are_mostly(cells, set(SHELVES))) and not has_shelves:
            raise ImportRefused(_unknown_shelves(name, label))

    # Under other headers, a shelf that we do not know is one that the reader has named.
    if "shelf" in columns and header_key(label := header[columns["shelf"]]) == "status":
        cells = [key for row in sample if (key := header_key(row[columns["shelf"]]))]
        if cells and not _are_mostly(cells, {*SHELVES, "none", "unknown", "ignored"}):
            raise ImportRefused(_unknown_shelves(name, label))


def _are_mostly(cells: Sequence[str], known: set[str]) -> bool:
    return 2 * sum(cell in known for cell in cells) >= len(cells)


def _unknown_shelves(name: str, label: str) -> str:
    return (
        f"{name} is not an export that we know, and its column “{label[:60]}” seems to say which "
        "books you have read. Head that column Shelf, with Read, Reading, To read or Did not "
        "finish in it."
    )
