"""The reading sites whose exports a reader can import. To add one, add it to FORMATS."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from catalog.imports.formats.columns import header_key
from catalog.ratings.models import Shelf


class ExportFormat(NamedTuple):
    # In lower case it is stored as `RowMatch.service`, which holds 12 characters.
    site: str
    # A header that only this site writes.
    telltale: str
    # Its headers for our columns. Of two that a file has, the earlier one is read.
    headers: Mapping[str, Sequence[str]]
    # Its tab-separated file quotes nothing, so a title may begin with a quotation mark.
    is_unquoted: bool = False


# An export with none of the telltale headers is taken to be in the first format.
FORMATS = [
    ExportFormat(
        site="Goodreads",
        telltale="",
        headers={
            "title": ["Title"],
            "author": ["Author"],
            "isbn": ["ISBN"],
            "other_isbns": ["ISBN13"],
            "year": ["Original Publication Year", "Year Published"],
            "stars": ["My Rating"],
            "shelf": ["Exclusive Shelf", "Shelf"],
            "shelves": ["Bookshelves"],
            "finished": ["Date Read"],
            "added": ["Date Added"],
            "review": ["My Review"],
            "spoiler": ["Spoiler"],
            "note": ["Private Notes"],
        },
    ),
    ExportFormat(
        site="StoryGraph",
        telltale="Authors",
        headers={
            "authors": ["Authors"],
            "isbn": ["ISBN/UID"],
            "stars": ["Star Rating"],
            "shelf": ["Read Status"],
            "shelves": ["Tags"],
            "finished": ["Last Date Read"],
            "readings": ["Dates Read"],
            "review": ["Review"],
        },
    ),
    ExportFormat(
        site="LibraryThing",
        telltale="Primary Author",
        headers={
            "author": ["Primary Author"],
            "other_isbns": ["ISBNs"],
            "year": ["Date"],
            "stars": ["Rating"],
            "collections": ["Collections"],
            "started": ["Date Started"],
            "added": ["Entry Date"],
            "note": ["Private Comment", "Private Comments"],
            "comment": ["Comment", "Comments"],
        },
        is_unquoted=True,
    ),
]
# What any site may call our shelves.
SHELVES = {
    header_key(name): shelf
    for shelf, names in {
        Shelf.READ: ["read", "finished", "read but unowned"],
        Shelf.TO_READ: ["to read", "want to read", "wishlist"],
        Shelf.READING: ["currently reading", "reading", "paused"],
        Shelf.UNFINISHED: ["did not finish", "dnf", "abandoned", "unfinished"],
    }.items()
    for name in names
}


def format_of(header: Sequence[str]) -> ExportFormat:
    return next((each for each in FORMATS[1:] if each.telltale in header), FORMATS[0])


def headers_for(export_format: ExportFormat) -> dict[str, list[str]]:
    """Its own first. The others' follow, since sites share headers and people edit their files."""
    headers: dict[str, list[str]] = defaultdict(list)
    for each in [export_format, *FORMATS]:
        for column, names in each.headers.items():
            headers[column] += names
    return headers
