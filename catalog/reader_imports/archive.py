"""A reader's whole account as one JSON file, and the check of such a file."""

from collections import defaultdict
from collections.abc import Callable
from datetime import date, datetime
from typing import Annotated, Any, Literal

import msgspec
from django.utils import timezone
from msgspec import Meta, Struct

from catalog.books.matching import Citation, citation_of
from catalog.books.models import MAX_NAME, MAX_TITLE, Book
from catalog.collections.models import Item
from catalog.core.prepared import prepared
from catalog.imports.reading.limits import Refusal
from catalog.ratings.models import MAX_SCORE, Rating, Shelf
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility

VERSION = 1
# Of collections, opinions of them, follows or blocks. Each costs an import a transaction.
MOST_LISTED = 100_000
_NO_NUL = r"^[^\x00]*$"

Id = Annotated[int, Meta(ge=0, lt=2**62)]
Score = Annotated[int, Meta(ge=1, le=MAX_SCORE)]
Moment = Annotated[datetime, Meta(tz=True)]
Text = Annotated[str, Meta(pattern=_NO_NUL)]
ShelfOrNone = Annotated[str, Meta(pattern=rf"^({'|'.join(Shelf.values)})?\Z")]
Name = Annotated[str, Meta(max_length=MAX_NAME, pattern=_NO_NUL)]


class ExportedBook(Struct):
    id: Id
    title: Annotated[str, Meta(min_length=1, max_length=2 * MAX_TITLE, pattern=_NO_NUL)]
    author: Name
    isbn: Annotated[str, Meta(pattern=r"^[0-9A-Z]{0,32}\Z")]
    year: Annotated[int, Meta(ge=-3000, le=2200)] | None

    @property
    def citation(self) -> Citation:
        return Citation(self.title, self.author, (self.isbn,) if self.isbn else (), self.year)


class ExportedRating(Struct):
    book: Id
    score: Score | None
    shelf: ShelfOrNone
    started_on: date | None
    finished_on: date | None
    review: Text
    has_spoilers: bool
    note: Text
    is_private: bool
    is_ignored: bool
    is_review_hidden: bool
    changed_at: Moment | None
    reviewed_at: Moment | None


class ExportedItem(Struct):
    book: Id
    added_at: Moment | None


class ExportedCollection(Struct):
    id: Id
    title: Annotated[str, Meta(min_length=1, max_length=120, pattern=_NO_NUL)]
    description: Annotated[str, Meta(max_length=2000, pattern=_NO_NUL)]
    visibility: Visibility
    is_hidden: bool
    books: list[ExportedItem]


class ExportedOpinion(Struct):
    """Of a collection, whose owner tells it from another site's with the same id."""

    collection: Id
    owner: Name
    score: Score | None
    is_saved: bool


class ExportedProfile(Struct):
    username: Name
    email: Name
    joined_at: Moment
    visibility: Visibility
    new_authors_only: bool
    age_band: Name
    country: Name


class Archive(Struct):
    bookrec: Literal[1]
    exported_at: Moment
    profile: ExportedProfile
    books: list[ExportedBook]
    entries: list[ExportedRating]
    not_interested: list[Id]
    collections: Annotated[list[ExportedCollection], Meta(max_length=MOST_LISTED)]
    opinions: Annotated[list[ExportedOpinion], Meta(max_length=MOST_LISTED)]
    follows: Annotated[list[Name], Meta(max_length=MOST_LISTED)]
    followers: list[Name]
    blocks: Annotated[list[Name], Meta(max_length=MOST_LISTED)]

    @property
    def origin(self) -> str:
        """Tells the account that it came from, even from another of the same name."""
        return str(self.profile.joined_at.timestamp())


def is_archive(data: bytes) -> bool:
    return data[:100].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{")


def read_archive(name: str, data: bytes) -> Archive:
    try:
        archive = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=Archive)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Refusal(f"{name} is not a bookrec export of version {VERSION}: {error}.") from None
    items = [item for each in archive.collections for item in each.books]
    named = {
        *archive.not_interested,
        *(entry.book for entry in archive.entries),
        *(item.book for item in items),
    }
    if missing := named - {book.id for book in archive.books}:
        raise Refusal(f"{name} refers to book {min(missing)}, which it does not describe.")
    times = [archive.exported_at, *(item.added_at for item in items)]
    times += [time for entry in archive.entries for time in (entry.changed_at, entry.reviewed_at)]
    if any(time and not 1900 <= time.year <= 2200 for time in times):
        raise Refusal(f"{name} holds a time that cannot be right.")
    return archive


def write_archive(reader: Reader) -> bytes:
    entries = [ExportedRating(*row) for row in _entries(reader)]
    dismissed = _dismissed(reader)
    items = defaultdict(list)
    for collection_id, book_id, added_at in _items(reader):
        items[collection_id].append(ExportedItem(book_id, added_at))
    ids = {
        *dismissed,
        *(each.book for each in entries),
        *(i.book for each in items.values() for i in each),
    }
    scores = {(pk, owner): score for pk, owner, score in _verdicts(reader)}
    saved = set(_bookmarks(reader))

    archive = Archive(
        bookrec=1,
        exported_at=timezone.now(),
        profile=ExportedProfile(
            *(getattr(reader, name) for name in ExportedProfile.__struct_fields__)
        ),
        books=[
            ExportedBook(book.id, citation_of(book).title, book.author_name, book.isbn, book.year)
            for _, book in sorted(Book.objects.heirs(list(ids)).items())
        ],
        entries=entries,
        not_interested=dismissed,
        collections=[
            ExportedCollection(
                c.id, c.title, c.description, Visibility(c.visibility), c.is_hidden, items[c.id]
            )
            for c in _collections(reader)
        ],
        opinions=[
            ExportedOpinion(pk, owner, scores.get((pk, owner)), (pk, owner) in saved)
            for pk, owner in sorted({*scores, *saved})
        ],
        follows=sorted(_follows(reader)),
        followers=sorted(_followers(reader)),
        blocks=sorted(_blocks(reader)),
    )
    return msgspec.json.format(msgspec.json.encode(archive), indent=1)


_WHICH = ("collection", "collection__owner__username")
_Read = Callable[[Reader], list[Any]]
_entries: _Read = prepared(
    lambda r: Rating.objects.of(r).order_by("id").values_list(*ExportedRating.__struct_fields__)
)
_dismissed: _Read = prepared(lambda r: r.dismissals.order_by("id").values_list("book", flat=True))
_items: _Read = prepared(
    lambda r: (
        Item.objects.filter(collection__owner=r)
        .in_order()
        .values_list("collection", "book", "added_at")
    )
)
_collections: _Read = prepared(lambda r: r.collections.order_by("id"))
_verdicts: _Read = prepared(lambda r: r.collection_ratings.values_list(*_WHICH, "score"))
_bookmarks: _Read = prepared(lambda r: r.saved_collections.values_list(*_WHICH))
_follows: _Read = prepared(lambda r: r.follows.values_list("followed__username", flat=True))
_followers: _Read = prepared(lambda r: r.followers.values_list("follower__username", flat=True))
_blocks: _Read = prepared(lambda r: r.blocks.values_list("blocked__username", flat=True))
