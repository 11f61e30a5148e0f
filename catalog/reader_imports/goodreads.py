"""A reader's books in the CSV that Goodreads writes, which most reading sites import."""

import csv
import html
import io
from collections import defaultdict
from datetime import date
from typing import Any

from django.db.models import QuerySet

from catalog.books.codes import long_form
from catalog.books.matching import citation_of
from catalog.collections.models import Item
from catalog.core.prepared import prepared
from catalog.core.text import inert
from catalog.ratings.models import Rating, Shelf
from catalog.readers.models import Reader

HEADER = (
    "Book Id,Title,Author,Author l-f,Additional Authors,ISBN,ISBN13,My Rating,Average Rating,"
    "Publisher,Binding,Number of Pages,Year Published,Original Publication Year,Date Read,"
    "Date Added,Bookshelves,Bookshelves with positions,Exclusive Shelf,My Review,Spoiler,"
    "Private Notes,Read Count,Owned Copies"
)


def write_goodreads_csv(reader: Reader, with_private: bool = False) -> bytes:
    """The format cannot mark a book private, so the other site would show it like any other."""
    shelves = defaultdict(list)
    for book_id, title in _collected(reader):
        shelves[book_id].append(title.replace(",", ""))
    text = io.StringIO()
    writer = csv.DictWriter(text, HEADER.split(","))
    writer.writeheader()
    for entry in _entries(reader):
        if (entry.is_private or not entry.shelf) and not with_private:
            continue
        assert entry.book is not None
        book = entry.book
        # Goodreads' own ids are unknown, and one of ours in their column would name another book.
        row = {
            "Title": citation_of(book).title,
            "Author": book.author_name,
            "ISBN": book.isbn,
            "ISBN13": long_form(book.isbn),
            "My Rating": ((entry.score or 0) + 1) // 2,
            "Original Publication Year": book.year or "",
            "Date Read": _day(entry.finished_on),
            "Date Added": _day(entry.changed_at),
            "Bookshelves": ", ".join(shelves[book.id]),
            "Exclusive Shelf": "currently-reading" if entry.shelf == Shelf.READING else entry.shelf,
            "My Review": _markup(entry.review),
            "Spoiler": "true" if entry.has_spoilers else "",
            "Private Notes": _markup(entry.note),
            "Read Count": int(entry.shelf == Shelf.READ),
        }
        writer.writerow({name: inert(str(cell)) for name, cell in row.items()})
    return text.getvalue().encode()


@prepared
def _collected(reader: Reader) -> QuerySet[Item, Any]:
    items = Item.objects.filter(collection__owner=reader).order_by("collection")
    return items.values_list("book", "collection__title")


@prepared
def _entries(reader: Reader) -> QuerySet[Rating]:
    return Rating.objects.of(reader).select_related("book__author").order_by("id")


def _day(day: date | None) -> str:
    return f"{day:%Y/%m/%d}" if day else ""


def _markup(text: str) -> str:
    return "<br/>".join(html.escape(text, quote=False).splitlines())
