"""Making two books one, and two again. No rating is lost either way."""

from collections.abc import Iterator
from itertools import permutations

from django.core.exceptions import ValidationError

from catalog.books.codes import title_code
from catalog.books.models import Book, Distinction, Edition, Merge, MergedItem
from catalog.books.writes import settle_availability
from catalog.collections.models import Item
from catalog.collections.writes import item_part
from catalog.core.locks import lock_site
from catalog.jobs.progress import Progress
from catalog.ratings.models import OWN_FIELDS, Dismissal, Rating, Shelf
from catalog.site.models import record_change
from catalog.sync import journal
from catalog.sync.models import Change, Kind
from catalog.workflows.merge_details import hand_on_details, put_back_details

_FILLED = (*OWN_FIELDS, "score", "shelf", "reviewed_at", "is_review_hidden")


@lock_site()
def merge_books(book: Book, heir: Book, *, by_staff: bool = False) -> Merge:
    """The book's id goes on leading to its heir. A reader's two ratings become one."""
    if heir.is_added and not book.is_added:
        raise ValidationError("A book that a reader added can only be merged into the other.")
    if Book.objects.filter(id__in=[book.id, heir.id]).count() != 2:
        raise ValidationError("A merge takes two books that have not been merged already.")
    tell_holders([book.id], heir.id)
    for kind in (Kind.RATING, Kind.DISMISSAL):
        journal.hand_on(kind, book.id, heir.id)
    journal.hand_on_part(Kind.COLLECTION, item_part(book.id), item_part(heir.id))
    for each in (book, heir):
        _keep_name(each)
    editions = list(book.editions.values_list("id", flat=True))
    merge = Merge.objects.create(book=book, heir=heir, edition_ids=editions)
    hand_on_details(merge, by_staff)
    records = [*_note_shown_items(merge), *_move_ratings(merge), *_move_the_rest(merge)]
    MergedItem.objects.bulk_create(records, batch_size=500)
    book.editions.update(book=heir, is_pinned=True)
    Book.objects.filter(id=book.id).update(merged_into=heir)
    settle_books(book, heir)
    return merge


@lock_site()
def undo_merge(merge: Merge) -> None:
    """What readers have added since stays with the heir."""
    book, heir = merge.book, Book.objects.filter(id=merge.heir_id).first()
    if heir is None or heir.merges.filter(id__gt=merge.id, book__is_added=False).exists():
        raise ValidationError(f"{merge.heir} has been in a later merge. Undo that one first.")
    Book.with_merged.filter(id=book.id).update(merged_into=None)
    Edition.objects.filter(id__in=merge.edition_ids, book=heir).update(book=book)
    tell_holders([heir.id])
    put_back_details(merge)
    hiding = _hiding(heir)
    for record in merge.items.all():
        if record.kind == "entry":
            _put_back_rating(record, book, heir)
        elif record.kind == "dismissal":
            _put_back_dismissal(record, book, heir)
        elif record.kind == "item":
            _put_back_item(record, book, heir)
    _keep_items_hidden(merge, hiding)
    tell_holders([book.id])
    told = Change.objects.filter(kind=Kind.MERGED_BOOK, key=book.id)
    journal.touch(Kind.MERGED_BOOK, told.values_list("reader", "key"))
    merge.delete()
    Distinction.objects.get_or_create(book=book, other=heir)
    recount_copies(book, heir)
    settle_books(book, heir)


def tell_holders(book_ids: list[int], heir_id: int | None = None) -> None:
    """Have the devices of those who keep these books fetch what they keep again."""
    ratings = Rating.objects.made_on_site().filter(book__in=book_ids)
    dismissals = Dismissal.objects.filter(book__in=book_ids)
    items = Item.objects.filter(book__in=book_ids, collection__owner__source=None)
    held = list(items.values_list("collection__owner", "book"))
    for kind, rows in ((Kind.RATING, ratings), (Kind.DISMISSAL, dismissals)):
        things = list(rows.values_list("reader", "book"))
        journal.touch(kind, [*things, *((reader_id, heir_id) for reader_id, _ in things)])
        held += things
    journal.touch(Kind.COLLECTION, items.values_list("collection__owner", "collection"))
    if heir_id:
        journal.touch(Kind.MERGED_BOOK, held)


def _keep_name(book: Book) -> None:
    """An import finds a book with no edition by its title, which a merge would hide."""
    if not book.is_added and not book.editions.exists():
        fields = {"book": book, "title": book.title, "author_name": book.author_name}
        Edition.objects.get_or_create(
            code=title_code(book.title, book.author_name), defaults=fields
        )


def settle_books(*books: Book) -> None:
    """After editions have moved between them."""
    ids = [book.id for book in books]
    # Readers' own books have no imported ratings, and are no reason to rebuild at once.
    is_bulk = not any(book.is_added for book in books)
    if is_bulk:
        # Imported here, to keep pandas out of the web processes.
        from catalog.ratings.linking import relink_ratings

        relink_ratings(Progress(), among=ids)
    Book.objects.filter(id__in=ids).update(revision=record_change(bulk=is_bulk))


def recount_copies(*books: Book) -> None:
    """After one book has become two, each is available as far as its own copies are."""
    for book in Book.objects.filter(id__in=[book.id for book in books]):
        settle_availability(book)
        book.save(update_fields=["is_available", "edited_fields"])


