"""Putting an export's rows on a reader's shelves, without undoing what they have done since.

An export does not say when a rating was given. So a row is applied only where it differs from the
last export's, only if this export is not the older one, and as of the latest date in the row.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from datetime import UTC, datetime
from itertools import groupby

from django.core.exceptions import ValidationError

from catalog.books.matching import Citation, find_books, same_works
from catalog.books.models import Book
from catalog.collections import writes as collections
from catalog.collections.models import Collection
from catalog.collections.visible_books import visible_added_books
from catalog.core import bulk
from catalog.core.locks import lock_reader
from catalog.jobs.progress import Progress
from catalog.reader_imports.csv_reading import ExportRow
from catalog.reader_imports.models import ImportedShelf, RowMatch
from catalog.reader_imports.rating_values import (
    TEXTS,
    Values,
    combine,
    holds,
    not_applied,
    with_dates,
)
from catalog.reader_imports.reconciling import (
    REMOVED_HERE,
    ImportedRating,
    RatingUpdate,
    apply_ratings,
    stored_values,
)
from catalog.reader_imports.report import UploadReport, missing_from
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility
from catalog.sync import journal
from catalog.workflows.adding import create_books

BOOKS_A_STEP = 500
# A row with no date gives way to anything done here.
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
SUPERSEDED = "Another row for this book, or a later export, says otherwise."


def store_rows(
    reader: Reader, rows: Sequence[ExportRow], progress: Progress, report: UploadReport
) -> None:
    progress("Matching books")
    alike = defaultdict(list)
    for row in rows:
        alike[row.key].append(row)
    matches = {match.key: match for match in reader.matches.all()}
    new = [each[0] for key, each in alike.items() if key not in matches]
    found, report.books_added = books_for(reader, [row.citation for row in new])
    for row, (book_id, how) in zip(new, found, strict=True):
        title, author, codes, _ = row.citation
        matches[row.key] = RowMatch(
            reader=reader,
            key=row.key,
            title=title,
            author=author,
            isbn=codes[0] if codes else "",
            book_id=book_id,
            how=how,
        )

    by_book = defaultdict(list)
    for match in matches.values():
        by_book[match.book_id].append(match)
    ids = list(dict.fromkeys(matches[key].book_id for key in alike))
    exported = max((row.dated for row in rows if row.dated), default=LONG_AGO)
    for start in range(0, len(ids), BOOKS_A_STEP):
        progress("Saving books", start / len(ids))
        with bulk.pause(), lock_reader(reader.id):
            groups: dict[int, list[RowMatch]] = defaultdict(list)
            for book_id, heir in Book.objects.heirs(ids[start : start + BOOKS_A_STEP]).items():
                groups[heir.id] += by_book[book_id]
            _apply(reader, groups, alike, exported, report)


def books_for(reader: Reader, citations: Sequence[Citation]) -> tuple[list[tuple[int, str]], int]:
    """Each one's book and how it was found, and how many had to be added."""
    found: dict[int, tuple[int, str]] = {
        at: (each.book_id, RowMatch.How.ISBN if each.by_isbn else RowMatch.How.TITLE)
        for at, each in enumerate(find_books(citations, visible_added_books(reader)))
        if each
    }
    missing = [at for at in range(len(citations)) if at not in found]
    works = [[missing[at] for at in work] for work in same_works([citations[at] for at in missing])]
    for start in range(0, len(works), BOOKS_A_STEP):
        some = works[start : start + BOOKS_A_STEP]
        with bulk.pause():
            books = create_books(reader, [citations[min(work)] for work in some])
        for work, book in zip(some, books, strict=True):
            found |= dict.fromkeys(work, (book.id, RowMatch.How.ADDED))
    return [found[at] for at in range(len(citations))], len(works)


