from collections.abc import Iterable
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db.models import Q

from catalog.books.keys import Keys
from catalog.books.matching import set_keys
from catalog.books.models import Author, Book, Contribution, Listing, Role
from catalog.books.names import Name, parse_name
from catalog.core.locks import lock_site
from catalog.site.models import record_change

# Editing one of these leaves imports free to change the rest of the book.
_HOLDINGS = {"is_available", "is_withdrawn"}


class StoredCredit(NamedTuple):
    author_id: int
    role: str


def author_named(text: str) -> Author | None:
    name = parse_name(text)
    return author_with(name) if name.key else None


def author_with(name: Name) -> Author:
    return Author.objects.get_or_create(key=name.key, defaults={"name": name.display})[0]


def stored_credits(book: Book) -> list[StoredCredit]:
    """In order, from `Book.author`."""
    credits = list(map(StoredCredit._make, book.contributions.values_list("author", "role")))
    if not credits and book.author_id:
        return [StoredCredit(book.author_id, Role.AUTHOR.value)]
    return credits


def set_credits(book: Book, credits: Iterable[StoredCredit]) -> None:
    """The first person becomes its author. The caller then saves the book."""
    credits = list(dict.fromkeys(credits))
    book.author_id = credits[0].author_id if credits else None
    book.contributions.all().delete()
    if [each.role for each in credits] != [Role.AUTHOR]:
        Contribution.objects.bulk_create(
            Contribution(book=book, author_id=author_id, role=role, position=position)
            for position, (author_id, role) in enumerate(credits)
        )


def mark_edited(book: Book, names: Iterable[str]) -> None:
    book.edited_fields = " ".join(sorted({*book.edited_fields.split(), *names}))


def listed_availability(book: Book) -> bool | None:
    """What the sources say of its editions."""
    told = Listing.objects.filter(edition__book=book, is_available__isnull=False)
    return told.order_by("-is_available").values_list("is_available", flat=True).first()


def settle_availability(book: Book) -> None:
    """The staff's yes or no stands, unless it is withdrawn. The caller then saves the book."""
    edited = book.edited_fields.split()
    if book.is_withdrawn:
        book.is_available = False
    elif "is_available" in edited and book.is_available is not None:
        return
    else:
        book.is_available = listed_availability(book)
    book.edited_fields = " ".join(name for name in edited if name != "is_available")


@lock_site()
def save_edited_book(book: Book) -> None:
    """Later imports and look-ups keep to what has changed."""
    stored = Book.objects.filter(id=book.pk).first() if book.pk else Book()
    if stored is None:
        raise ValidationError("That book has just been merged or deleted.")
    fields = [each.attname for each in Book._meta.fields if each.editable and not each.primary_key]
    changed = {name for name in fields if getattr(book, name) != getattr(stored, name)}
    mark_edited(book, changed)
    if changed - _HOLDINGS or not changed:
        book.is_edited = True
    if book.pk and "author_id" in changed:
        _put_author_first(book)
    if book.pk and changed & _HOLDINGS:
        settle_availability(book)
    book.revision = record_change(bulk="is_withdrawn" in changed)
    set_keys(book)
    book.save()


def _put_author_first(book: Book) -> None:
    """In place of the person who was first in its credits."""
    credits = stored_credits(book)
    if credits and credits[0].author_id != book.author_id:
        first = [credits[0]._replace(author_id=book.author_id)] if book.author_id else []
        set_credits(book, first + credits[1:])


@lock_site()
def save_edited_author(author: Author) -> None:
    author.save()
    credited = Q(author=author) | Q(id__in=author.contributions.values("book"))
    Book.objects.filter(credited).update(revision=record_change())
    added = list(author.books.filter(is_added=True))
    for book in added:
        set_keys(book)
    Book.objects.bulk_update(added, Keys._fields, batch_size=200)
