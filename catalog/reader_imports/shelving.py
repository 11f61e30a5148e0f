"""Turning an export's own shelves into collections, one shelf at a time, after its ratings."""

from collections import defaultdict
from datetime import datetime
from itertools import batched

from django.core.exceptions import ValidationError

from catalog.collections import writes as collections
from catalog.collections.models import Collection
from catalog.jobs.progress import Progress
from catalog.reader_imports.csv_reading import ExportRow
from catalog.reader_imports.models import ImportedShelf, RowMatch
from catalog.reader_imports.reconciling import LONG_AGO, SUPERSEDED
from catalog.reader_imports.report import UploadReport, missing_from
from catalog.reader_imports.steps import fill_collection, step
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility
from catalog.sync import journal

MATCHES_A_STEP = 100


class Shelving:
    """A book is put on a shelf only by the first file that lists it there."""

    def __init__(self, reader: Reader, report: UploadReport) -> None:
        self.reader, self.report = reader, report
        # The keys of the matches for which this file is not the older one.
        self.stating: set[str] = set()
        # By shelf: each book that the file lists, and when those that are new to it were added.
        self.listed: dict[str, list[tuple[int, ExportRow]]] = defaultdict(list)
        self.new: dict[str, dict[int, datetime]] = defaultdict(dict)
        self.changed: list[RowMatch] = []

    def plan(
        self,
        book_id: int,
        matches: list[RowMatch],
        rows: list[ExportRow],
        as_of: datetime,
        outcome: str,
    ) -> None:
        before = {name for match in matches for name in match.shelves}
        stated: dict[str, list[str]] = defaultdict(list)
        for row in rows:
            if row.shelves and row.key in self.stating:
                stated[row.key] += row.shelves
        for match in matches:
            shelves = list(dict.fromkeys([*match.shelves, *stated[match.key]]))
            if shelves != match.shelves:
                match.shelves = shelves
                self.changed.append(match)
        if outcome == "rejected":
            return
        after = {name for match in matches for name in match.shelves}
        for row in rows:
            for name in row.shelves:
                if name not in after:
                    self._note(row, name, SUPERSEDED)
                    continue
                self.listed[name].append((book_id, row))
                if name not in before:
                    self.new[name][book_id] = as_of

    def run(self, progress: Progress) -> None:
        for done, name in enumerate(self.listed):
            progress("Filling collections", done / len(self.listed))
            self._fill(name)
        # Last, so that an import which is interrupted and run again still fills its shelves.
        for some in batched(self.changed, MATCHES_A_STEP, strict=False):
            with step(self.reader):
                for match in some:
                    self.reader.matches.filter(key=match.key).update(shelves=match.shelves)

    def _fill(self, name: str) -> None:
        ids = [book_id for book_id, _ in self.listed[name]]
        try:
            with step(self.reader):
                collection = self._collection_for(name)
            if collection:
                fill_collection(self.reader, collection, self.new[name])
                reasons = missing_from(collection, ids)
            else:
                reasons = dict.fromkeys(ids, "You deleted that collection here.")
        except ValidationError as refusal:
            reasons = dict.fromkeys(ids, refusal.messages[0])
        for book_id, row in self.listed[name]:
            if book_id in reasons:
                self._note(row, name, reasons[book_id])

    def _note(self, row: ExportRow, name: str, reason: str) -> None:
        self.report.note(row.citation.title, f"not put in “{name}”. {reason}", row.line)

    def _collection_for(self, title: str) -> Collection | None:
        """None if the reader has deleted the one that this shelf became."""
        reader, key = self.reader, title.casefold()[:200]
        shelf = reader.imported_shelves.filter(key=key).select_related("collection").first()
        if shelf is None:
            # Never one that others can see, whatever its name: a shelf starts private.
            same = reader.collections.filter(title__iexact=title, visibility=Visibility.PRIVATE)
            with journal.as_of(LONG_AGO):
                collection = same.first() or collections.create_collection(
                    reader, title, "", Visibility.PRIVATE
                )
            shelf = ImportedShelf.objects.create(reader=reader, key=key, collection=collection)
        return shelf.collection
