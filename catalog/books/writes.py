from django.core.exceptions import ValidationError

from catalog.books.keys import Keys
from catalog.books.matching import set_keys
from catalog.books.models import Author, Book
from catalog.books.names import parse_name
from catalog.core.locks import lock_site
from catalog.site.models import record_change


def author_named(text: str) -> Author | None:
    name = parse_name(text)
    if not name.key:
        return None
    return Author.objects.get_or_create(key=name.key, defaults={"name": name.display})[0]


@lock_site()
def save_edited_book(book: Book) -> None:
    if book.pk and not Book.objects.filter(id=book.pk).exists():
        raise ValidationError("That book has just been merged or deleted.")
    book.is_edited = True
    book.revision = record_change()
    set_keys(book)
    book.save()


@lock_site()
def save_edited_author(author: Author) -> None:
    author.save()
    author.books.update(revision=record_change())
    added = list(author.books.filter(is_added=True))
    for book in added:
        set_keys(book)
    Book.objects.bulk_update(added, Keys._fields, batch_size=200)
