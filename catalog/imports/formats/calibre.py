"""Calibre: a library's metadata.db, and the CSV of its "Create a catalog"."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import IO

from catalog.imports.formats import calibre_database
from catalog.imports.formats.base import RAW, ImportFormat, RawTable, are_only_books
from catalog.imports.formats.columns import HEADERS, header_key
from catalog.imports.formats.markup import plain_text

_OWN_HEADERS = {"authorsort", "titlesort", "libraryname", "seriesindex"}
_COMMON_HEADERS = {"tags", "uuid", "identifiers", "formats"}
_IDENTIFIER = re.compile(r"(?i)(?:^|,) ?(isbn|amazon|asin|mobi-asin)(?:_\w+)?:([\w -]+)(?=,|$)")
_FORMATS = {"audio": {"m4b", "m4a", "mp3"}, "comic": {"cbz", "cbr", "cb7", "cbc"}}
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]*)\]\([^()\s]*\)")
_MARKDOWN_EMPHASIS = re.compile(r"(?<![\w\\])(\*{1,3}|_{1,2})(?=\S)([^*_\n]+)\1(?!\w)")
_MARKDOWN_ESCAPE = re.compile(r"\\([\\`*_{}\[\]()#+.!-])")


class Calibre(ImportFormat):
    name = "calibre"
    description = "a Calibre library: its metadata.db, its folder as a zip, or its CSV catalog"
    index_name = "metadata.db"

    def converts(self, start: bytes) -> bool:
        return start.startswith(b"SQLite format 3\0")

    def convert(self, file: IO[bytes]) -> Iterator[Sequence[object]]:
        return calibre_database.as_csv_catalog(file)

    def catalog_headers(self, header: Sequence[str]) -> Mapping[str, Sequence[str]]:
        keys = set(map(header_key, header))
        is_calibres = keys & _OWN_HEADERS or ("pubdate" in keys and keys & _COMMON_HEADERS)
        if not is_calibres or not {"title", "authors"} <= keys:
            return {}
        # Its `id` starts at 1 in every library, and its `rating` is nobody's that we know.
        own = {
            "record": ["uuid", *HEADERS["record"]],
            "subjects": ["tags", *HEADERS["subjects"]],
            "description": ["comments", *HEADERS["description"]],
            "score": [],
            "date": [],
            f"{RAW}identifiers": ["identifiers"],
            f"{RAW}formats": ["formats"],
        }
        return HEADERS | own

    def default_source(self, tables: Sequence[RawTable]) -> str:
        return super().default_source(tables) if are_only_books(tables) else ""

    def repair(self, tables: Sequence[RawTable]) -> None:
        for table in tables:
            records = table.records()
            for record in records.values():
                _repair(record)
            table.set_records(records)


def _repair(record: dict[str, str]) -> None:
    if record.get("author") == "calibre":
        record["left_out"] = "news that Calibre downloaded"
    # "&" parts authors, and "&&" stands for one inside a name.
    authors = record.get("author", "").replace(" & ", "; ").replace("&&", "&")
    record["author"] = "" if authors == "Unknown" else authors
    record["subjects"] = record.get("subjects", "").replace(",", ";")
    record["description"] = _without_markdown(plain_text(record.get("description", "")))
    if not record.get("series"):
        # Every book has an index, in a series or not.
        record["volume"] = ""

    # A spreadsheet cannot damage the ISBN among these, as it does the one in its own column.
    identifiers = _IDENTIFIER.findall(record.get(f"{RAW}identifiers", ""))
    isbns = [value for kind, value in identifiers if kind.lower() == "isbn"]
    amazon_ids = [value for kind, value in identifiers if len(value) == 10]
    record["code"] = next(filter(None, [*isbns, record.get("code"), *amazon_ids]), "")

    files = set(re.findall(r"\w+", record.get(f"{RAW}formats", "").lower()))
    if files and not record.get("format"):
        named = (name for name, kinds in _FORMATS.items() if files <= kinds)
        record["format"] = next(named, "ebook")


def _without_markdown(text: str) -> str:
    """The CSV has Markdown where the library has HTML."""
    text = _MARKDOWN_EMPHASIS.sub(r"\2", _MARKDOWN_LINK.sub(r"\1", text))
    return _MARKDOWN_ESCAPE.sub(r"\1", text)
