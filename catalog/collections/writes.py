from datetime import datetime
from itertools import batched, compress, islice

from django.core.exceptions import ValidationError
from django.db.models import Count, Max, OuterRef, QuerySet, Subquery
from django.utils import timezone

from catalog.books.models import Book
from catalog.collections.models import Collection, CollectionRating, Item, SavedCollection
from catalog.core import bulk
from catalog.core.locks import lock_reader, reader_write
from catalog.core.scripts import search_text
from catalog.readers.hidden_texts import hidden_texts_of, repeats_any
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility
from catalog.sync import journal
from catalog.sync.models import Kind

MAX_COLLECTIONS, MAX_BOOKS = 1000, 5000
FULL = f"A collection can hold at most {MAX_BOOKS:,} books."
STAMPED_A_STEP = 20


def item_part(book_id: int) -> str:
    """In the journal, each book's place in a collection is a part of it."""
    return f"book {book_id}"


@reader_write
def create_collection(
    owner: Reader, title: str, description: str = "", visibility: str | None = None
) -> Collection:
    """Unless said otherwise, it is as visible as its owner's ratings."""
    if owner.collections.count() >= MAX_COLLECTIONS:
        raise ValidationError(f"You can have at most {MAX_COLLECTIONS:,} collections.")
    collection = Collection(owner=owner, visibility=visibility or owner.visibility)
    collection.title, collection.description = title, description
    _save(collection)
    journal.accept(owner.id, Kind.COLLECTION, collection.id, ["created"])
    return collection


def describe(collection: Collection, /, **changes: str) -> None:
    """Change its title, description or visibility."""
    with lock_reader(collection.owner_id):
        collection.refresh_from_db()
        for name in journal.accept(collection.owner_id, Kind.COLLECTION, collection.id, changes):
            setattr(collection, name, changes[name])
        _save(collection)


@reader_write
def close_collections(owner: Reader) -> None:
    """Make those that are open to everyone as visible as their owner's ratings."""
    ids = list(owner.collections.filter(visibility=Visibility.PUBLIC).values_list("id", flat=True))
    edits = [(pk, ["visibility"], journal.now()) for pk in ids]
    accepted = compress(ids, journal.accept_many(owner.id, Kind.COLLECTION, edits))
    closing = Collection.objects.filter(id__in=list(accepted))
    closing.update(visibility=owner.visibility, changed_at=timezone.now())


def _save(collection: Collection) -> None:
    collection.words = search_text(collection.text)
    collection.is_hidden = repeats_any(collection.text, hidden_texts_of(collection.owner_id))
    collection.changed_at = timezone.now()
    collection.save()


def put_book(collection: Collection, book: Book, position: int | None = None) -> None:
    """Add a book at the end, unless it is there; or add or move it to a position, from 1."""
    with lock_reader(collection.owner_id):
        journal.accept(collection.owner_id, Kind.COLLECTION, collection.id, [item_part(book.id)])
        # Others see collections in order of this time, so a private book must not change it.
        if not book.ratings.votes().filter(reader=collection.owner_id, is_private=True).exists():
            Collection.objects.filter(id=collection.id).update(changed_at=timezone.now())
        others = collection.items.exclude(book=book)
        found = others.aggregate(count=Count("*"), last=Max("position", default=0))
        if found["count"] >= MAX_BOOKS:
            raise ValidationError(FULL)
        defaults = {"position": found["last"] + 1, "added_at": journal.now()}
        item, _ = Item.objects.get_or_create(collection=collection, book=book, defaults=defaults)
        if position is not None:
            items = list(others.in_order())
            items.insert(min(max(position - 1, 0), len(items)), item)
            moved = [each for at, each in enumerate(items, 1) if each.position != at]
            for at, each in enumerate(items, 1):
                each.position = at
            bulk.update(Item, ["position"], [(each.position, each.id) for each in moved])


def append_books(collection: Collection, books: dict[int, datetime]) -> None:
    """By id, each as of the moment at which it was added."""
    with lock_reader(collection.owner_id):
        held = dict(collection.items.values_list("book", "position"))
        new = {book_id: at for book_id, at in books.items() if book_id not in held}
        if len(held) + len(new) > MAX_BOOKS:
            new = dict(islice(new.items(), MAX_BOOKS - len(held)))
        edits = [(collection.id, [item_part(book_id)], at) for book_id, at in new.items()]
        accepted = compress(new, journal.accept_many(collection.owner_id, Kind.COLLECTION, edits))
        Item.objects.bulk_create(
            Item(collection=collection, book_id=book_id, position=position, added_at=new[book_id])
            for position, book_id in enumerate(accepted, max(held.values(), default=0) + 1)
        )


