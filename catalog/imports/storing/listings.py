"""Which books a source lists, and so which are available and which are withdrawn."""

from collections.abc import Collection
from itertools import batched

import numpy as np
import pandas as pd

from catalog.books.models import Book, Edition, Listing
from catalog.core import bulk
from catalog.core.frames import as_rows, chunks, read_frame
from catalog.imports.report import RowOutcome, RowOutcomes
from catalog.site.steps import step, update_in_steps


def editions_in(rows: pd.DataFrame) -> pd.DataFrame:
    """For each row and each stored book that it names, one edition: its record, if it has one."""
    editions = read_frame(
        Edition.objects.values_list("code", "id", "book"),
        code=object,
        edition_id=np.int64,
        book_id=np.int64,
    )
    rows = rows[["code", "record", "more_codes"]].reset_index(drop=True)
    more = rows.more_codes[rows.more_codes.astype(bool)].explode()
    codes = pd.concat([more[more.eq(rows.record[more.index])], rows.code, more])
    at = pd.Index(editions.code, dtype=object).get_indexer(pd.Index(codes, dtype=object))
    found: pd.DataFrame = editions.iloc[at[at >= 0]].assign(row=codes.index[at >= 0])
    return found.drop(columns="code").drop_duplicates(["row", "book_id"], ignore_index=True)


def stored_listings() -> pd.DataFrame:
    return read_frame(
        Listing.objects.values_list("id", "edition", "edition__book", "source", "is_available"),
        id=np.int64,
        edition_id=np.int64,
        book_id=np.int64,
        source=object,
        is_available="boolean",
    )


def update_listings(
    rows: pd.DataFrame,
    named: pd.DataFrame,
    source: str,
    outcomes: RowOutcomes,
    deleted: Collection[str],
    dropped: Collection[int] | None = None,
) -> tuple[int, int]:
    """Returns how many books were withdrawn, and how many came back.

    `named` is from `editions_in`. `deleted` are the codes of records that the files delete.
    A complete import gives the books that it has `dropped`.
    """
    unlisted = {
        edition_id: book_id
        for codes in batched(deleted, bulk.CHUNK_ROWS, strict=False)
        for edition_id, book_id in Edition.objects.filter(code__in=codes).values_list("id", "book")
    }
    named = named[~named.edition_id.isin(unlisted.keys())]
    stated = rows[["available", "withdrawn"]].astype("boolean").iloc[named.row]
    named = named.assign(available=stated.available.array, withdrawn=stated.withdrawn.array)
    # A book goes when all the copies that say are withdrawn.
    is_gone = named.groupby("book_id").withdrawn.transform("min").fillna(False).astype(bool)
    gone = {*named.book_id[is_gone], *(dropped or ())}
    current = named[~is_gone]
    # A table of loans may name a book that has since gone, which does not bring it back.
    away = Book.objects.filter(is_withdrawn=True).values_list("id", flat=True)
    current = current[
        rows.is_catalog.to_numpy(bool)[current.row] | ~current.book_id.isin(set(away))
    ]
    available = current.available.mask(current.withdrawn.fillna(False) & current.available, False)
    wanted = available.groupby(current.edition_id).max()

    stored = stored_listings()
    own = stored[stored.source.eq(source)]
    is_stale = own.book_id.isin(gone)
    if dropped is not None:
        is_stale |= own.book_id.isin(current.book_id) & ~own.edition_id.isin(wanted.index)
    # A deleted record takes only its own listing, so a book stays while it has another.
    is_stale |= own.edition_id.isin(unlisted.keys())
    gone |= set(unlisted.values())
    _write(wanted, own, source)
    changed = _settle_books(gone, own.id[is_stale])

    rows_changed = named.row[named.book_id.isin(changed)].to_numpy()
    outcomes[rows_changed[outcomes[rows_changed] == RowOutcome.UNCHANGED]] = RowOutcome.UPDATED
    moves = list(changed.values())
    return moves.count((False, True)), moves.count((True, False))


def _write(wanted: pd.Series[bool], own: pd.DataFrame, source: str) -> None:
    """A blank cell leaves what is stored."""
    new = wanted[~wanted.index.isin(own.edition_id)].rename("available").reset_index()
    for chunk in chunks(new.assign(source=source)):
        with step():
            values = as_rows(chunk, ["edition_id", "source", "available"])
            bulk.insert(Listing, ["edition_id", "source", "is_available"], values)
    own = own.assign(stated=wanted.reindex(own.edition_id).array)
    changed = own[own.stated.notna() & own.stated.ne(own.is_available).fillna(True)]
    update_in_steps(Listing, ["is_available"], list(as_rows(changed, ["stated", "id"])))


def _settle_books(gone: set[int], stale_ids: pd.Series[int]) -> dict[int, tuple[bool, bool]]:
    """Returns, for each book that changed, whether it was withdrawn and whether it is."""
    listings = stored_listings()
    listings = listings[~listings.id.isin(stale_ids)]
    listed = set(listings.book_id.tolist())
    told = listings.dropna(subset="is_available").groupby("book_id").is_available.max()
    available = dict(zip(told.index.tolist(), map(bool, told), strict=True))
    books = Book.objects.in_catalog()
    if not gone and not available:
        books = books.filter(is_withdrawn=True)
    changed, updates = {}, []
    for pk, was_withdrawn, was_available, edited in books.values_list(
        "id", "is_withdrawn", "is_available", "edited_fields"
    ):
        is_withdrawn = was_withdrawn
        if "is_withdrawn" not in edited:
            is_withdrawn = (was_withdrawn or pk in gone) and pk not in listed
        is_available = available.get(pk, None if was_withdrawn else was_available)
        if is_withdrawn:
            is_available = False
        elif "is_available" in edited and was_available is not None and not was_withdrawn:
            is_available = was_available
        if (is_withdrawn, is_available) != (was_withdrawn, was_available):
            changed[pk] = was_withdrawn, is_withdrawn
            updates.append((is_withdrawn, is_available, pk))
    for some in batched(updates, bulk.CHUNK_ROWS, strict=False):
        with step() as revision:
            columns = ["revision", "is_withdrawn", "is_available"]
            bulk.update(Book, columns, [(revision, *row) for row in some])
    # Last, so that an import which is interrupted and resumed still finds the books to withdraw.
    for ids in batched(stale_ids.tolist(), bulk.CHUNK_ROWS, strict=False):
        with step():
            Listing.objects.filter(id__in=ids).delete()
    return changed
