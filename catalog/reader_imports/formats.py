"""The reading sites whose exports a reader can import. To add one, add it to FORMATS."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from catalog.imports.formats.columns import header_key
from catalog.ratings.models import Shelf
from catalog.reader_imports import quirks


class ExportFormat(NamedTuple):
    # In lower case it is stored as `RowMatch.service`, which holds 12 characters.
    site: str
    # A header that only this site writes.
    telltale: str
    # Its headers for our columns. Of two that a file has, the earlier one is read.
    headers: Mapping[str, Sequence[str]]
    # Its tab-separated file quotes nothing, so a title may begin with a quotation mark.
    is_unquoted: bool = False
    # Rewrites a row's cells, where the site has its own way of writing them.
    rewrite: Callable[[quirks.Record], None] | None = None
    # Why a book that has a review is kept private, if its reviews may not have been public.
    why_reviews_are_private: str = ""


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
            # Goodreads has no such column, but a file that resembles its export may.
            "private": ["Private", "Is Private"],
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
    ExportFormat(
        site="Hardcover",
        telltale="Review Contains Spoilers",
        headers={
            "authors": ["Author"],
            "isbn": ["ISBN 10"],
            "other_isbns": ["ISBN 13"],
            "asin": ["ASIN"],
            "year": ["Publish Date"],
            "shelf": ["Status"],
            "privacy": ["Privacy", "Visibility"],
            "lists": ["Lists"],
            "tags": ["Tags"],
            "finished": ["Date Finished"],
            "spoiler": ["Review Contains Spoilers"],
        },
        rewrite=quirks.hardcover,
    ),
    ExportFormat(
        site="Openreads",
        telltale="deleted",
        headers={
            "subtitle": ["subtitle"],
            "year": ["original_publication_year", "publication_year"],
            "favourite": ["favourite"],
            "deleted": ["deleted"],
            "readings": ["readings"],
            "note": ["notes"],
            "changed": ["date_modified"],
        },
        rewrite=quirks.openreads,
        why_reviews_are_private="Openreads shows a review to nobody",
    ),
    ExportFormat(
        site="BookWyrm",
        telltale="author_text",
        headers={
            "authors": ["author_text"],
            "shelf_name": ["shelf_name"],
            "started": ["start_date"],
            "finished": ["finish_date"],
            "stopped": ["stopped_date"],
            "added": ["shelf_date"],
            "changed": ["review_published"],
            "review": ["review_content"],
            "review_title": ["review_name"],
            "warning": ["review_cw"],
        },
        rewrite=quirks.bookwyrm,
        why_reviews_are_private="BookWyrm’s export does not say who could see its review",
    ),
]
# What any site may call our shelves.
SHELVES = {
    header_key(name): shelf
    for shelf, names in {
        Shelf.READ: ["read", "finished", "read but unowned", "completed"],
        Shelf.TO_READ: ["to read", "want to read", "wishlist", "planned", "plan to read", "tbr"],
        Shelf.READING: ["currently reading", "reading", "paused", "in progress"],
        Shelf.UNFINISHED: [
            "did not finish",
            "didn’t finish",
            "not finished",
            "dnf",
            "abandoned",
            "unfinished",
            "dropped",
            "gave up",
            "stopped",
            "stopped reading",
        ],
    }.items()
    for name in names
}


def format_of(header: Sequence[str]) -> ExportFormat:
    keys = set(map(header_key, header))
    return next((each for each in FORMATS[1:] if header_key(each.telltale) in keys), FORMATS[0])


def headers_for(export_format: ExportFormat) -> dict[str, list[str]]:
    """Its own first. The others' follow, since sites share headers and people edit their files."""
    headers: dict[str, list[str]] = defaultdict(list)
    for each in [export_format, *FORMATS]:
        for column, names in each.headers.items():
            headers[column] += names
    return headers
