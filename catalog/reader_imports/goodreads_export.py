"""A reader's books in the CSV that Goodreads writes, which most reading sites import."""

import csv
import html
import io
from collections import defaultdict
from datetime import date

from catalog.books.codes import long_form
from catalog.books.matching import citation_of
from catalog.collections.models import Item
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
    items = Item.objects.filter(collection__owner=reader).order_by("collection")
    for book_id, title in items.values_list("book", "collection__title"):
        shelves[book_id].append(title.replace(",", ""))
    text = io.StringIO()
    writer = csv.DictWriter(text, HEADER.split(","))
    writer.writeheader()
    for rating in Rating.objects.of(reader).select_related("book__author").order_by("id"):
        if (rating.is_private or not rating.shelf) and not with_private:
            continue
        assert rating.book is not None
        book = rating.book
        shelf = "currently-reading" if rating.shelf == Shelf.READING else rating.shelf
        # Goodreads' own ids are unknown, and one of ours in their column would name another book.
        row = {
            "Title": citation_of(book).title,
            "Author": book.author_name,
            "ISBN": book.isbn,
            "ISBN13": long_form(book.isbn),
            "My Rating": ((rating.score or 0) + 1) // 2,
            "Original Publication Year": book.year or "",
            "Date Read": _day(rating.finished_on),
            "Date Added": _day(rating.changed_at),
            "Bookshelves": ", ".join(shelves[book.id]),
            "Exclusive Shelf": shelf,
            "My Review": _markup(rating.review),
            "Spoiler": "true" if rating.has_spoilers else "",
            "Private Notes": _markup(rating.note),
            "Read Count": int(rating.shelf == Shelf.READ),
        }
        writer.writerow({name: inert(str(cell)) for name, cell in row.items()})
    return text.getvalue().encode()


def _day(day: date | None) -> str:
    return f"{day:%Y/%m/%d}" if day else ""


def _markup(text: str) -> str:
    return "<br/>".join(html.escape(text, quote=False).splitlines())
