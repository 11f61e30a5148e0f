"""Deleting books and authors, without taking what belongs to others."""

from django.db.models import QuerySet

from catalog.books.matching import set_keys
from catalog.books.models import Author, Book, Edition
from catalog.collections.models import Item
from catalog.core.locks import lock_site
from catalog.ratings.models import Rating
from catalog.site.models import record_change
from catalog.workflows.merging import merge_books, tell_holders

BOOKS_A_STEP = 5000


@lock_site()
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
        for book in list(Book.objects.filter(id__in=some)):
            _leave_to_holders(book)
        record_change()


def _leave_to_holders(book: Book) -> None:
    # The books that were merged into it leave too, so that no undo brings one back.
    family = [book.id]
    while family:
        Book.with_merged.filter(id__in=family).update(is_added=True, is_removed=True)
        family = list(Book.with_merged.filter(merged_into__in=family).values_list("id", flat=True))
    if not book.is_added:
        # Builds and the search index take this id to be the catalog's, and drop it once merged.
        copy = Book.objects.get(id=book.id)
        copy.pk, copy._state.adding = None, True
        set_keys(copy)
        copy.save()
        book.refresh_from_db()
        merge_books(book, copy)


@lock_site()
def delete_authors(authors: QuerySet[Author]) -> None:
    """Readers' own books keep the name. The catalog's books protect their author."""
    for author in authors:
        Book.with_merged.filter(author=author, is_added=True).update(
            author=None, added_author=author.name, revision=record_change()
        )
        author.delete()
