from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from catalog.books.models import Book
from catalog.ratings.models import OWN_FIELDS, Dismissal, Rating, Shelf
from catalog.readers.models import Reader
from catalog.site.models import record_change


def rate(reader: Reader, book: Book, score: int | None) -> Rating:
    """Set the reader's vote, whichever edition they read. None means read, not scored."""
    gave_up = Rating.objects.of(reader).filter(book=book, shelf=Shelf.UNFINISHED).exists()
    return update_entry(
        reader, book, score=score, shelf=Shelf.UNFINISHED if gave_up and score else Shelf.READ
    )


@transaction.atomic
def update_entry(reader: Reader, book: Book, **changes: Any) -> Rating:
    """Change any of the score, shelf, dates, review, note and privacy. The rest stays."""
    now = timezone.now()
    entries = Rating.objects.select_for_update()
    rating, is_new = entries.get_or_create(reader=reader, book=book, is_vote=True)
    shown = (rating.score, rating.shelf, rating.review)
    for name, value in changes.items():
        setattr(rating, name, value)
    if rating.started_on and rating.finished_on and rating.finished_on < rating.started_on:
        raise ValidationError({"finished_on": "A book cannot be finished before it is started."})
    # Followers see this time, so it must not tell them of a change to a note.
    if is_new or shown != (rating.score, rating.shelf, rating.review):
        rating.changed_at = now
    rating.reviewed_at = (rating.reviewed_at or now) if rating.review else None
    rating.batch = None
    rating.save()
    set_dismissed(reader, book, False)
    record_change()
    return rating


@transaction.atomic
def unrate(reader: Reader, book: Book) -> None:
    """Remove the vote. The entry goes with it only if it holds nothing else."""
    entry = Rating.objects.of(reader).filter(book=book).first()
    if entry and (entry.shelf != Shelf.READ or any(getattr(entry, name) for name in OWN_FIELDS)):
        update_entry(reader, book, score=None)
    else:
        remove_entry(reader, book)


@transaction.atomic
def remove_entry(reader: Reader, book: Book) -> None:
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
