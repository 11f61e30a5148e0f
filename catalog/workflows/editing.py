"""The staff's changes to a book's credits, ISBNs and standing. Later imports keep to them."""

from collections.abc import Collection, Sequence

from django.core.exceptions import ValidationError

from catalog.books.codes import removed_code
from catalog.books.models import Book, Edition
from catalog.books.writes import (
    StoredCredit,
    mark_edited,
    save_edited_book,
    set_credits,
    settle_availability,
)
from catalog.core.locks import lock_site
from catalog.jobs.progress import Progress
from catalog.site.models import record_change


@lock_site()
def save_credits(book: Book, credits: Sequence[StoredCredit]) -> None:
    """The first person becomes the book's author."""
    set_credits(book, credits)
    book.is_edited = True
    mark_edited(book, ["contributors"])
    save_edited_book(book)


def check_isbns_are_free(book: Book, codes: Collection[str]) -> None:
    if taken := Edition.objects.filter(code__in=codes).exclude(book=book.pk).first():
        raise ValidationError(
            f"{taken.code} belongs to “{taken.book}”. Merge the books, or remove it there first."
        )


@lock_site()
def change_isbns(book: Book, added: Collection[str], removed: Collection[str]) -> None:
    """Imported ratings come and go with their ISBNs, and none is deleted."""
    # Imported here, to keep pandas out of the web processes.
    from catalog.ratings.linking import relink_ratings

    if not Book.objects.in_catalog().filter(id=book.id).exists():
        raise ValidationError("Only a book of the catalog has editions.")
    check_isbns_are_free(book, added)
    for edition in book.editions.printed().filter(code__in=removed):
        Edition.objects.filter(code=removed_code(edition.code)).delete()
        edition.code, edition.is_pinned = removed_code(edition.code), True
        edition.save()
    fields = {"title": book.title, "author_name": book.author_name, "is_pinned": True}
    for code in added:
        book.editions.filter(code=removed_code(code)).update(code=code)
        book.editions.get_or_create(code=code, defaults=fields)
    if not book.editions.filter(code=book.isbn).exists():
        lead = book.editions.printed().order_by("id").first()
        if book.isbn:
            book.cover_url = lead.cover_url if lead else ""
        book.isbn = lead.code if lead else ""
    book.revision = record_change(bulk=True)
    book.save(update_fields=["isbn", "cover_url", "revision"])
    relink_ratings(Progress(), among=[book.id], arrived=added)


@lock_site()
def set_withdrawn(book_ids: Sequence[int], is_withdrawn: bool) -> int:
    """Withdraw books, or bring them back. Returns how many changed."""
    books = list(Book.objects.in_catalog().filter(id__in=book_ids, is_withdrawn=not is_withdrawn))
    revision = record_change(bulk=True) if books else 0
    for book in books:
        book.is_withdrawn, book.revision = is_withdrawn, revision
        mark_edited(book, ["is_withdrawn"])
        settle_availability(book)
    fields = ["is_withdrawn", "is_available", "edited_fields", "revision"]
    Book.objects.bulk_update(books, fields, batch_size=200)
    return len(books)


@lock_site()
def forget_edits(book_ids: Sequence[int]) -> int:
    """The books stay as they are, until an import says otherwise."""
    books = Book.objects.filter(id__in=book_ids).exclude(is_edited=False, edited_fields="")
    return books.update(is_edited=False, edited_fields="", revision=record_change())
