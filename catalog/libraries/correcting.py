"""Moving what a row of an export brought to the book that the reader meant."""

from typing import Any

from catalog.books.added import create_books
from catalog.books.matching import Citation
from catalog.books.models import Book, Distinction
from catalog.books.writes import delete_books
from catalog.collections import writes as collections
from catalog.libraries.models import Match
from catalog.libraries.shelving import ENTRY_FIELDS, combine, typed
from catalog.ratings import writes as ratings
from catalog.ratings.models import Rating
from catalog.sync import journal


@journal.turn()
def correct_match(match: Match, book: Book | None) -> None:
    """None adds the row as a book of its own."""
    reader, wrong = match.reader, Book.objects.heirs([match.book_id])[match.book_id]
    if book is None and wrong.added_by_id == reader.id and match.how == Match.How.ADDED:
        return
    how = Match.How.CHOSEN if book else Match.How.ADDED
    citation = Citation(match.title, match.author, (match.isbn,) if match.isbn else ())
    book = book or create_books(reader, [citation])[0]
    if book == wrong:
        return
    if book.is_added:
        # Otherwise the next import would find them alike again.
        Distinction.objects.get_or_create(book=book, other=wrong)
    mine = Rating.objects.of(reader).values(*ENTRY_FIELDS, "is_review_hidden")
    entry, standing = mine.filter(book=wrong).first(), mine.filter(book=book).first()
    others = list(reader.matches.filter(book=match.book_id).exclude(id=match.id))

    moving = typed(match.values)
    if entry and not others and match.displaced is None:
        moving = dict(entry)
        ratings.remove_entry(reader, wrong)
    elif entry:
        displaced: dict[str, Any] = next(
            filter(None, (each.displaced for each in [match, *others])), {}
        )
        reader.matches.filter(id__in=[each.id for each in others[:1]]).update(
            displaced=displaced or None
        )
        before = typed(displaced) | combine(typed(other.values) for other in others)
        in_order = sorted([match, *others], key=lambda each: each.id)
        imported, blank = combine(typed(each.values) for each in in_order), Rating()
        # What the reader has changed by hand since stays where they put it.
        undone = {
            name: before.get(name, getattr(blank, name))
            for name in moving
            if dict(entry)[name] == imported[name]
        }
        ratings.update_entries(reader, {wrong.id: (undone, journal.now())})
        moving["is_private"] = entry["is_private"]
    filled = {name: value for name, value in moving.items() if not dict(standing or {}).get(name)}
    for name in ("review", "note"):
        if standing and moving.get(name) and name not in filled:
            filled |= combine([{name: dict(standing)[name]}, {name: moving[name]}])
    ratings.update_entries(reader, {book.id: (filled, journal.now())})

    kept = {name.casefold() for other in others for name in other.shelves}
    keys = [name.casefold() for name in match.shelves]
    for shelf in reader.imported_shelves.filter(key__in=keys, collection__items__book=wrong):
        assert shelf.collection is not None
        collections.put_book(shelf.collection, book)
        if shelf.key not in kept:
            collections.remove_book(shelf.collection, wrong)

    match.book, match.how, match.displaced = book, how, standing
    match.save()
    delete_books(reader.added_books.filter(id=wrong.id, is_added=True, ratings=None, items=None))
