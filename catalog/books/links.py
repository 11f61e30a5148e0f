import re
from urllib.parse import quote

from catalog.books.codes import long_form
from catalog.books.models import Book


def link_to(book: Book, template: str) -> str | None:
    """None if there is no template, or if it needs an ISBN that the book lacks."""
    values = {
        "isbn": book.isbn,
        "isbn13": long_form(book.isbn),
        "title": book.title,
        "author": book.author_name,
    }
    needed = [values[name] for name in ("isbn", "isbn13") if f"{{{name}}}" in template]
    if not template or not all(needed):
        return None
    return re.sub(r"\{(\w+)\}", lambda found: quote(values[found[1]], safe=""), template)
