"""Putting a bookrec export back, as of the moment at which it was made."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import msgspec
from django.core.exceptions import ValidationError

from catalog import bulk
from catalog.books.matching import citation_of
from catalog.books.models import Book
from catalog.collections import writes as collections
from catalog.collections.models import Collection
from catalog.jobs.progress import Progress
from catalog.libraries.archive import Archive, SavedCollection
from catalog.libraries.models import ImportedShelf
from catalog.libraries.shelving import BOOKS_A_STEP, Problems, books_for, combine
from catalog.ratings import writes as ratings
from catalog.ratings.models import Rating
from catalog.readers import follows, hints
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility
from catalog.readers.writes import update_profile
from catalog.sync import journal
from catalog.sync.models import Kind


def restore(reader: Reader, archive: Archive, progress: Progress) -> tuple[Counter[str], Problems]:
    problems: Problems = []
    is_same_account = (archive.profile.username, archive.profile.joined_at) == (
        reader.username,
        reader.joined_at,
    )

    @contextmanager
    def attempt(subject: str) -> Iterator[None]:
        try:
            with bulk.pause(), journal.turn(), journal.as_of(archive.exported_at):
                yield
        except journal.Stale:
            pass
        except ValidationError as refusal:
            problems.append((0, subject, f"left out. {refusal.messages[0]}"))

    progress("Matching books")
    ids, added = _books(reader, archive)
    counts = Counter(added=added)
    with attempt("Your settings"):
        _restore_profile(reader, archive, problems)
    for start in range(0, len(archive.entries), BOOKS_A_STEP):
        progress("Saving books", start / len(archive.entries))
        with attempt("Some entries"):
            counts += _restore_entries(reader, archive, start, ids)
    counts["unchanged"] = len(archive.entries) - counts["created"] - counts["updated"]

    for book in Book.objects.heirs([ids[each] for each in archive.not_interested]).values():
        with attempt(book.title):
            ratings.set_dismissed(reader, book, True)
    own = {}
    for saved in archive.collections:
        with attempt(saved.title):
            if collection := _collection(reader, archive, saved, is_same_account):
                own[saved.id] = collection
                heirs = Book.objects.heirs([ids[item.book] for item in saved.books])
                books = {
                    heirs[ids[item.book]].id: item.added_at or archive.exported_at
                    for item in saved.books
                    if ids[item.book] in heirs
                }
                collections.append_books(collection, books)
    for names, tie in ((archive.blocks, follows.block), (archive.follows, follows.follow)):
        for name in list(dict.fromkeys(names))[: follows.MAX_FOLLOWS]:
            with attempt(name):
                other = Reader.objects.within_reach_of(reader).filter(username=name).first()
                if other is None:
                    raise ValidationError("There is no such reader here.")
                tie(reader, other)
    for opinion in archive.opinions[: follows.MAX_FOLLOWS]:
        theirs = Collection.objects.visible_to(reader).filter(owner__username=opinion.owner)
        collection = own.get(opinion.collection) or theirs.filter(id=opinion.collection).first()
        if collection is None:
            problems.append(
                (0, f"A collection by {opinion.owner}", "left out. You cannot see it here.")
            )
            continue
        if opinion.score:
            with attempt(collection.title):
                collections.rate_collection(reader, collection, opinion.score)
        if opinion.is_saved:
            with attempt(collection.title):
                collections.set_saved(reader, collection, True)
    return counts, problems


def _books(reader: Reader, archive: Archive) -> tuple[dict[int, int], int]:
    """Our id for each of the archive's. On the site that it came from, they are mostly the same."""
    here = Book.objects.heirs([book.id for book in archive.books])
    shown = set(Book.objects.shown(here.values(), reader))
    ids = {
        saved.id: book.id
        for saved in archive.books
        if (book := here.get(saved.id)) in shown
        and book
        and citation_of(book)[:2] == saved.citation[:2]
    }
    rest = [saved for saved in archive.books if saved.id not in ids]
    found, added = books_for(reader, [saved.citation for saved in rest])
    return ids | {saved.id: book_id for saved, (book_id, _) in zip(rest, found, strict=True)}, added


def _restore_profile(reader: Reader, archive: Archive, problems: Problems) -> None:
    saved = archive.profile
    changes: dict[str, object] = {"new_authors_only": saved.new_authors_only}
    if saved.age_band in hints.AGE_BANDS:
        changes["age_band"] = saved.age_band
    if saved.country in hints.country_names():
        changes["country"] = saved.country
    if Visibility.values.index(saved.visibility) >= Visibility.values.index(reader.visibility):
        changes["visibility"] = saved.visibility.value
    else:
        advice = f"left as it is, though the export says “{saved.visibility.label}”. See Account."
        problems.append((0, "Who may see your ratings", advice))
    update_profile(reader, **changes)


def _restore_entries(
    reader: Reader, archive: Archive, start: int, ids: dict[int, int]
) -> Counter[str]:
    entries = archive.entries[start : start + BOOKS_A_STEP]
    heirs = Book.objects.heirs([ids[entry.book] for entry in entries])
    stored = Rating.objects.of(reader).filter(book__in=heirs.values())
    known = set(stored.values_list("book", flat=True))
    edits: dict[int, tuple[dict[str, Any], datetime]] = {}
    for entry in entries:
        values = msgspec.structs.asdict(entry)
        # An import must not undo the staff's decision, nor post-date a review.
        if not entry.is_review_hidden:
            del values["is_review_hidden"]
        for name in ("changed_at", "reviewed_at"):
            values[name] = values[name] and min(values[name], journal.now())
        if book := heirs.get(ids[values.pop("book")]):
            if book.id in edits:
                values = _joined(edits[book.id][0], values)
            edits[book.id] = (values, journal.now())
    changed = ratings.update_entries(reader, edits)
    return Counter(created=len(changed - known), updated=len(changed & known))


def _joined(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    """For two books that are one here."""
    texts = combine(
        {name: each[name] for name in ("review", "note") if each[name]} for each in (first, second)
    )
    return second | {name: value for name, value in first.items() if value} | texts


def _collection(
    reader: Reader, archive: Archive, saved: SavedCollection, is_same_account: bool
) -> Collection | None:
    """None if the reader has deleted it since."""
    if is_same_account and reader.changes.filter(kind=Kind.COLLECTION, key=saved.id).exists():
        return reader.collections.filter(id=saved.id).first()
    key = f"{archive.profile.joined_at.timestamp()} {saved.id}"
    if shelf := reader.imported_shelves.filter(key=key).first():
        return shelf.collection
    collection = collections.create_collection(
        reader, saved.title, saved.description, saved.visibility.value
    )
    Collection.objects.filter(id=collection.id).update(is_hidden=saved.is_hidden)
    ImportedShelf.objects.create(reader=reader, key=key, collection=collection)
    return collection
