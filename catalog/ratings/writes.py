from django.db import transaction
from django.utils import timezone

from catalog.books.models import Book
from catalog.ratings.models import Dismissal, Rating
from catalog.readers.models import Reader
from catalog.site.models import record_change


@transaction.atomic
def rate(reader: Reader, book: Book, score: int | None) -> Rating:
    """Set the reader's vote, whichever edition they read. None means read, not scored."""
    rating, _ = Rating.objects.update_or_create(
        reader=reader,
        book=book,
        is_vote=True,
        defaults={"score": score, "batch": None, "changed_at": timezone.now()},
    )
    set_dismissed(reader, book, False)
    record_change()
    return rating


@transaction.atomic
def unrate(reader: Reader, book: Book) -> None:
    if Rating.objects.filter(reader=reader, book=book).delete()[0]:
        record_change()


def set_dismissed(reader: Reader, book: Book, is_dismissed: bool) -> None:
    if is_dismissed:
        Dismissal.objects.get_or_create(reader=reader, book=book)
    else:
        Dismissal.objects.filter(reader=reader, book=book).delete()


def set_ignored(reader: Reader, book: Book, is_ignored: bool) -> bool:
    """Whether the reader's recommendations draw on a book. False if they have not read it."""
    return bool(Rating.objects.of(reader).filter(book=book).update(is_ignored=is_ignored))
