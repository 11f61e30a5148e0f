"""What the text model is told of each book."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple

from catalog.books.models import Book
from catalog.books.subjects import parse_subjects
from catalog.core.text import words

BOOKS_A_QUERY = 2000
ENGLISH_WORDS = frozenset(
    words("the and of to is are with its for his her that this from by who their fiction history")
)
# Of French, German, Spanish, Italian, Portuguese, Dutch, Swedish and Polish, and none of English.
OTHER_WORDS = frozenset(
    words(
        "le les la des du de et une un est dans pour sur au aux en qui que histoire romans "
        "der das und ein eine ist von mit den im zu geschichte el los las una del y por con para "
        "historia il di della che e um uma da em het een voor och att av som pa w z na sie jest"
    )
)


class BookText(NamedTuple):
    book_id: int
    text: str

    @property
    def digest(self) -> int:
        return int.from_bytes(
            hashlib.blake2b(self.text.encode(), digest_size=8).digest(), signed=True
        )


def book_texts(is_multilingual: bool) -> Iterator[BookText]:
    """Of the books that the model can understand. A title alone says too little."""
    described = Book.objects.in_catalog().exclude(subjects="", description="").order_by("id")
    rows = described.values_list(
        "id", "language", "title", "author__name", "subjects", "description"
    )
    last = 0
    # In pages, so that no query stays open while a job works through them.
    while page := list(rows.filter(id__gt=last)[:BOOKS_A_QUERY]):
        last = page[-1][0]
        for book_id, language, title, author, subjects, description in page:
            # Many catalogs give English subjects to books in any language.
            if is_multilingual or is_english(language, f"{title} {description or subjects}"):
                yield BookText(book_id, _text(title, author, subjects, description))


def is_english(language: str, text: str) -> bool | None:
    """By the book's language, or else the text's script and commonest words. None if unclear."""
    if language:
        return language == "en"
    found = words(text[:500])
    if 2 * sum(word.isascii() for word in found) < len(found):
        return False
    english = sum(word in ENGLISH_WORDS for word in found)
    other = sum(word in OTHER_WORDS for word in found)
    return None if english == other else english > other


def _text(title: str, author: str | None, subjects: str, description: str) -> str:
    parts = dict.fromkeys(part for each in parse_subjects(subjects) for part in each.parts)
    # The model reads only the start of a text, and many subjects must not crowd out the blurb.
    about = ", ".join(parts)[: 200 if description else None]
    return (
        f"{title}, by {author}. {about}. {description}"
        if author
        else f"{title}. {about}. {description}"
    )
