from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from catalog.books.models import Author, Book, Edition
from catalog.books.names import parse_name
from catalog.collections.models import Item
from catalog.ratings.models import Dismissal, Rating
from catalog.site.models import record_change
from catalog.sync import journal
from catalog.sync.models import Kind

BOOKS_A_STEP = 5000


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
    """Those on a member's shelves or in their collections only leave the catalog.

    Imported ratings stay, to be linked again if a book with their ISBN arrives.
    """
    ids = list(books.values_list("id", flat=True))
    for start in range(0, len(ids), BOOKS_A_STEP):
        some = ids[start : start + BOOKS_A_STEP]
        tell_holders(some)
        Rating.objects.filter(book__in=some, code__isnull=False).update(book=None, is_vote=False)
        Item.objects.filter(book__in=some, collection__owner__source__isnull=False).delete()
        Edition.objects.filter(book__in=some).delete()
        Book.objects.filter(id__in=some, ratings=None, items=None).delete()
        revision = record_change()
        # The books that were merged into them leave too, so that no undo brings one back.
        while some:
            Book.with_merged.filter(id__in=some).update(
                is_added=True, is_removed=True, revision=revision
            )
            some = list(Book.with_merged.filter(merged_into__in=some).values_list("id", flat=True))


@journal.turn()
def delete_authors(authors: QuerySet[Author]) -> None:
    """Readers' own books keep the name. The catalog's books protect their author."""
    for author in authors:
        Book.with_merged.filter(author=author, is_added=True).update(
            author=None, added_author=author.name, revision=record_change()
        )
        author.delete()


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