def _apply(
    reader: Reader,
    groups: dict[int, list[RowMatch]],
    rows: dict[str, list[ExportRow]],
    exported: datetime,
    report: UploadReport,
) -> None:
    stored = stored_values(reader, list(groups))
    imported_ratings, saved = {}, []
    shelves: dict[str, dict[int, datetime]] = defaultdict(dict)
    for book_id, matches in groups.items():
        before, is_first = _combined(matches, ()), any(match.pk is None for match in matches)
        shelved = {name for match in matches for name in match.shelves}
        is_revision = all(
            match.key in rows and match.service == rows[match.key][0].site
            for match in matches
            if any(match.values.get(name) for name in TEXTS)
        )
        for match in matches:
            if _update_match(match, rows.get(match.key, []), exported):
                if match.pk is None:
                    match.displaced = None if before else stored.get(book_id)
                match.book_id = book_id
                saved.append(match)
        after = _combined(matches, rows)
        if is_first and book_id not in stored:
            # What earlier rows brought has gone, and has no say over a new one.
            before, after = {}, _combined([each for each in matches if each.pk is None], rows)
        if is_first and _rounds(after.get("score"), stored.get(book_id, {})):
            before["score"] = after["score"]
        as_of = max(match.dated or LONG_AGO for match in matches)
        imported_ratings[book_id] = ImportedRating(after, as_of, before, is_revision)
        for name in (name for match in matches for name in match.shelves if name not in shelved):
            shelves[name][book_id] = as_of

    shelved_rows: dict[str, list[tuple[int, ExportRow]]] = defaultdict(list)
    for book_id, update in apply_ratings(reader, imported_ratings).items():
        own = [row for match in groups[book_id] for row in rows.get(match.key, [])]
        report.count(update.outcome, len(own))
        for row in own:
            for problem in _problems(row, imported_ratings[book_id], update):
                report.note(row.citation.title, problem, row.line)
            for name in row.shelves if update.outcome != "rejected" else ():
                if any(name in match.shelves for match in groups[book_id]):
                    shelved_rows[name].append((book_id, row))
                else:
                    report.note(row.citation.title, f"not put in “{name}”. {SUPERSEDED}", row.line)
    for name, listed in shelved_rows.items():
        _fill_shelf(reader, name, listed, shelves[name], report)
    fields = ["book", "values", "service", "shelves", "dated", "exported"]
    for match in saved:
        match.pk = None
    RowMatch.objects.bulk_create(
        saved, 250, update_conflicts=True, unique_fields=["reader", "key"], update_fields=fields
    )


def _update_match(match: RowMatch, rows: list[ExportRow], exported: datetime) -> bool:
    """Have the match say what its rows do, unless it is from a later export."""
    is_later = any(row.dated and row.dated > (match.dated or LONG_AGO) for row in rows)
    if not rows or (exported < (match.exported or LONG_AGO) and not is_later):
        return False
    match.values = with_dates(match.values) | combine(row.values for row in rows)
    if any(row.values.get(name) for row in rows for name in TEXTS):
        match.service = rows[0].site
    match.shelves = list(dict.fromkeys([*match.shelves, *(n for row in rows for n in row.shelves)]))
    match.dated = max(filter(None, [match.dated, *(row.dated for row in rows)]), default=None)
    match.exported = max(exported, match.exported or LONG_AGO)
    return True


def _rounds(score: int | None, rating: Values) -> bool:
    """Whether a score is only the rating's own, in whole stars."""
    return bool(rating.get("score")) and score == rating["score"] + rating["score"] % 2


def _problems(row: ExportRow, imported: ImportedRating, update: RatingUpdate) -> Iterator[str]:
    if update.outcome == "rejected":
        yield f"left out. {REMOVED_HERE}"
        return
    for name, value in row.values.items():
        if not value or holds(update.result, name, value):
            continue
        if name == "score" and _rounds(value, update.result):
            reason = "Your rating here has a half star, which whole stars would round up."
        elif holds(imported.values, name, value):
            reason = update.reasons[name]
        else:
            reason = SUPERSEDED
        yield not_applied(name, value, reason)


def _fill_shelf(
    reader: Reader,
    name: str,
    listed: list[tuple[int, ExportRow]],
    new: dict[int, datetime],
    report: UploadReport,
) -> None:
    """Of the books that the file lists on this shelf, add those that no earlier file did."""
    ids = [book_id for book_id, _ in listed]
    try:
        if collection := _collection_for(reader, name.casefold(), name):
            collections.append_books(collection, {pk: new[pk] for pk in ids if pk in new})
            reasons = missing_from(collection, ids)
        else:
            reasons = dict.fromkeys(ids, "You deleted that collection here.")
    except ValidationError as refusal:
        reasons = dict.fromkeys(ids, refusal.messages[0])
    for book_id, row in listed:
        if book_id in reasons:
            report.note(row.citation.title, f"not put in “{name}”. {reasons[book_id]}", row.line)


def _combined(matches: Sequence[RowMatch], current: Container[str]) -> Values:
    """The rows of one export combine. Of two exports the later stands, or the current one."""

    def age(match: RowMatch) -> tuple[datetime, bool]:
        return match.exported or LONG_AGO, match.key in current

    stated: Values = {}
    for _, together in groupby(sorted(matches, key=age), age):
        stated |= combine(with_dates(match.values) for match in together)
    return stated


def _collection_for(reader: Reader, key: str, title: str) -> Collection | None:
    """None if the reader has deleted the one that this shelf became."""
    shelf = reader.imported_shelves.filter(key=key[:200]).select_related("collection").first()
    if shelf is None:
        # Never one that others can see, whatever its name: a shelf starts private.
        same = reader.collections.filter(title__iexact=title, visibility=Visibility.PRIVATE)
        with journal.as_of(LONG_AGO):
            collection = same.first() or collections.create_collection(
                reader, title, "", Visibility.PRIVATE
            )
        shelf = ImportedShelf.objects.create(reader=reader, key=key[:200], collection=collection)
    return shelf.collection
