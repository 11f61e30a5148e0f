"""What an import did, and what it left undone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from catalog.books.models import Book
from catalog.collections.models import Collection
from catalog.collections.writes import FULL, MAX_BOOKS

OUTCOMES = ("created", "updated", "unchanged", "rejected")
# A report is one row of the database, which each look at it reads whole.
MOST_PROBLEMS = 10_000


@dataclass
class UploadReport:
    # Of rows, by outcome.
    counts: Counter[str] = field(default_factory=Counter)
    books_added: int = 0
    problems: list[dict[str, Any]] = field(default_factory=list)
    problem_count: int = 0

    def note(self, title: str, problem: str, line: int | None = None) -> None:
        self.problem_count += 1
        if self.problem_count <= MOST_PROBLEMS:
            self.problems.append({"line": line, "title": title, "problem": problem})

    def count(self, outcome: str, rows: int = 1) -> None:
        """The rows of one book change it once."""
        self.counts[outcome] += 1
        self.counts["rejected" if outcome == "rejected" else "unchanged"] += rows - 1

    def as_json(self) -> dict[str, Any]:
        return {
            "rows": self.counts.total(),
            **{name: self.counts[name] for name in OUTCOMES},
            "books_added": self.books_added,
            "problem_count": self.problem_count,
            "problems": sorted(self.problems, key=lambda each: each["line"] or 0),
        }


def missing_from(collection: Collection, book_ids: Sequence[int]) -> dict[int, str]:
    """Those that an import has not put in it, and why."""
    held = set(collection.items.values_list("book", flat=True))
    reason = "You took it out of that collection here."
    if len(held) >= MAX_BOOKS:
        reason = FULL
    # They may have been merged since they were put in.
    heirs = Book.objects.heir_ids([book_id for book_id in book_ids if book_id not in held])
    return {book_id: reason for book_id, heir_id in heirs.items() if heir_id not in held}
