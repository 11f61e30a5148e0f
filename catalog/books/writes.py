from django.db import transaction
from django.db.models import QuerySet

from catalog.books.models import Author, Book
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
    books.delete()
    record_change()