def _hiding(book: Book) -> set[int]:
    """The readers who keep it private, and in whose collections it therefore does not show."""
    private = Rating.objects.votes().filter(book=book, is_private=True)
    return set(private.values_list("reader", flat=True))


def _note_shown_items(merge: Merge) -> Iterator[MergedItem]:
    """Those that the reader's private rating for the other book is about to hide."""
    for book, other in permutations([merge.book, merge.heir]):
        items = book.items.filter(collection__owner__in=_hiding(other) - _hiding(book))
        for reader_id, collection_id in items.values_list("collection__owner", "collection"):
            details = {"collection": collection_id, "book": book.id}
            yield MergedItem(merge=merge, reader_id=reader_id, kind="shown", details=details)


def _keep_items_hidden(merge: Merge, readers: set[int]) -> None:
    """After an undo, an item goes with the private rating, unless it showed before the merge."""
    shown = [record.details for record in merge.items.filter(kind="shown")]
    for book, other in permutations([merge.book, merge.heir]):
        for item in book.items.filter(collection__owner__in=readers - _hiding(book)):
            if {"collection": item.collection_id, "book": book.id} in shown:
                continue
            if other.items.filter(collection=item.collection_id).exists():
                item.delete()
            else:
                Item.objects.filter(id=item.id).update(book=other)


def _move_ratings(merge: Merge) -> Iterator[MergedItem]:
    """Those made on the site. Imported ratings follow their editions."""
    moving = Rating.objects.filter(book=merge.book, code=None)
    rivals = Rating.objects.votes().filter(book=merge.heir, reader__in=moving.values("reader"))
    standing = {rating.reader_id: rating for rating in rivals}
    for rating in moving:
        details: dict[str, object] = {"id": rating.id, "is_vote": rating.is_vote}
        if rating.is_vote and (own := standing.get(rating.reader_id)):
            details["before"] = _texts(own)
            _fill_in(own, rating)
            details["after"] = _texts(own)
        yield MergedItem(merge=merge, reader_id=rating.reader_id, kind="entry", details=details)
    moving.filter(reader__in=list(standing)).update(is_vote=False)
    moving.update(book=merge.heir)


def _move_the_rest(merge: Merge) -> Iterator[MergedItem]:
    dismissals = Dismissal.objects.filter(book=merge.book)
    for reader_id in dismissals.values_list("reader", flat=True):
        _, is_new = Dismissal.objects.get_or_create(reader_id=reader_id, book=merge.heir)
        yield MergedItem(
            merge=merge, reader_id=reader_id, kind="dismissal", details={"moved": is_new}
        )
    dismissals.delete()

    items = Item.objects.filter(book=merge.book)
    holders = set(Item.objects.filter(book=merge.heir).values_list("collection", flat=True))
    for item in items.select_related("collection"):
        details = {
            "collection": item.collection_id,
            "position": item.position,
            "added_at": item.added_at,
            "moved": item.collection_id not in holders,
        }
        yield MergedItem(
            merge=merge, reader_id=item.collection.owner_id, kind="item", details=details
        )
    items.filter(collection__in=holders).delete()
    items.update(book=merge.heir)


def _fill_in(rating: Rating, other: Rating) -> None:
    """The rating's own values stand, and no text is dropped."""
    for name in ("review", "note"):
        texts = dict.fromkeys(filter(None, [getattr(rating, name), getattr(other, name)]))
        setattr(rating, name, "\n\n".join(texts))
    for name in _FILLED:
        setattr(rating, name, getattr(rating, name) or getattr(other, name))
    if rating.shelf == Shelf.TO_READ and other.shelf:
        rating.shelf = other.shelf
    if rating.has_crossed_dates:
        rating.started_on = None
    rating.save()


def _texts(rating: Rating) -> dict[str, str | None]:
    values = {name: getattr(rating, name) for name in _FILLED}
    return {name: None if value is None else str(value) for name, value in values.items()}


def _put_back_rating(record: MergedItem, book: Book, heir: Book) -> None:
    details, theirs = record.details, Rating.objects.filter(reader=record.reader_id, book=heir)
    changes = {"book": book, "is_vote": details["is_vote"]}
    if "before" in details and (own := theirs.votes().first()):
        if _texts(own) == details["after"]:
            theirs.votes().update(**details["before"])
        else:
            # What the reader has hidden or deleted since must not come back.
            for name in ("is_private", "is_review_hidden"):
                if getattr(own, name):
                    changes[name] = True
            merged = theirs.filter(id=details["id"]).first()
            if merged and merged.review not in own.review:
                changes |= {"review": "", "reviewed_at": None}
            if not own.note:
                changes["note"] = ""
    theirs.filter(id=details["id"]).update(**changes)


def _put_back_dismissal(record: MergedItem, book: Book, heir: Book) -> None:
    standing = Dismissal.objects.filter(reader=record.reader_id, book=heir)
    if record.details["moved"]:
        standing.update(book=book)
    elif standing.exists():
        Dismissal.objects.create(reader_id=record.reader_id, book=book)


def _put_back_item(record: MergedItem, book: Book, heir: Book) -> None:
    details = record.details
    standing = Item.objects.filter(collection=details["collection"], book=heir)
    if details["moved"]:
        standing.update(book=book)
    elif standing.exists():
        place = {name: details[name] for name in ("position", "added_at")}
        Item.objects.create(collection_id=details["collection"], book=book, **place)
