from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Max
from django.utils import timezone

from catalog.books.models import Book
from catalog.collections.models import Bookmark, Collection, Item, Verdict
from catalog.readers.models import Reader
from catalog.text import words

MAX_COLLECTIONS, MAX_BOOKS = 1000, 5000


def create_collection(
    owner: Reader, title: str, description: str = "", visibility: str | None = None
) -> Collection:
    """Unless said otherwise, it is as visible as its owner's ratings."""
    if owner.collections.count() >= MAX_COLLECTIONS:
        raise ValidationError(f"You can have at most {MAX_COLLECTIONS:,} collections.")
    collection = Collection(owner=owner, visibility=visibility or owner.visibility)
    describe(collection, title=title, description=description)
    return collection


def describe(collection: Collection, **changes: str) -> None:
    """Change its title, description or visibility."""
    for name, value in changes.items():
        setattr(collection, name, value)
    collection.words = " ".join(words(f"{collection.title} {collection.description}"))
    collection.changed_at = timezone.now()
    collection.save(update_fields=[*changes, "words", "changed_at"] if collection.pk else None)


@transaction.atomic
def put_book(collection: Collection, book: Book, position: int | None = None) -> None:
    """Add a book at the end, unless it is there; or add or move it to a position, from 1."""
    # This also locks the collection, so that two changes of order cannot interleave.
    Collection.objects.filter(id=collection.id).update(changed_at=timezone.now())
    others = collection.items.exclude(book=book)
    found = others.aggregate(count=Count("*"), last=Max("position", default=0))
    if found["count"] >= MAX_BOOKS:
        raise ValidationError(f"A collection can hold at most {MAX_BOOKS:,} books.")
    defaults = {"position": found["last"] + 1, "added_at": timezone.now()}
    item, _ = Item.objects.get_or_create(collection=collection, book=book, defaults=defaults)
    if position is not None:
        items = list(others.in_order())
        items.insert(min(max(position - 1, 0), len(items)), item)
        moved = [each for at, each in enumerate(items, 1) if each.position != at]
        for at, each in enumerate(items, 1):
            each.position = at
        Item.objects.bulk_update(moved, ["position"], batch_size=200)


def remove_book(collection: Collection, book: Book) -> None:
    collection.items.filter(book=book).delete()


def delete_collection(collection: Collection) -> None:
    collection.delete()


def rate_collection(reader: Reader, collection: Collection, score: int | None) -> None:
    """None takes the score back."""
    if score is None:
        Verdict.objects.filter(reader=reader, collection=collection).delete()
    else:
        defaults = {"score": score, "changed_at": timezone.now()}
        Verdict.objects.update_or_create(reader=reader, collection=collection, defaults=defaults)


def set_saved(reader: Reader, collection: Collection, is_saved: bool) -> None:
    if is_saved:
        Bookmark.objects.get_or_create(reader=reader, collection=collection)
    else:
        Bookmark.objects.filter(reader=reader, collection=collection).delete()
