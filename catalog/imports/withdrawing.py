"""Complete imports: the books that a source no longer lists are withdrawn."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from catalog.books.models import Edition
from catalog.core.text import words
from catalog.imports.formats.book_crossing import BookCrossing
from catalog.imports.formats.own_records import OwnRecords
from catalog.imports.reading.deletions import deleted_codes
from catalog.imports.reading.files import CheckedImport
from catalog.imports.reading.identifying import rejected_books
from catalog.imports.reading.limits import ImportRefused
from catalog.imports.reading.tables import ImportTable
from catalog.imports.report import RowOutcomes
from catalog.imports.storing.listings import editions_in, stored_listings, update_listings

# A catalog that has only ISBNs gets one or the other, by whether loans come with it.
_DEFAULT_SOURCES = {OwnRecords.name: BookCrossing.name, BookCrossing.name: OwnRecords.name}


@dataclass
class Withdrawal:
    """What a complete import would do."""

    source: str
    # The books that the source lists now.
    listed: int
    # Those of them that the files leave out.
    dropped: set[int]
    # How many of those no other source lists.
    count: int
    # Rejected rows that give no sign of which book they were.
    unreadable: int

    @property
    def doubt(self) -> str:
        """Why the operator must confirm it, or ""."""
        loss = f"{self.count:,} of the {self.listed:,} books of {self.source}"
        if 2 * self.count > self.listed:
            return f"These files would withdraw most of the catalog: {loss}."
        if self.count and self.unreadable:
            return (
                f"These files would withdraw {loss}, and some of those may be in the rows that "
                f"could not be read ({self.unreadable:,})."
            )
        return ""


def plan_withdrawal(contents: CheckedImport, payload: dict[str, Any]) -> Withdrawal:
    """Writes nothing. A book that comes under none of its known codes counts as left out."""
    tables = _catalogs(contents)
    if not tables:
        raise ImportRefused("A complete import needs a table of books, and these files have none.")
    books = set(editions_in(pd.concat([table.rows for table in tables])).book_id.tolist())
    listings = stored_listings()
    source = _listing_source(contents, payload, books, listings)
    listed = set(listings.book_id[listings.source.eq(source)].tolist())
    spared, unreadable = _rejected(tables, contents.source)
    dropped = listed - books - spared
    elsewhere = listings.book_id[listings.source.ne(source)].tolist()
    return Withdrawal(source, len(listed), dropped, len(dropped.difference(elsewhere)), unreadable)


def list_books(
    contents: CheckedImport, payload: dict[str, Any], rows: pd.DataFrame, outcomes: RowOutcomes
) -> list[str]:
    """After the books are stored. Returns notes for the operator."""
    named, notes = editions_in(rows), []
    deleted = deleted_codes(_catalogs(contents), contents.source)
    if payload.get("complete"):
        plan = plan_withdrawal(contents, payload)
        named = named[~named.book_id.isin(plan.dropped)]
        withdrawn, back = update_listings(rows, named, plan.source, outcomes, deleted, plan.dropped)
        notes.append(f"Books withdrawn, as {plan.source} no longer lists them: {withdrawn:,}.")
        if kept := len(plan.dropped) - plan.count:
            notes.append(f"Books that it left out, and that another source lists: {kept:,}.")
    else:
        source = _listing_source(contents, payload, set(named.book_id.tolist()), stored_listings())
        withdrawn, back = update_listings(rows, named, source, outcomes, deleted)
        if withdrawn:
            notes.append(f"Books that the files mark as withdrawn: {withdrawn:,}.")
    if back:
        notes.append(f"Withdrawn books that are listed again, and have come back: {back:,}.")
    return notes


def _catalogs(contents: CheckedImport) -> list[ImportTable]:
    """The tables of books, less those of loans or ratings if there are others."""
    tables = [table for table in contents.tables if table.kind == "books"]
    return [table for table in tables if "reader" not in table.headers] or tables


def _listing_source(
    contents: CheckedImport, payload: dict[str, Any], books: set[int], listings: pd.DataFrame
) -> str:
    """The import's source, unless the same catalog came before under the other default name."""
    source = contents.source
    if payload["source"] or source not in _DEFAULT_SOURCES or listings.source.eq(source).any():
        return source
    other = _DEFAULT_SOURCES[source]
    theirs = set(listings.book_id[listings.source.eq(other)].tolist())
    return other if 2 * len(books & theirs) > max(len(books), len(theirs)) else source


def _rejected(tables: list[ImportTable], source: str) -> tuple[set[int], int]:
    """The books that rejected rows may have meant, and how many such rows name nothing at all."""
    codes: set[str] = set()
    titles: set[tuple[str, ...]] = set()
    unreadable = 0
    for table in tables:
        for its_codes, its_titles in rejected_books(table, source):
            codes |= its_codes
            titles.update(tuple(words(title)) for title in its_titles)
            unreadable += not its_codes and not its_titles
    if not codes and not titles:
        return set(), unreadable
    editions = Edition.objects.values_list("book", "code", "title").iterator(20_000)
    spared = {pk for pk, code, title in editions if code in codes or tuple(words(title)) in titles}
    return spared, unreadable
