"""Moving what a row of an export brought to the book that the reader meant."""

from django.core.exceptions import ValidationError

from catalog.books.matching import Citation
from catalog.books.models import Book, Distinction
from catalog.collections import writes as collections
from catalog.core.locks import lock_reader
from catalog.jobs.models import Job
from catalog.ratings import writes as ratings
from catalog.ratings.models import Rating, Shelf
from catalog.reader_imports.models import RowMatch
from catalog.reader_imports.rating_values import (
    TEXTS,
    Values,
    combine,
    holds,
    not_applied,
    rewritten,
    with_dates,
)
from catalog.reader_imports.reconciling import RatingUpdate, stored_values
from catalog.sync import journal
from catalog.sync.models import Kind
from catalog.workflows.adding import create_books
from catalog.workflows.deleting import delete_books


def correct_match(match: RowMatch, book: Book | None) -> list[str]:
    """None adds the row as a book of its own. Returns the values not applied, and why.

    It takes several locks in turn, so call it outside any.
    """
    reader = match.reader
    with lock_reader(reader.id):
        if reader.uploads.filter(job__status=Job.Status.RUNNING).exists():
            raise ValidationError("An import of yours is under way. Try again when it ends.")
        # Either may have been merged or deleted before this took the lock.
        heir = Book.objects.heirs([book.id]).get(book.id) if book else None
        if (book and not heir) or not RowMatch.objects.filter(id=match.id).exists():
            raise ValidationError("That book has just been deleted.")
        match.refresh_from_db()
        wrong = Book.objects.heirs([match.book_id])[match.book_id]
        problems, moved = _correct(match, wrong, heir)
    collections.stamp_books(reader, moved)
    unused = reader.added_books.filter(id=wrong.id, is_added=True, ratings=None, items=None)
    if unused.exists() and not _sharing(match, wrong) and match.book_id != wrong.id:
        delete_books(unused)
    return problems


def _correct(
    match: RowMatch, wrong: Book, book: Book | None
) -> tuple[list[str], dict[int, list[int]]]:
    """Returns the problems, and by collection the books that came or went."""
    reader = match.reader
    others = _sharing(match, wrong)
    is_own = wrong.added_by_id == reader.id and wrong.id == match.book_id and not others
    if book == wrong or (book is None and is_own and match.how == RowMatch.How.ADDED):
        return [], {}
    how = RowMatch.How.CHOSEN if book else RowMatch.How.ADDED
    citation = Citation(match.title, match.author, (match.isbn,) if match.isbn else ())
    book = book or create_books(reader, [citation])[0]
    if book.is_added:
        # Otherwise the next import would find them alike again.
        Distinction.objects.get_or_create(book=book, other=wrong)
    stored = stored_values(reader, [wrong.id, book.id])
    rating, existing = stored.get(wrong.id, {}), stored.get(book.id, {})

    moving = with_dates(match.values)
    is_whole = bool(rating) and not others and match.displaced is None
    if is_whole:
        moving = rating
        ratings.delete_rating(reader, wrong)
        # The reader has not turned that book down, and a later import may rightly bring it.
        journal.forget(reader.id, Kind.RATING, wrong.id)
    elif rating:
        ratings.update_ratings(reader, {wrong.id: (_undone(match, others, rating), journal.now())})
        moving |= {name: rating[name] for name in ("is_private", "is_review_hidden")}
    update = _filled_in(existing, moving)
    ratings.update_ratings(reader, {book.id: (update.changes, journal.now())})
    moved = _move_items(match, others, wrong, book, is_whole and (rating["is_private"] or is_own))

    match.book, match.how, match.displaced = book, how, existing or None
    match.save()
    problems = [not_applied(name, moving[name], why) for name, why in update.reasons.items()]
    return problems, moved


def _sharing(match: RowMatch, book: Book) -> list[RowMatch]:
    """The reader's other rows that lead to this book, directly or through a merge."""
    family = latest = [book.id]
    while latest:
        latest = list(Book.with_merged.filter(merged_into__in=latest).values_list("id", flat=True))
        family = family + latest
    return list(match.reader.matches.filter(book__in=family).exclude(id=match.id).order_by("id"))


def _undone(match: RowMatch, others: list[RowMatch], rating: Values) -> Values:
    """The changes that take the row out of a rating. What was set by hand since stays."""
    displaced: Values = next(filter(None, (each.displaced for each in [match, *others])), {})
    if others:
        RowMatch.objects.filter(id=others[0].id).update(displaced=displaced or None)
    own, rest = with_dates(match.values), combine(with_dates(other.values) for other in others)
    before, imported, blank = with_dates(displaced) | rest, combine([own, rest]), Rating()
    changes = {}
    for name in own:
        if name not in TEXTS:
            if rating[name] == imported[name]:
                changes[name] = before.get(name, getattr(blank, name))
        elif not any(holds(each, name, own[name]) for each in (displaced, rest)):
            changes[name] = rewritten(rating[name], own[name], "")
            if rating[name] and not changes[name] and before.get(name):
                # The row's text had taken its place.
                changes[name] = before[name]
                if name == "review" and displaced.get("is_private"):
                    changes["is_private"] = True
    if changes.get("review", rating["review"]):
        changes.pop("has_spoilers", None)
    return changes


def _filled_in(rating: Values, moving: Values) -> RatingUpdate:
    """The rating's own values stand, and no text is dropped."""
    update = RatingUpdate(rating)
    for name, value in moving.items():
        if not value or holds(rating, name, value):
            continue
        if name in TEXTS:
            update.changes[name] = rewritten(rating.get(name, ""), "", value)
        elif not rating.get(name) or (name == "shelf" and rating[name] == Shelf.TO_READ):
            update.changes[name] = value
        else:
            update.refuse(name, "That book already has one of yours.")
    if "review" not in update.changes:
        update.changes.pop("is_review_hidden", None)
    update.uncross_dates()
    return update


def _move_items(
    match: RowMatch, others: list[RowMatch], wrong: Book, book: Book, is_all: bool
) -> dict[int, list[int]]:
    """In the collections that the row's shelves became, or in all of the reader's."""
    shelves = match.reader.imported_shelves.values("collection")
    keys = [name.casefold() for name in match.shelves]
    holding = match.reader.collections.filter(items__book=wrong)
    if not is_all:
        holding = holding.filter(id__in=shelves.filter(key__in=keys))
    kept = shelves.filter(key__in={name.casefold() for other in others for name in other.shelves})
    staying = {each["collection"] for each in kept}
    ids = set(holding.values_list("id", flat=True))
    collections.swap_book(match.reader, wrong, book, ids, staying)
    return {pk: [book.id] if pk in staying else [wrong.id, book.id] for pk in ids}
