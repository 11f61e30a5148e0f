"""What an import makes of a book's own fields, from its editions and from what is stored."""

from collections.abc import Collection
from typing import NamedTuple

from catalog.books.codes import is_stand_in
from catalog.books.genres import audience_of
from catalog.books.models import Format
from catalog.core.text import words
from catalog.imports.storing.book_plan import NO_DETAILS, PlannedBook, filled


class BookFields(NamedTuple):
    title: str = ""
    author_id: int | None = None
    year: int | None = None
    isbn: str = ""
    cover_url: str = ""
    series: str = ""
    volume: int | None = None
    subjects: str = ""
    description: str = ""
    other_titles: str = ""
    pages: int | None = None
    language: str = ""
    audience: str = ""
    format: str = ""
    call_number: str = ""
    class_numbers: str = ""


NO_BOOK = BookFields()
_FACTS = BookFields._fields[BookFields._fields.index("other_titles") :]


def describe(
    book: PlannedBook, authors: dict[str, int], old: BookFields, edited: Collection[str] | None
) -> BookFields:
    """`edited` names the fields that the operator changed, if they have edited the book."""
    fields = _from_editions(book, authors, old)
    if old is NO_BOOK or (book.is_described and edited is None):
        return fields
    # Only blanks are filled, and none that the operator has made.
    fillable = (
        ("isbn", *_FACTS) if edited is not None else ("isbn", "subjects", "description", *_FACTS)
    )
    kept = {
        name: getattr(old, name) or getattr(fields, name)
        for name in fillable
        if name not in (edited or ())
    }
    if book.is_described:
        kept |= {"isbn": fields.isbn, "cover_url": fields.cover_url}
    return old._replace(**kept)


def over_looked_up(
    fields: BookFields, book: PlannedBook, old: BookFields, looked_up: Collection[str]
) -> BookFields:
    """What came from Open Library gives way to whatever the file states, and stays otherwise."""
    stated = _from_editions(book, {}, NO_BOOK)
    return fields._replace(
        **{name: getattr(stated, name) or getattr(old, name) for name in looked_up}
    )


def _from_editions(book: PlannedBook, authors: dict[str, int], old: BookFields) -> BookFields:
    """What the file states comes first, then what titles imply, then what is stored."""
    work = book.work
    year, isbn, cover_url, language, book_format, stated = None, "", "", "", "", NO_DETAILS
    for edition in book.editions:
        fields = edition.fields
        if fields.year and (year is None or fields.year < year):
            year = fields.year
        is_printed = edition.code and not is_stand_in(edition.code)
        if is_printed and (not isbn or edition.code == old.isbn):
            isbn, cover_url = edition.code, fields.cover_url or cover_url
        cover_url = cover_url or fields.cover_url
        language = language or fields.language
        # A book that is also on tape is still a printed book.
        if fields.format and (not book_format or fields.format == Format.PRINT):
            book_format = fields.format
        if edition.details is not NO_DETAILS:
            stated = filled(stated, edition.details)
    subjects, numbers = stated.subjects or old.subjects, stated.class_numbers or old.class_numbers
    return BookFields(
        work.title,
        authors.get(work.author.key),
        year,
        isbn,
        cover_url or old.cover_url,
        stated.series or work.series or old.series,
        stated.volume or work.volume or old.volume,
        subjects,
        stated.description or old.description,
        (stated.other_titles and _other_titles(book)) or old.other_titles,
        stated.pages or old.pages,
        language or old.language,
        stated.audience or old.audience or audience_of(subjects, numbers),
        book_format or old.format,
        stated.call_number or old.call_number,
        numbers,
    )


def _other_titles(book: PlannedBook) -> str:
    """Those of all its rows, each once, less the title itself."""
    titles = {tuple(words(book.work.title)): ""}
    for edition in book.editions:
        for title in edition.details.other_titles.splitlines():
            titles.setdefault(tuple(words(title)), title)
    return "\n".join(filter(None, titles.values()))
