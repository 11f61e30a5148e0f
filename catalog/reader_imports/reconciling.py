"""Deciding which of a file's values a rating takes, and why it does not take the others.

A file fills what is empty here, and revises what it brought itself. Where the reader has set a
value here, the later one stands. It never erases a text, and never makes a rating visible.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from catalog.core.locks import reader_write
from catalog.imports.reading.limits import MAX_CELL
from catalog.ratings import writes as ratings
from catalog.ratings.models import Rating, Shelf
from catalog.reader_imports.rating_values import RATING_FIELDS, TEXTS, Values, holds, rewritten
from catalog.readers.models import Reader
from catalog.sync import journal
from catalog.sync.models import Kind

# Joined texts can be longer than a reader may type.
LONGEST_TEXT = 10 * MAX_CELL
# A row with no date gives way to anything done here.
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)

SUPERSEDED = "Another row for this book, or a later export, says otherwise."
CHANGED_HERE = "You have changed it here, and that stands."
REMOVED_HERE = "You removed this book from your shelves here."
CROSSED_DATES = "A book cannot be finished before it is started."
PRIVATE_THERE = "The file keeps this book private, and here it is not private."
TOO_LONG = f"A text can have at most {LONGEST_TEXT:,} characters."


@dataclass
class ImportedRating:
    """What a file says of one book."""

    values: Values
    # When its values are taken to have been set.
    as_of: datetime
    # What the reader's earlier files said.
    earlier: Values = field(default_factory=dict)
    # They were earlier versions of the same rows, so its texts take the place of theirs.
    is_revision: bool = False
    # The rating has had these values before, so what it lacks now was removed on purpose.
    had_these_values: bool = False
    # For a new rating: when it was changed and reviewed.
    times: Values = field(default_factory=dict)


@dataclass
class RatingUpdate:
    """What a file changes in one rating."""

    # Empty if the reader had no rating for the book.
    before: Values
    changes: Values = field(default_factory=dict)
    # By field, why the file's value was not applied.
    reasons: dict[str, str] = field(default_factory=dict)

    @property
    def result(self) -> Values:
        return self.before | self.changes

    @property
    def outcome(self) -> str:
        """As the report counts it."""
        if self.before:
            return "updated" if self.changes else "unchanged"
        return "created" if self.changes else "rejected"

    def refuse(self, name: str, reason: str) -> None:
        self.changes.pop(name, None)
        self.reasons[name] = reason

    def uncross_dates(self) -> None:
        """The date that the rating had stands. Of two new ones, the finish does."""
        started, finished = self.result.get("started_on"), self.result.get("finished_on")
        if started and finished and finished < started:
            name = "started_on" if "started_on" in self.changes else "finished_on"
            self.refuse(name, CROSSED_DATES)
            if name == "started_on":
                self.uncross_dates()


def stored_values(reader: Reader, book_ids: list[int]) -> dict[int, Values]:
    own = Rating.objects.of(reader).filter(book__in=book_ids)
    rows: Any = own.values("book", *RATING_FIELDS, "is_review_hidden")
    return {row.pop("book"): row for row in rows}


@reader_write
def apply_ratings(
    reader: Reader, imported_ratings: dict[int, ImportedRating]
) -> dict[int, RatingUpdate]:
    """Both are by book id."""
    stored = stored_values(reader, list(imported_ratings))
    histories = journal.histories(reader.id, Kind.RATING, imported_ratings)
    updates, edits = {}, {}
    for book_id, imported in imported_ratings.items():
        history = histories[book_id]
        update = updates[book_id] = _reconcile(stored.get(book_id, {}), imported, history)
        if update.changes:
            changes = update.changes if update.before else update.changes | imported.times
            # The journal would refuse a change that is older than the one that it replaces.
            as_of = max(imported.as_of, *map(history.last_set, changes))
            edits[book_id] = (changes, as_of)
    ratings.update_ratings(reader, edits)
    return updates


def _reconcile(rating: Values, imported: ImportedRating, history: journal.History) -> RatingUpdate:
    update, values = RatingUpdate(rating), imported.values
    if not rating and _was_removed(imported, history):
        return update
    for name in RATING_FIELDS:
        value, earlier = values.get(name), imported.earlier.get(name)
        if name in TEXTS and len(value or "") > LONGEST_TEXT:
            update.refuse(name, TOO_LONG)
            continue
        # An empty value erases nothing, but a file may take back its own spoiler warning.
        if not (value or (value is False and earlier)) or holds(rating, name, value):
            continue
        if not _may_set(name, rating, imported, history):
            update.refuse(name, CHANGED_HERE)
        elif name in TEXTS:
            old = imported.earlier.get(name, "") if imported.is_revision else ""
            update.changes[name] = rewritten(rating.get(name, ""), old, str(value))
            if len(update.changes[name]) > LONGEST_TEXT:
                update.refuse(name, TOO_LONG)
        else:
            update.changes[name] = value
    update.uncross_dates()
    if values.get("is_private") and not update.result.get("is_private"):
        for name in [name for name in update.changes if name != "note"]:
            update.refuse(name, PRIVATE_THERE)
    if "review" in update.changes:
        # These belong to the text. An import must not undo the staff's decision.
        for name in ("has_spoilers", "is_review_hidden"):
            if values.get(name):
                update.changes[name] = True
                update.reasons.pop(name, None)
    if update.changes and not rating:
        update.changes["shelf"] = values.get("shelf", "")
        update.reasons.pop("shelf", None)
    return update


def _was_removed(imported: ImportedRating, history: journal.History) -> bool:
    """Taking back a star also removes a bare rating, which counts if the file knew of the star."""
    return imported.as_of < (history.last_changed if imported.had_these_values else history.removed)


def _may_set(name: str, rating: Values, imported: ImportedRating, history: journal.History) -> bool:
    here, value, earlier = rating.get(name), imported.values[name], imported.earlier
    if value == earlier.get(name):
        return False
    if name in earlier and holds(rating, name, earlier[name]):
        return True
    if not imported.had_these_values and (
        (name == "shelf" and here == Shelf.TO_READ) or (not here and name not in earlier)
    ):
        return True
    return history.last_set(name) <= imported.as_of
