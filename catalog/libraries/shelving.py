"""Putting an export's rows on a reader's shelves, without undoing what they have done since.

An export does not say when a rating was given. So a row is applied only where it differs from the
last export's, only if this export is not the older one, and as of the latest date in the row.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from datetime import UTC, date, datetime
from itertools import groupby
from typing import Any

from django.core.exceptions import ValidationError

from catalog import bulk
from catalog.books.added import create_books
from catalog.books.matching import Citation, find_books, same_works
from catalog.books.models import Book
from catalog.collections import writes as collections
from catalog.collections.models import Collection
from catalog.imports.limits import MAX_CELL
from catalog.jobs.progress import Progress
from catalog.libraries.models import ImportedShelf, Match
from catalog.libraries.services import Row
from catalog.ratings import writes as ratings
from catalog.ratings.models import OWN_FIELDS, Rating, Shelf
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility
from catalog.sync import journal

BOOKS_A_STEP = 500
# A row with no date gives way to anything done here.
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
ENTRY_FIELDS = ("score", "shelf", *OWN_FIELDS)

Problems = list[tuple[int, str, str]]
Values = dict[str, Any]


def shelve(
    reader: Reader, rows: Sequence[Row], progress: Progress
) -> tuple[Counter[str], Problems]:
    progress("Matching books")
    counts: Counter[str] = Counter()
    alike = defaultdict(list)
    for row in rows:
        alike[row.key].append(row)
    matches = {match.key: match for match in reader.matches.all()}
    new = [each[0] for key, each in alike.items() if key not in matches]
    found, counts["added"] = books_for(reader, [row.citation for row in new])
    for row, (book_id, how) in zip(new, found, strict=True):
        title, author, codes, _ = row.citation
        matches[row.key] = Match(
            reader=reader,
            key=row.key,
            title=title,
            author=author,
            isbn="".join(codes[:1]),
            book_id=book_id,
            how=how,
        )

    by_book = defaultdict(list)
    for match in matches.values():
        by_book[match.book_id].append(match)
    ids = list(dict.fromkeys(matches[key].book_id for key in alike))
    exported = max((row.dated for row in rows if row.dated), default=LONG_AGO)
    problems: Problems = []
    for start in range(0, len(ids), BOOKS_A_STEP):
        progress("Saving books", start / len(ids))
        with bulk.pause(), journal.turn():
            groups: dict[int, list[Match]] = defaultdict(list)
            for book_id, heir in Book.objects.heirs(ids[start : start + BOOKS_A_STEP]).items():
                groups[heir.id] += by_book[book_id]
            counts += _apply(reader, groups, alike, exported, problems)
    counts["unchanged"] = len(rows) - counts["created"] - counts["updated"]
    return counts, problems


def books_for(reader: Reader, citations: Sequence[Citation]) -> tuple[list[tuple[int, str]], int]:
    """Each one's book and how it was found, and how many had to be added."""
    found: dict[int, tuple[int, str]] = {
        at: (each.book_id, Match.How.ISBN if each.by_isbn else Match.How.TITLE)
        for at, each in enumerate(
            find_books(citations, Book.objects.outside_catalog().visible_to(reader))
        )
        if each
    }
    missing = [at for at in range(len(citations)) if at not in found]
    works = [[missing[at] for at in work] for work in same_works([citations[at] for at in missing])]
    for start in range(0, len(works), BOOKS_A_STEP):
        some = works[start : start + BOOKS_A_STEP]
        with bulk.pause():
            books = create_books(reader, [citations[min(work)] for work in some])
        for work, book in zip(some, books, strict=True):
            found |= dict.fromkeys(work, (book.id, Match.How.ADDED))
    return [found[at] for at in range(len(citations))], len(works)


def _apply(
    reader: Reader,
    groups: dict[int, list[Match]],
    rows: dict[str, list[Row]],
    exported: datetime,
    problems: Problems,
) -> Counter[str]:
    entries = Rating.objects.of(reader).filter(book__in=groups).values("book", *ENTRY_FIELDS)
    stored = {entry.pop("book"): entry for entry in entries}
    edits, saved = {}, []
    shelves: dict[str, dict[int, datetime]] = defaultdict(dict)
    for book_id, matches in groups.items():
        before, is_first = _as_stated(matches, ()), any(match.pk is None for match in matches)
        shelved = {name for match in matches for name in match.shelves}
        for match in matches:
            own = rows.get(match.key, [])
            is_later = any(row.dated and row.dated > (match.dated or LONG_AGO) for row in own)
            if not own or (exported < (match.exported or LONG_AGO) and not is_later):
                continue
            if match.pk is None:
                match.displaced = None if before else stored.get(book_id)
            match.values = typed(match.values) | combine(row.values for row in own)
            match.shelves = list(
                dict.fromkeys([*match.shelves, *(n for row in own for n in row.shelves)])
            )
            match.dated = max(
                filter(None, [match.dated, *(row.dated for row in own)]), default=None
            )
            match.book_id, match.exported = book_id, max(exported, match.exported or LONG_AGO)
            saved.append(match)
        after = _as_stated(matches, rows)
        score = stored.get(book_id, {}).get("score")
        if is_first and score and after.get("score") == score + score % 2:
            # An export in whole stars does not round what is here.
            before["score"] = after["score"]
        moment = max(match.dated or LONG_AGO for match in matches)
        if news := {name: value for name, value in after.items() if before.get(name) != value}:
            edits[book_id] = (news, moment)
        for name in (name for match in matches for name in match.shelves if name not in shelved):
            shelves[name][book_id] = moment

    changed = ratings.update_entries(reader, edits)
    for name, books in shelves.items():
        try:
            if collection := collection_for(reader, name.casefold(), name):
                collections.append_books(collection, books)
        except ValidationError as refusal:
            if (
                problem := (0, name, f"this shelf was left out. {refusal.messages[0]}")
            ) not in problems:
                problems.append(problem)
    fields = ["book", "values", "shelves", "dated", "exported"]
    for match in saved:
        match.pk = None
    Match.objects.bulk_create(
        saved, 250, update_conflicts=True, unique_fields=["reader", "key"], update_fields=fields
    )
    return Counter(created=len(changed - stored.keys()), updated=len(changed & stored.keys()))


def _as_stated(matches: Sequence[Match], in_hand: Container[str]) -> Values:
    """The rows of one export combine. Of two exports the later stands, or the one in hand."""

    def age(match: Match) -> tuple[datetime, bool]:
        return match.exported or LONG_AGO, match.key in in_hand

    stated: Values = {}
    for _, together in groupby(sorted(matches, key=age), age):
        stated |= combine(typed(match.values) for match in together)
    return stated


def collection_for(reader: Reader, key: str, title: str) -> Collection | None:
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


def combine(rows: Iterable[Values]) -> Values:
    """Several editions of a book make one entry: the highest score, the last date, every text."""
    given = defaultdict(list)
    for values in rows:
        for name, value in values.items():
            given[name].append(value)
    combined = {}
    for name, each in given.items():
        if name in ("review", "note"):
            combined[name] = "\n\n".join(dict.fromkeys(each))[:MAX_CELL]
        else:
            combined[name] = max(each, key=_PROGRESS.index) if name == "shelf" else max(each)
    return combined


_PROGRESS = [Shelf.TO_READ, Shelf.UNFINISHED, Shelf.READ, Shelf.READING]


def typed(values: Values) -> Values:
    """JSON holds dates as text."""
    return {
        name: date.fromisoformat(value)
        if name.endswith("_on") and isinstance(value, str)
        else value
        for name, value in values.items()
    }
