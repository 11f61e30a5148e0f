from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from catalog.books.models import Author, Book
from catalog.books.names import parse_name
from catalog.collections.models import Item
from catalog.ratings.models import Dismissal, Rating
from catalog.site.models import record_change
from catalog.sync import journal
from catalog.sync.models import Kind


def author_named(text: str) -> Author | None:
    name = parse_name(text)
    if not name.key:
        return None
    return Author.objects.get_or_create(key=name.key, defaults={"name": name.display})[0]


@transaction.atomic
def save_edited_book(book: Book) -> None:
    book.is_edited = True
    book.revision = record_change()
    book.save()


@transaction.atomic
def save_edited_author(author: Author) -> None:
    author.save()
    author.books.update(revision=record_change())


@journal.turn()
def delete_books(books: QuerySet[Book]) -> None:
    """Imported ratings stay, to be linked again if a book with their ISBN arrives."""
    tell_holders(books.values("id"))
    Rating.objects.filter(book__in=books, code__isnull=False).update(book=None, is_vote=False)
    books.delete()
    record_change()


def tell_holders(book_ids: Any, heir_id: int | None = None) -> None:
    """Have the devices of those who keep these books fetch what they keep again."""
    entries = Rating.objects.made_on_site().filter(book__in=book_ids)
    dismissals = Dismissal.objects.filter(book__in=book_ids)
    items = Item.objects.filter(book__in=book_ids, collection__owner__source=None)
    held = list(items.values_list("collection__owner", "book"))
    for kind, rows in ((Kind.ENTRY, entries), (Kind.DISMISSAL, dismissals)):
        things = list(rows.values_list("reader", "book"))
        journal.touch(kind, [*things, *((reader_id, heir_id) for reader_id, _ in things)])
        held += things
    journal.touch(Kind.COLLECTION, items.values_list("collection__owner", "collection"))
    if heir_id:
        journal.touch(Kind.MERGED_BOOK, held)
