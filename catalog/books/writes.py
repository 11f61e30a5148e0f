from django.db import transaction
from django.db.models import QuerySet

from catalog.books.models import Author, Book
from catalog.collections.models import Item
from catalog.ratings.models import OWN_FIELDS, Dismissal, Rating, Shelf
from catalog.site.models import record_change


@transaction.atomic
def save_edited_book(book: Book) -> None:
    book.is_edited = True
    book.revision = record_change()
    book.save()


@transaction.atomic
def save_edited_author(author: Author) -> None:
    author.save()
    author.books.update(revision=record_change())


@transaction.atomic
def delete_books(books: QuerySet[Book]) -> None:
    """Imported ratings stay, to be linked again if a book with their ISBN arrives."""
    Rating.objects.filter(book__in=books, code__isnull=False).update(book=None, is_vote=False)
    books.delete()
    record_change()


@transaction.atomic
def absorb_book(emptied_id: int, heir_id: int) -> None:
    """Remove a book whose editions have all moved. A reader's two entries become one."""
    moving = Rating.objects.filter(book=emptied_id, code=None)
    voters = Rating.objects.votes().filter(book=heir_id).values("reader")
    for other in moving.votes().filter(reader__in=voters):
        _fill_in(Rating.objects.votes().get(reader=other.reader_id, book=heir_id), other)
    moving.filter(reader__in=voters).update(is_vote=False)
    moving.update(book=heir_id)
    dismissers = Dismissal.objects.filter(book=heir_id).values("reader")
    Dismissal.objects.filter(book=emptied_id).exclude(reader__in=dismissers).update(book=heir_id)
    holders = Item.objects.filter(book=heir_id).values("collection")
    Item.objects.filter(book=emptied_id).exclude(collection__in=holders).update(book=heir_id)
    delete_books(Book.objects.filter(id=emptied_id))


def _fill_in(entry: Rating, other: Rating) -> None:
    """The entry's own values stand, and no text is dropped."""
    for name in ("review", "note"):
        texts = dict.fromkeys(filter(None, [getattr(entry, name), getattr(other, name)]))
        setattr(entry, name, "\n\n".join(texts))
    for name in (*OWN_FIELDS, "score", "reviewed_at", "is_review_hidden"):
        setattr(entry, name, getattr(entry, name) or getattr(other, name))
    if entry.shelf == Shelf.TO_READ:
        entry.shelf = other.shelf
    entry.save()
