"""Deleting books and authors, without taking what belongs to others."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet

from catalog.books.matching import set_keys
from catalog.books.models import Author, Book, Contribution, Edition
from catalog.books.writes import set_credits, stored_credits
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
        # Its copies went with its editions.
        copy.is_available, copy.is_withdrawn, copy.call_number = None, False, ""
        set_keys(copy)
        copy.save()
        book.contributions.update(book=copy)
        book.refresh_from_db()
        merge_books(book, copy)


def books_crediting(authors: Iterable[Author]) -> QuerySet[Book]:
    """Those of the catalog, and those that an undo may bring back to it."""
    credited = Contribution.objects.filter(author__in=authors).values("book")
    return Book.with_merged.filter(Q(author__in=authors) | Q(id__in=credited), is_added=False)


@lock_site()
def delete_authors(authors: QuerySet[Author]) -> None:
    """Readers' own books keep the name. The catalog's books protect all whom they credit."""
    if book := books_crediting(authors).first():
        raise ValidationError(f"“{book}” credits somebody whom you would delete.")
    for author in authors:
        for book in Book.with_merged.filter(id__in=author.contributions.values("book")):
            # Credits begin with the book's author, and so cannot outlive that one.
            others = [each for each in stored_credits(book) if each.author_id != author.id]
            set_credits(book, others if book.author_id != author.id else [])
        Book.with_merged.filter(author=author, is_added=True).update(
            author=None, added_author=author.name, revision=record_change()
        )
        author.delete()
