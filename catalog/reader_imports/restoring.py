"""Putting a bookrec export back, as of the moment at which it was made."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from django.core.exceptions import ValidationError

from catalog.books.matching import citation_of
from catalog.books.models import Book
from catalog.collections import writes as collections
from catalog.collections.models import Collection
from catalog.collections.visible_books import keep_visible
from catalog.jobs.progress import Progress
from catalog.ratings import writes as ratings
from catalog.reader_imports.json_export import ExportedCollection, ExportedRating, JsonExport
from catalog.reader_imports.models import ImportedShelf
from catalog.reader_imports.rating_values import RATING_FIELDS, Values, combine, holds, not_applied
from catalog.reader_imports.reconciling import (
    CHANGED_HERE,
    PRIVATE_THERE,
    REMOVED_HERE,
    ImportedRating,
    RatingUpdate,
    apply_ratings,
)
from catalog.reader_imports.report import UploadReport, missing_from
from catalog.reader_imports.steps import (
    MOST_ROWS_A_BOOK,
    TOO_MANY_ROWS,
    fill_collection,
    plan_steps,
    step,
    weight_of,
)
from catalog.reader_imports.storing import books_for
from catalog.readers import follows, hints
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility
from catalog.readers.writes import update_profile
from catalog.sync import journal
from catalog.sync.models import Kind

SETTINGS = {
    "visibility": "who may see your ratings",
    "new_authors_only": "new authors only",
    "age_band": "age",
    "country": "country",
}


class AccountRestore:
    """One JSON export on its way into one account."""

    def __init__(self, reader: Reader, export: JsonExport, report: UploadReport) -> None:
        self.reader, self.export, self.report = reader, export, report
        saved = export.profile
        self.is_same_account = (
            saved.username == reader.username and saved.joined_at == reader.joined_at
        )
        # Our id for each of the export's books, and our collection for each of its own.
        self.ids: dict[int, int] = {}
        self.collections: dict[int, Collection] = {}
        # Books that are private in the export, and that no private rating hides here.
        self.exposed: set[int] = set()

    def run(self, progress: Progress) -> None:
        progress("Matching books")
        self.ids, self.report.books_added = _books(self.reader, self.export)
        self._restore_profile()
        self._restore_ratings(progress.span(0, 0.7))
        self._restore_dismissals()
        for done, saved in enumerate(self.export.collections):
            progress("Filling collections", 0.7 + 0.3 * done / len(self.export.collections))
            self._restore_collection(saved)
        self._restore_blocks_and_follows()
        self._restore_collection_ratings()

    @contextmanager
    def _attempt(self, title: str, what: str = "left out", is_here: bool = False) -> Iterator[None]:
        """One write. It is no fault that it is stale, if it would have changed nothing."""
        try:
            with step(self.reader), journal.as_of(self.export.exported_at):
                yield
        except journal.Stale:
            if not is_here:
                self.report.note(title, f"{what}. {CHANGED_HERE}")
        except ValidationError as refusal:
            self.report.note(title, f"{what}. {refusal.messages[0]}")

    def _restore_profile(self) -> None:
        reader, saved = self.reader, self.export.profile
        changes: dict[str, object] = {"new_authors_only": saved.new_authors_only}
        if saved.age_band in hints.AGE_BANDS:
            changes["age_band"] = saved.age_band
        if saved.country in hints.country_names():
            changes["country"] = saved.country
        if Visibility.values.index(saved.visibility) >= Visibility.values.index(reader.visibility):
            changes["visibility"] = saved.visibility.value
        else:
            advice = (
                f"left as it is, though the export says “{saved.visibility.label}”. See Account."
            )
            self.report.note("Who may see your ratings", advice)
        with self._attempt("Your settings", is_here=True):
            update_profile(reader, **changes)
        for name, value in changes.items():
            if getattr(reader, name) != value:
                problem = f"“{SETTINGS[name]}” was not applied. {CHANGED_HERE}"
                self.report.note("Your settings", problem)

    def _restore_ratings(self, progress: Progress) -> None:
        had_these_values = (
            self.is_same_account or self.reader.uploads.filter(origin=self.export.origin).exists()
        )
        by_book: dict[int, list[ExportedRating]] = defaultdict(list)
        titles = {book.id: book.title for book in self.export.books}
        weights: dict[int, float] = {}
        for rating in self.export.ratings:
            book_id, values = self.ids[rating.book], _values(rating)
            if not values:
                self.report.count("unchanged")
            elif weights.get(book_id, 0) < MOST_ROWS_A_BOOK:
                by_book[book_id].append(rating)
                weights[book_id] = weights.get(book_id, 0) + weight_of(values)
            else:
                self.report.count("rejected")
                self.report.note(titles[rating.book], TOO_MANY_ROWS)
                by_book[book_id][0].is_private |= rating.is_private
        steps = plan_steps(self.reader, weights)
        for done, ids in enumerate(steps):
            progress("Saving books", done / len(steps))
            with step(self.reader):
                by_heir: dict[Book, list[ExportedRating]] = defaultdict(list)
                for book_id, heir in Book.objects.heirs(ids).items():
                    by_heir[heir] += by_book[book_id]
                updates = self._apply(by_heir, had_these_values)
            self._report(by_heir, updates)

    def _apply(
        self, by_heir: dict[Book, list[ExportedRating]], had_these_values: bool
    ) -> dict[int, RatingUpdate]:
        """A book has several ratings if it was several books where the export was made."""
        as_of, imported_ratings = min(self.export.exported_at, journal.now()), {}
        for book, saved in by_heir.items():
            times = {name: getattr(saved[0], name) for name in ("changed_at", "reviewed_at")}
            # An import must not post-date a review.
            times = {name: time and min(time, as_of) for name, time in times.items()}
            values = combine(map(_values, saved))
            imported_ratings[book.id] = ImportedRating(
                values, as_of, had_these_values=had_these_values, times=times
            )
        return apply_ratings(self.reader, imported_ratings)

    def _report(
        self, by_heir: dict[Book, list[ExportedRating]], updates: dict[int, RatingUpdate]
    ) -> None:
        for book, saved in by_heir.items():
            update, was_private = updates[book.id], any(each.is_private for each in saved)
            self.report.count(update.outcome, len(saved))
            if was_private and not update.result.get("is_private"):
                self.exposed.add(book.id)
            elif not was_private and update.before.get("is_private"):
                self.report.note(book.title, "stays private. An import makes no book visible.")
            if update.outcome == "rejected":
                self.report.note(book.title, f"left out. {REMOVED_HERE}")
                continue
            for name, value in (pair for each in saved for pair in _values(each).items()):
                if name in RATING_FIELDS and not holds(update.result, name, value):
                    reason = update.reasons.get(name, "Two of the file’s books are one here.")
                    self.report.note(book.title, not_applied(name, value, reason))

    def _restore_dismissals(self) -> None:
        here = set(self.reader.dismissals.values_list("book", flat=True))
        books = Book.objects.heirs([self.ids[each] for each in self.export.not_interested])
        for book in books.values():
            with self._attempt(book.title, "“Not interested” was not applied", book.id in here):
                # It may have been merged or deleted before this took the lock.
                if heir := Book.objects.heirs([book.id]).get(book.id):
                    ratings.set_dismissed(self.reader, heir, True)

    def _restore_collection(self, saved: ExportedCollection) -> None:
        collection = None
        with self._attempt(saved.title):
            collection = self._collection(saved)
            if collection is None:
                raise ValidationError("You deleted this collection here.")
        if collection is None:
            return
        self.collections[saved.id] = collection
        for name in ("title", "description", "visibility"):
            if getattr(collection, name) != getattr(saved, name):
                self.report.note(saved.title, f"its {name} was not applied. The one here stands.")
        heirs = Book.objects.heir_ids([self.ids[item.book] for item in saved.books])
        added = {
            heirs[self.ids[item.book]]: item.added_at or self.export.exported_at
            for item in saved.books
            if self.ids[item.book] in heirs
        }
        withheld = set() if collection.visibility == Visibility.PRIVATE else self.exposed
        shown = {pk: at for pk, at in added.items() if pk not in withheld}
        fill_collection(self.reader, collection, shown)
        reasons = missing_from(collection, list(added))
        for book_id, book in Book.objects.heirs(list(reasons)).items():
            why = PRIVATE_THERE if book_id in withheld else reasons[book_id]
            self.report.note(book.title, f"not put in “{saved.title}”. {why}")

    def _collection(self, saved: ExportedCollection) -> Collection | None:
        """None if the reader has deleted it since."""
        reader = self.reader
        if (
            self.is_same_account
            and reader.changes.filter(kind=Kind.COLLECTION, key=saved.id).exists()
        ):
            return reader.collections.filter(id=saved.id).first()
        key = f"{self.export.origin} {saved.id}"
        if shelf := reader.imported_shelves.filter(key=key).first():
            return shelf.collection
        collection = collections.create_collection(
            reader, saved.title, saved.description, saved.visibility.value
        )
        Collection.objects.filter(id=collection.id).update(is_hidden=saved.is_hidden)
        ImportedShelf.objects.create(reader=reader, key=key, collection=collection)
        return collection

    def _restore_blocks_and_follows(self) -> None:
        reader = self.reader
        blocked = set(reader.blocks.values_list("blocked__username", flat=True))
        followed = set(reader.follows.values_list("followed__username", flat=True))
        for names, here, write, what in (
            (self.export.blocks, blocked, follows.block, "not blocked"),
            (self.export.follows, followed, follows.follow, "not followed"),
        ):
            for name in dict.fromkeys(names):
                with self._attempt(name, what, name in here):
                    other = Reader.objects.within_reach_of(reader).filter(username=name).first()
                    if other is None:
                        raise ValidationError("There is no such reader here.")
                    write(reader, other)

    def _restore_collection_ratings(self) -> None:
        reader = self.reader
        scores = dict(reader.collection_ratings.values_list("collection", "score"))
        saved = set(reader.saved_collections.values_list("collection", flat=True))
        for rating in self.export.collection_ratings:
            theirs = Collection.objects.visible_to(reader).filter(owner__username=rating.owner)
            found = theirs.filter(id=rating.collection).first()
            if rating.owner == self.export.profile.username:
                found = self.collections.get(rating.collection)
            if found is None:
                self.report.note(
                    f"A collection by {rating.owner}", "left out. You cannot see it here."
                )
                continue
            if rating.score:
                with self._attempt(found.title, "not rated", scores.get(found.id) == rating.score):
                    collections.rate_collection(reader, found, rating.score)
            if rating.is_saved:
                with self._attempt(found.title, "not saved", found.id in saved):
                    collections.set_saved(reader, found, True)


def _values(rating: ExportedRating) -> Values:
    values = msgspec.structs.asdict(rating)
    return {name: values[name] for name in (*RATING_FIELDS, "is_review_hidden") if values[name]}


def _books(reader: Reader, export: JsonExport) -> tuple[dict[int, int], int]:
    """Our id for each of the export's. On the site that it came from, they are mostly the same."""
    here = Book.objects.heirs([book.id for book in export.books])
    shown = set(keep_visible(here.values(), reader))
    ids = {
        saved.id: book.id
        for saved in export.books
        if (book := here.get(saved.id)) in shown
        and book
        and citation_of(book).title == saved.title
        and book.author_name == saved.author
    }
    rest = [saved for saved in export.books if saved.id not in ids]
    found, added = books_for(reader, [saved.citation for saved in rest])
    return ids | {saved.id: book_id for saved, (book_id, _) in zip(rest, found, strict=True)}, added
