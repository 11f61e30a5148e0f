from contextlib import suppress
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import F
from django.db.models.lookups import Exact

from catalog.books.models import Book
from catalog.core.locks import reader_write
from catalog.ratings.models import NO_SHELF, OWN_FIELDS, Dismissal, Rating, Shelf
from catalog.readers.hidden_texts import hidden_texts_of, repeats_any
from catalog.readers.models import Reader
from catalog.site.models import record_reader_change
from catalog.sync import journal
from catalog.sync.models import Kind

DATES = {"started_on", "finished_on"}


@reader_write
def rate(reader: Reader, book: Book, score: int | None) -> Rating:
    """Set the reader's vote, whichever edition they read. None means read, not scored."""
    # The shelf only follows from the score, so this raises Stale before the shelf can move.
    journal.accept(reader.id, Kind.RATING, book.id, ["score"])
    old = Rating.objects.of(reader).filter(book=book).first()
    gave_up = old is not None and old.shelf == Shelf.UNFINISHED
    rating = update_rating(
        reader, book, score=score, shelf=Shelf.UNFINISHED if gave_up and score else Shelf.READ
    )
    if old is not None:
        # Setting the shelf has cleared this, as it should when the reader chooses one.
        rating.shelf_before_rating = old.shelf_before_rating
        if old.score is None and old.shelf_before_rating is None:
            rating.shelf_before_rating = old.shelf
        rating.save(update_fields=["shelf_before_rating"])
    return rating


@reader_write
def update_rating(reader: Reader, /, book: Book, **changes: Any) -> Rating:
    """Change any of the score, shelf, dates, review, note and privacy. The rest stays."""
    fresh = journal.accept(reader.id, Kind.RATING, book.id, changes)
    found = Rating.objects.of(reader).filter(book=book).first()
    rating = found or Rating(reader=reader, book=book, is_vote=True)
    counted = rating.as_counted
    rating.revise({name: changes[name] for name in fresh}, journal.now())
    if "review" in fresh:
        rating.is_review_hidden = repeats_any(rating.review, hidden_texts_of(reader.id))
    if rating.has_crossed_dates:
        _uncross_dates(rating, book, DATES.intersection(fresh))
    rating.save()
    if reader.dismissals.filter(book=book).exists():
        with suppress(journal.Stale):
            set_dismissed(reader, book, False)
    if rating.as_counted != counted:
        record_reader_change()
    return rating


@reader_write
def update_ratings(reader: Reader, edits: dict[int, tuple[dict[str, Any], datetime]]) -> set[int]:
    """Many at once, by book id, each as of its own moment. Returns the ids of those changed."""
    stored = {each.book_id: each for each in Rating.objects.of(reader).filter(book__in=edits)}
    counted = {book_id: each.as_counted for book_id, each in stored.items()}
    accepted = journal.accept_many(
        reader.id, Kind.RATING, [(pk, *edit) for pk, edit in edits.items()]
    )
    changed, hidden_texts = {}, hidden_texts_of(reader.id)
    for (book_id, (changes, moment)), fresh in zip(edits.items(), accepted, strict=True):
        rating = stored.get(book_id) or Rating(reader=reader, book_id=book_id, is_vote=True)
        news = {name: changes[name] for name in fresh}
        if news and (not rating.pk or any(getattr(rating, name) != news[name] for name in news)):
            rating.revise(news, moment)
            if "review" in news and not news.get("is_review_hidden"):
                rating.is_review_hidden = repeats_any(rating.review, hidden_texts)
            if rating.has_crossed_dates:
                rating.started_on = None
            changed[book_id] = rating
    fields = [*OWN_FIELDS, "score", "shelf", "changed_at", "reviewed_at", "is_review_hidden"]
    fields.append("shelf_before_rating")
    Rating.objects.bulk_create(
        changed.values(), 250, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )
    if changed:
        dismissed = reader.dismissals.filter(book__in=changed)
        journal.touch(Kind.DISMISSAL, dismissed.values_list("reader", "book"))
        dismissed.delete()
    if any(each.as_counted != counted.get(book_id) for book_id, each in changed.items()):
        record_reader_change()
    return set(changed)


@reader_write
def unrate(reader: Reader, book: Book) -> None:
    """Remove the vote, and put the book back where it was. Its review, note and dates stay."""
    journal.accept(reader.id, Kind.RATING, book.id, ["score"])
    rating = Rating.objects.of(reader).filter(book=book).first()
    if rating is None:
        return
    shelf = rating.shelf_before_rating
    if shelf is None and rating.shelf == Shelf.READ and not rating.has_details:
        shelf = NO_SHELF
    if shelf == NO_SHELF and not rating.has_details:
        with suppress(journal.Stale):
            journal.accept(reader.id, Kind.RATING, book.id, ["shelf"])
            _delete(reader, book)
            return
    if shelf is None:
        update_rating(reader, book, score=None)
    else:
        update_rating(reader, book, score=None, shelf=shelf)


@reader_write
def delete_rating(reader: Reader, book: Book) -> None:
    journal.accept_removal(reader.id, Kind.RATING, book.id)
    _delete(reader, book)


@reader_write
def set_dismissed(reader: Reader, book: Book, is_dismissed: bool) -> None:
    journal.accept(reader.id, Kind.DISMISSAL, book.id)
    if is_dismissed:
        Dismissal.objects.get_or_create(reader=reader, book=book)
    else:
        Dismissal.objects.filter(reader=reader, book=book).delete()


@reader_write
def set_ignored(reader: Reader, book: Book, is_ignored: bool) -> bool:
    """Whether the reader's recommendations draw on a book. False if they have not read it."""
    if not Rating.objects.of(reader).filter(book=book).update(is_ignored=is_ignored):
        return False
    journal.accept(reader.id, Kind.RATING, book.id, ["is_ignored"])
    return True


def _uncross_dates(rating: Rating, book: Book, given: set[str]) -> None:
    """An offline device may not have known of the other date, so the one set later stands."""
    if len(given) != 1 or not journal.is_late():
        raise ValidationError({"finished_on": "A book cannot be finished before it is started."})
    try:
        [older] = journal.accept(rating.reader_id, Kind.RATING, book.id, DATES - given)
    except journal.Stale:
        [older] = given
    setattr(rating, older, None)


def _delete(reader: Reader, book: Book) -> None:
    # The sum keeps SQLite from reading all of a bestseller's ratings.
    ratings = reader.ratings.filter(Exact(F("book") + 0, book.id))
    was_counted = any(rating.as_counted for rating in ratings)
    ratings.delete()
    if was_counted:
        record_reader_change()