def remove_book(collection: Collection, book: Book) -> None:
    with lock_reader(collection.owner_id):
        journal.accept(collection.owner_id, Kind.COLLECTION, collection.id, [item_part(book.id)])
        collection.items.filter(book=book).delete()


@reader_write
def swap_book(owner: Reader, old: Book, new: Book, ids: set[int], keeping: set[int]) -> None:
    """In these collections the new book takes the old one's place, or joins it in `keeping`.

    Their journal entries are large, so call `stamp_books` afterwards, outside the lock.
    """
    items = Item.objects.filter(collection__in=ids)
    holding = set(items.filter(book=new).values_list("collection", flat=True))
    items.filter(book=old, collection__in=holding - keeping).delete()
    items.filter(book=old, collection__in=ids - keeping).update(book=new, added_at=journal.now())
    joining = Item.objects.filter(collection=OuterRef("id")).order_by("-position")
    ends = Collection.objects.filter(id__in=(ids & keeping) - holding).values_list(
        "id", Subquery(joining.values("position")[:1])
    )
    for pk, last in ends:
        if last >= MAX_BOOKS and items.filter(collection=pk).count() >= MAX_BOOKS:
            raise ValidationError(FULL)
    Item.objects.bulk_create(
        Item(collection_id=pk, book=new, position=last + 1, added_at=journal.now())
        for pk, last in ends
    )
    if not new.ratings.votes().filter(reader=owner, is_private=True).exists():
        Collection.objects.filter(id__in=ids).update(changed_at=timezone.now())
    journal.touch(Kind.COLLECTION, [(owner.id, pk) for pk in ids])


def stamp_books(owner: Reader, book_ids: dict[int, list[int]]) -> None:
    """Have these books' places, by collection, stand against older changes made offline."""
    moment = journal.now()
    for some in batched(book_ids, STAMPED_A_STEP, strict=False):
        with bulk.pause(), lock_reader(owner.id):
            edits = [(pk, list(map(item_part, book_ids[pk])), moment) for pk in some]
            journal.accept_many(owner.id, Kind.COLLECTION, edits)


def delete_collection(collection: Collection) -> None:
    with lock_reader(collection.owner_id):
        raters = collection.ratings.values_list("reader", flat=True)
        savers = collection.saves.values_list("reader", flat=True)
        journal.reserve_with(collection.owner_id, raters, savers)
        journal.accept_removal(collection.owner_id, Kind.COLLECTION, collection.id)
        delete_collections(Collection.objects.filter(id=collection.id))


def delete_collections(collections: QuerySet[Collection]) -> None:
    """Call it inside a lock."""
    ratings = CollectionRating.objects.filter(collection__in=collections)
    journal.touch(Kind.COLLECTION_RATING, ratings.values_list("reader", "collection"))
    saves = SavedCollection.objects.filter(collection__in=collections)
    journal.touch(Kind.SAVED_COLLECTION, saves.values_list("reader", "collection"))
    collections.delete()


@reader_write
def rate_collection(reader: Reader, collection: Collection, score: int | None) -> None:
    """None takes the score back."""
    _hold(reader, collection)
    journal.accept(reader.id, Kind.COLLECTION_RATING, collection.id)
    if score is None:
        CollectionRating.objects.filter(reader=reader, collection=collection).delete()
    else:
        defaults = {"score": score, "changed_at": journal.now()}
        CollectionRating.objects.update_or_create(
            reader=reader, collection=collection, defaults=defaults
        )


@reader_write
def set_saved(reader: Reader, collection: Collection, is_saved: bool) -> None:
    _hold(reader, collection)
    journal.accept(reader.id, Kind.SAVED_COLLECTION, collection.id)
    if is_saved:
        SavedCollection.objects.get_or_create(reader=reader, collection=collection)
    else:
        SavedCollection.objects.filter(reader=reader, collection=collection).delete()


def _hold(reader: Reader, collection: Collection) -> None:
    """Keep its owner from deleting it until this transaction ends."""
    journal.reserve([reader.id, collection.owner_id])
    if not Collection.objects.filter(id=collection.id).exists():
        raise ValidationError("That collection has just been deleted.")
