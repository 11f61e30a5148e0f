"""The standard tables, which every format comes down to, and the headers of their columns."""

from collections.abc import Collection
from typing import NamedTuple

from catalog.core.text import words


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# The first of each is Book-Crossing's, where it has one.
HEADERS = {
    "reader": _names(
        """User-ID User Reader-ID Reader UID Customer-ID Customer Member-ID Member Borrower-ID
        Borrower-Number Borrower Patron-ID Patron Card-Number Card-No Username"""
    ),
    "code": _names("ISBN ISBNs ISBN-10 ISBN-13 ASIN Book-ISBN EAN"),
    # A second column of ISBNs.
    "other_code": _names("ISBN-13 All-ISBNs Other-ISBNs"),
    "record": _names(
        """Book-ID Record-ID Record Record-Number Bib-ID Bib-Number BibNum Biblionumber Item-ID
        Product-ID Item"""
    ),
    "barcode": _names("Barcode Barcodes Item-Barcode Copy-Barcode"),
    # Never a due date, which is not the day on which anything happened.
    "date": _names(
        """Date-Read Read-At Date-Rated Rated-At Rating-Date Loan-Date Date-Loaned Loaned-On
        Issue-Date Date-Issued Issued Checkout-Date Checkout-Date-Time Checkout-Time Checked-Out
        Date-Out Borrow-Date Date-Borrowed Borrowed-On Borrowed Purchase-Date Order-Date
        Transaction-Date Date Date-Time Timestamp Created-At Time Return-Date Date-Returned"""
    ),
    "score": _names("Book-Rating Rating Ratings Score Stars User-Rating"),
    "title": _names("Book-Title Title"),
    "subtitle": _names("Subtitle"),
    "other_titles": _names(
        """Other-Titles Other-Title Original-Title Alternative-Title Alternative-Titles
        Alternate-Title Uniform-Title"""
    ),
    "author": _names("Book-Author Author Authors Author(s)"),
    "contributors": _names("Contributors Contributor Additional-Authors Other-Authors Co-Authors"),
    "year": _names(
        """Year-Of-Publication Original-Publication-Year Year Publication-Year Year-Published
        Published-Year Pub-Year Publication-Date Published-Date Publish-Date Date-Published
        Pub-Date Published Copyright-Date"""
    ),
    "publisher": _names("Publisher"),
    "cover_url": _names("Image-URL-L Image-URL-M Image-URL Cover-URL Img-L Image-URL-S"),
    "series": _names("Series"),
    "volume": _names("Volume Series-Index Series-Number"),
    "subjects": _names("Subjects Subject Subject-Headings Genres Genre Categories Category Tags"),
    "description": _names("Description Summary Synopsis"),
    "pages": _names("Pages Page-Count Num-Pages Number-Of-Pages"),
    "language": _names("Language Languages Language-Code Lang"),
    "audience": _names("Audience Target-Audience Age-Group Age-Range"),
    "format": _names("Format Book-Format Binding Material-Type Item-Type"),
    "call_number": _names("Call-Number Call-No Item-Call-Number Shelfmark"),
    "class_numbers": _names("Class-Numbers Class-Number Classification Dewey DDC LCC UDC BISAC"),
    "available": _names(
        """Available Availability Is-Available Copies-Available Available-Copies Stock In-Stock
        Stock-Quantity Inventory Quantity Qty Copies"""
    ),
    "withdrawn": _names("Withdrawn Is-Withdrawn"),
    "location": _names("Location"),
    "age": _names("Age User-Age"),
}
# For the columns whose names would not do as labels.
LABELS = {
    "reader": "Reader’s id",
    "code": "ISBN",
    "other_code": "More ISBNs",
    "record": "Book’s id in your system",
    "barcode": "Copy’s barcode",
    "date": "Date of the loan or rating",
    "other_titles": "Other titles",
    "call_number": "Call number",
    "class_numbers": "Class numbers",
    "available": "Copies available, or stock",
    "score": "Rating",
    "cover_url": "Cover’s address",
}


def header_key(header: str) -> str:
    """Headers are compared without case, spaces or punctuation."""
    return "".join(words(header))


class TableKind(NamedTuple):
    name: str
    # A table of this kind has all the columns of any one of these.
    required: tuple[tuple[str, ...], ...]
    optional: tuple[str, ...] = ()
    # For the report of an import that has such a table.
    note: str = ""

    @property
    def columns(self) -> list[str]:
        required = [column for columns in self.required for column in columns]
        return list(dict.fromkeys([*required, *self.optional]))

    def needed(self, present: Collection[str]) -> tuple[str, ...]:
        """The first set of required columns that is all present, if any."""
        for columns in self.required:
            if all(column in present for column in columns):
                return columns
        return ()


BOOKS = TableKind(
    "books",
    (("code", "title", "author"), ("title", "author")),
    _names(
        """other_code record barcode subtitle other_titles contributors year publisher cover_url
        series volume subjects description pages language audience format call_number
        class_numbers available withdrawn"""
    ),
)
USERS = TableKind("users", (("reader", "age"), ("reader", "location")))
RATINGS = TableKind(
    "ratings",
    (
        ("reader", "code"),
        ("reader", "record"),
        ("reader", "barcode"),
        ("reader", "title", "author"),
    ),
    ("score", "other_code", "subtitle", "date"),
)
STANDARD_KINDS = (BOOKS, USERS, RATINGS)
# What a table of ratings is when it has no scores.
LOANS, TO_READ = "loans", "to-read"
RATING_KINDS = (RATINGS.name, LOANS, TO_READ)

EXPECTED_COLUMNS = (
    "books need ISBN, Book-Title, Book-Author; users need User-ID, Age; "
    "ratings need User-ID, ISBN, Book-Rating"
)
