"""Deciding which of a file's values an entry takes, and why it does not take the others.

A file fills what is empty here, and revises what it brought itself. Where the reader has set a
value here, the later one stands. It never erases a text, and never makes an entry visible.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from catalog.core.locks import reader_write
from catalog.imports.reading.limits import MAX_CELL
from catalog.ratings import writes as ratings
from catalog.ratings.models import Rating, Shelf
from catalog.reader_imports.rating_values import ENTRY_FIELDS, TEXTS, Values, holds, rewritten
from catalog.readers.models import Reader
from catalog.sync import journal
from catalog.sync.models import Kind

# Joined texts can be longer than a reader may type.
LONGEST_TEXT = 10 * MAX_CELL

CHANGED_HERE = "You have changed it here, and that stands."
REMOVED_HERE = "You removed this book from your shelves here."
CROSSED_DATES = "A book cannot be finished before it is started."
PRIVATE_THERE = "The file keeps this book private, and your entry here is not."
TOO_LONG = f"A text can have at most {LONGEST_TEXT:,} characters."


@dataclass
class Statement:
    """What a file says of one book."""

    values: Values
    moment: datetime
    # What the reader's earlier files said.
    earlier: Values = field(default_factory=dict)
    # They were earlier versions of the same rows, so its texts take the place of theirs.
    is_revision: bool = False
    # The entry has had these values before, so what it lacks now was removed on purpose.
    is_familiar: bool = False
    # For a new entry: when it was changed and reviewed.
    times: Values = field(default_factory=dict)


@dataclass
class Outcome:
    # The values that it had before.
    entry: Values
    changes: Values = field(default_factory=dict)
    # By field, why the file's value was not applied.
    reasons: dict[str, str] = field(default_factory=dict)

    @property
    def result(self) -> Values:
        return self.entry | self.changes

    @property
    def kind(self) -> str:
        """As the report counts it."""
        if self.entry:
            return "updated" if self.changes else "unchanged"
        return "created" if self.changes else "rejected"

    def refuse(self, name: str, reason: str) -> None:
        self.changes.pop(name, None)
        self.reasons[name] = reason

    def uncross_dates(self) -> None:
        """The date that the entry had stands. Of two new ones, the finish does."""
        started, finished = self.result.get("started_on"), self.result.get("finished_on")
        if started and finished and finished < started:
            name = "started_on" if "started_on" in self.changes else "finished_on"
            self.refuse(name, CROSSED_DATES)
            if name == "started_on":
                self.uncross_dates()


def stored_entries(reader: Reader, book_ids: list[int]) -> dict[int, Values]:
    entries = Rating.objects.of(reader).filter(book__in=book_ids)
    rows: Any = entries.values("book", *ENTRY_FIELDS, "is_review_hidden")
    return {row.pop("book"): row for row in rows}


@reader_write
def apply_statements(reader: Reader, statements: dict[int, Statement]) -> dict[int, Outcome]:
    """Both are by book id."""
    stored = stored_entries(reader, list(statements))
    histories = journal.histories(reader.id, Kind.RATING, statements)
    outcomes, edits = {}, {}
    for book_id, statement in statements.items():
        history = histories[book_id]
        outcome = outcomes[book_id] = _reconcile(stored.get(book_id, {}), statement, history)
        if outcome.changes:
            changes = outcome.changes if outcome.entry else outcome.changes | statement.times
            # The journal would refuse a change that is older than the one that it replaces.
            moment = max(statement.moment, *map(history.last_set, changes))
            edits[book_id] = (changes, moment)
    ratings.update_ratings(reader, edits)
    return outcomes


def _reconcile(entry: Values, statement: Statement, history: journal.History) -> Outcome:
    outcome, values = Outcome(entry), statement.values
    if not entry and _was_removed(statement, history):
        return outcome
    for name in ENTRY_FIELDS:
        value, earlier = values.get(name), statement.earlier.get(name)
        # An empty value erases nothing, but a file may take back its own spoiler warning.
        if not (value or (value is False and earlier)) or holds(entry, name, value):
            continue
        if not _may_set(name, entry, statement, history):
            outcome.refuse(name, CHANGED_HERE)
        elif name in TEXTS:
            old = statement.earlier.get(name, "") if statement.is_revision else ""
            outcome.changes[name] = rewritten(entry.get(name, ""), old, str(value))
            if len(outcome.changes[name]) > LONGEST_TEXT:
                outcome.refuse(name, TOO_LONG)
        else:
            outcome.changes[name] = value
    outcome.uncross_dates()
    if values.get("is_private") and not outcome.result.get("is_private"):
        for name in [name for name in outcome.changes if name != "note"]:
            outcome.refuse(name, PRIVATE_THERE)
    if "review" in outcome.changes:
        # These belong to the text. An import must not undo the staff's decision.
        for name in ("has_spoilers", "is_review_hidden"):
            if values.get(name):
                outcome.changes[name] = True
                outcome.reasons.pop(name, None)
    if outcome.changes and not entry:
        outcome.changes["shelf"] = values.get("shelf", "")
        outcome.reasons.pop("shelf", None)
    return outcome


def _was_removed(statement: Statement, history: journal.History) -> bool:
    """Taking back a star also removes a bare entry, which counts if the file knew of the star."""
    return statement.moment < (history.last_changed if statement.is_familiar else history.removed)


def _may_set(name: str, entry: Values, statement: Statement, history: journal.History) -> bool:
    here, value, earlier = entry.get(name), statement.values[name], statement.earlier
    if value == earlier.get(name):
        return False
    if name in earlier and holds(entry, name, earlier[name]):
        return True
    if not statement.is_familiar and (
        (name == "shelf" and here == Shelf.TO_READ) or (not here and name not in earlier)
    ):
        return True
    return history.last_set(name) <= statement.moment
