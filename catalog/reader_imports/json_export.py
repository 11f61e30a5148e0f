"""A reader's whole account as one JSON file, and the check of such a file."""

from collections import defaultdict
from datetime import date, datetime
from typing import Annotated, Literal

import msgspec
from django.utils import timezone
from msgspec import Meta, Struct, field

from catalog.books.matching import Citation, citation_of
from catalog.books.models import MAX_NAME, MAX_TITLE, Book
from catalog.collections.models import Item
from catalog.imports.reading.limits import ImportRefused
from catalog.ratings.models import MAX_SCORE, Rating, Shelf
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility

VERSION = 1
# Of collections, ratings of them, follows or blocks. Each costs an import a transaction.
MOST_LISTED = 100_000
_NO_NUL = r"^[^\x00]*$"

Id = Annotated[int, Meta(ge=0, lt=2**62)]
ScoreOutOfTen = Annotated[int, Meta(ge=1, le=MAX_SCORE)]
AwareDatetime = Annotated[datetime, Meta(tz=True)]
AnyText = Annotated[str, Meta(pattern=_NO_NUL)]
ShelfOrNone = Annotated[str, Meta(pattern=rf"^({'|'.join(Shelf.values)})?\Z")]
ShortText = Annotated[str, Meta(max_length=MAX_NAME, pattern=_NO_NUL)]


class ExportedBook(Struct):
    id: Id
    title: Annotated[str, Meta(min_length=1, max_length=2 * MAX_TITLE, pattern=_NO_NUL)]
    author: ShortText
    isbn: Annotated[str, Meta(pattern=r"^[0-9A-Z]{0,32}\Z")]
    year: Annotated[int, Meta(ge=-3000, le=2200)] | None

    @property
    def citation(self) -> Citation:
        return Citation(self.title, self.author, (self.isbn,) if self.isbn else (), self.year)


class ExportedRating(Struct):
    book: Id
    score: ScoreOutOfTen | None
    shelf: ShelfOrNone
    started_on: date | None
    finished_on: date | None
    review: AnyText
    has_spoilers: bool
    note: AnyText
    is_private: bool
    is_ignored: bool
    is_review_hidden: bool
    changed_at: AwareDatetime | None
    reviewed_at: AwareDatetime | None


class ExportedItem(Struct):
    book: Id
    added_at: AwareDatetime | None


class ExportedCollection(Struct):
    id: Id
    title: Annotated[str, Meta(min_length=1, max_length=120, pattern=_NO_NUL)]
    description: Annotated[str, Meta(max_length=2000, pattern=_NO_NUL)]
    visibility: Visibility
    is_hidden: bool
    books: list[ExportedItem]


class ExportedCollectionRating(Struct):
    """The owner tells the collection from another site's with the same id."""

    collection: Id
    owner: ShortText
    score: ScoreOutOfTen | None
    is_saved: bool


class ExportedProfile(Struct):
    username: ShortText
    email: ShortText
    joined_at: AwareDatetime
    visibility: Visibility
    new_authors_only: bool
    age_band: ShortText
    country: ShortText


class JsonExport(Struct):
    bookrec: Literal[1]
    exported_at: AwareDatetime
    profile: ExportedProfile
    books: list[ExportedBook]
    ratings: list[ExportedRating] = field(name="entries")
    not_interested: list[Id]
    collections: Annotated[list[ExportedCollection], Meta(max_length=MOST_LISTED)]
    collection_ratings: Annotated[list[ExportedCollectionRating], Meta(max_length=MOST_LISTED)] = (
        field(name="opinions")
    )
    follows: Annotated[list[ShortText], Meta(max_length=MOST_LISTED)]
    followers: list[ShortText]
    blocks: Annotated[list[ShortText], Meta(max_length=MOST_LISTED)]

    @property
    def origin(self) -> str:
        """Tells the account that it came from, even from another of the same name."""
        return str(self.profile.joined_at.timestamp())


def is_json_export(data: bytes) -> bool:
    return data[:100].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{")


def read_json_export(name: str, data: bytes) -> JsonExport:
    try:
        export = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=JsonExport)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ImportRefused(
            f"{name} is not a bookrec export of version {VERSION}: {error}."
        ) from None
    items = [item for each in export.collections for item in each.books]
    named = {
        *export.not_interested,
        *(rating.book for rating in export.ratings),
        *(item.book for item in items),
    }
    if missing := named - {book.id for book in export.books}:
        raise ImportRefused(f"{name} refers to book {min(missing)}, which it does not describe.")
    times = [export.exported_at, *(item.added_at for item in items)]
    times += [time for rating in export.ratings for time in (rating.changed_at, rating.reviewed_at)]
    if any(time and not 1900 <= time.year <= 2200 for time in times):
        raise ImportRefused(f"{name} holds a time that cannot be right.")
    return export


def write_json_export(reader: Reader) -> bytes:
    rows = Rating.objects.of(reader).order_by("id").values_list(*ExportedRating.__struct_fields__)
    ratings = [ExportedRating(*row) for row in rows]
    dismissed = list(reader.dismissals.order_by("id").values_list("book", flat=True))
    book_ids = {*dismissed, *(rating.book for rating in ratings)}
    items = defaultdict(list)
    for item in Item.objects.filter(collection__owner=reader).in_order():
        items[item.collection_id].append(ExportedItem(item.book_id, item.added_at))
        book_ids.add(item.book_id)
    profile = {name: getattr(reader, name) for name in ExportedProfile.__struct_fields__}
    export = JsonExport(
        bookrec=1,
        exported_at=timezone.now(),
        profile=ExportedProfile(**profile),
        books=[
            ExportedBook(book.id, citation_of(book).title, book.author_name, book.isbn, book.year)
            for _, book in sorted(Book.objects.heirs(list(book_ids)).items())
        ],
        ratings=ratings,
        not_interested=dismissed,
        collections=[
            ExportedCollection(
                c.id, c.title, c.description, Visibility(c.visibility), c.is_hidden, items[c.id]
            )
            for c in reader.collections.order_by("id")
        ],
        collection_ratings=_collection_ratings(reader),
        follows=sorted(reader.follows.values_list("followed__username", flat=True)),
        followers=sorted(reader.followers.values_list("follower__username", flat=True)),
        blocks=sorted(reader.blocks.values_list("blocked__username", flat=True)),
    )
    return msgspec.json.format(msgspec.json.encode(export), indent=1)


def _collection_ratings(reader: Reader) -> list[ExportedCollectionRating]:
    """Of the collections that the reader has scored or saved."""
    owner = "collection__owner__username"
    scores = dict(reader.collection_ratings.values_list("collection", "score"))
    saved = dict(reader.saved_collections.values_list("collection", owner))
    owners = saved | dict(reader.collection_ratings.values_list("collection", owner))
    return [
        ExportedCollectionRating(pk, owners[pk], scores.get(pk), pk in saved)
        for pk in sorted(owners)
    ]
