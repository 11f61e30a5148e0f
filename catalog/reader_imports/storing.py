"""Putting an export's rows on a reader's shelves, without undoing what they have done since.

An export does not say when a rating was given. So a row is applied only where it differs from the
last export's, only if this export is not the older one, and as of the latest date in the row.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from datetime import datetime
from itertools import batched, groupby

from catalog.books.matching import Citation, find_books, same_works
from catalog.books.models import Book
from catalog.collections.visible_books import visible_added_books
from catalog.jobs.progress import Progress
from catalog.reader_imports.csv_reading import ExportRow
from catalog.reader_imports.models import RowMatch
from catalog.reader_imports.rating_values import (
    TEXTS,
    Values,
    combine,
    holds,
    not_applied,
    with_dates,
)
from catalog.reader_imports.reconciling import (
    LONG_AGO,
    REMOVED_HERE,
    SUPERSEDED,
    ImportedRating,
    RatingUpdate,
    apply_ratings,
    stored_values,
)
from catalog.reader_imports.report import UploadReport
from catalog.reader_imports.shelving import Shelving
from catalog.reader_imports.steps import (
    MOST_ROWS_A_BOOK,
    ROWS_A_STEP,
    TOO_MANY_ROWS,
    plan_steps,
    step,
    weight_of,
)
from catalog.readers.models import Reader
from catalog.workflows.adding import draft_books, save_drafts


def store_rows(
    reader: Reader, rows: Sequence[ExportRow], progress: Progress, report: UploadReport
) -> None:
    progress("Matching books")
    alike = defaultdict(list)
    for row in rows:
        alike[row.key].append(row)
    matches = {match.key: match for match in reader.matches.order_by("id")}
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

    by_book, weights = _weigh(matches, alike, report)
    exported = max((row.dated for row in rows if row.dated), default=LONG_AGO)
    shelving, steps = Shelving(reader, report), plan_steps(reader, weights)
    for done, ids in enumerate(steps):
        progress("Saving books", 0.7 * done / len(steps))
        with step(reader):
            groups: dict[int, list[RowMatch]] = defaultdict(list)
            for book_id, heir_id in Book.objects.heir_ids(ids).items():
                groups[heir_id] += by_book[book_id]
            applied = _apply(reader, groups, alike, exported, shelving)
        for book_id, (imported, update) in applied.items():
            own = [row for match in groups[book_id] for row in alike.get(match.key, [])]
            report.count(update.outcome, len(own))
            for row in own:
                for problem in _problems(row, imported, update):
                    report.note(row.citation.title, problem, row.line)
            shelving.plan(book_id, groups[book_id], own, imported.as_of, update.outcome)
    shelving.run(progress.span(0.7, 1))


def _weigh(
    matches: dict[str, RowMatch], rows: dict[str, list[ExportRow]], report: UploadReport
) -> tuple[dict[int, list[RowMatch]], dict[int, float]]:
    """Each book's matches, and the weight of each book in the file. Drops rows past the limit."""
    by_book: dict[int, list[RowMatch]] = defaultdict(list)
    earlier: dict[int, float] = defaultdict(float)
    for match in matches.values():
        if match.pk:
            by_book[match.book_id].append(match)
            if match.key not in rows:
                earlier[match.book_id] += weight_of(match.values)
    weights: dict[int, float] = {}
    for key, own in rows.items():
        match, kept = matches[key], []
        for row in own:
            weight = weights.get(match.book_id, earlier[match.book_id])
            if weight < MOST_ROWS_A_BOOK:
                weights[match.book_id] = weight + weight_of(row.values)
                kept.append(row)
            else:
                report.count("rejected")
                report.note(row.citation.title, TOO_MANY_ROWS, row.line)
        own[:] = kept
        if kept and not match.pk:
            by_book[match.book_id].append(match)
    for key in [key for key, own in rows.items() if not own]:
        del rows[key]
    return by_book, weights


def books_for(reader: Reader, citations: Sequence[Citation]) -> tuple[list[tuple[int, str]], int]:
    """Each one's book and how it was found, and how many had to be added."""
    found: dict[int, tuple[int, str]] = {
        at: (each.book_id, RowMatch.How.ISBN if each.by_isbn else RowMatch.How.TITLE)
        for at, each in enumerate(find_books(citations, visible_added_books(reader), reader.id))
        if each
    }
    missing = [at for at in range(len(citations)) if at not in found]
    works = [[missing[at] for at in work] for work in same_works([citations[at] for at in missing])]
    for some in batched(works, ROWS_A_STEP, strict=False):
        drafts = draft_books(reader, [citations[min(work)] for work in some])
        with step(reader):
            books = save_drafts(reader, drafts)
        for work, book in zip(some, books, strict=True):
            found |= dict.fromkeys(work, (book.id, RowMatch.How.ADDED))
    return [found[at] for at in range(len(citations))], len(works)


def _apply(
    reader: Reader,
    groups: dict[int, list[RowMatch]],
    rows: dict[str, list[ExportRow]],
    exported: datetime,
    shelving: Shelving,
) -> dict[int, tuple[ImportedRating, RatingUpdate]]:
    stored = stored_values(reader, list(groups))
    imported_ratings, saved = {}, []
    for book_id, matches in groups.items():
        before, is_first = _combined(matches, ()), any(match.pk is None for match in matches)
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
                shelving.stating.add(match.key)
        after = _combined(matches, rows)
        if is_first and book_id not in stored:
            # What earlier rows brought has gone, and has no say over a new one.
            before, after = {}, _combined([each for each in matches if each.pk is None], rows)
        if is_first and _rounds(after.get("score"), stored.get(book_id, {})):
            before["score"] = after["score"]
        as_of = max(match.dated or LONG_AGO for match in matches)
        imported_ratings[book_id] = ImportedRating(after, as_of, before, is_revision)

    updates = apply_ratings(reader, imported_ratings)
    fields = ["book", "values", "service", "dated", "exported"]
    for match in saved:
        match.pk = None
    RowMatch.objects.bulk_create(
        saved, 250, update_conflicts=True, unique_fields=["reader", "key"], update_fields=fields
    )
    return {book_id: (imported_ratings[book_id], updates[book_id]) for book_id in updates}


def _update_match(match: RowMatch, rows: list[ExportRow], exported: datetime) -> bool:
    """Have the match say what its rows do, unless it is from a later export."""
    is_later = any(row.dated and row.dated > (match.dated or LONG_AGO) for row in rows)
    if not rows or (exported < (match.exported or LONG_AGO) and not is_later):
        return False
    match.values = with_dates(match.values) | combine(row.values for row in rows)
    if any(row.values.get(name) for row in rows for name in TEXTS):
        match.service = rows[0].site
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


def _combined(matches: Sequence[RowMatch], current: Container[str]) -> Values:
    """The rows of one export combine. Of two exports the later stands, or the current one."""

    def age(match: RowMatch) -> tuple[datetime, bool]:
        return match.exported or LONG_AGO, match.key in current

    stated: Values = {}
    for _, together in groupby(sorted(matches, key=age), age):
        stated |= combine(with_dates(match.values) for match in together)
    return stated
