"""How templates show scores, shelves, covers and credits."""

from math import ceil
from zlib import crc32

from django.utils.translation import ngettext

from catalog.books.bylines import Person
from catalog.books.models import Book, Role
from catalog.ratings.models import Rating, Shelf

# As many as static/css/covers.css defines.
PALETTES, MOTIFS = 14, 7

_CREDIT_WORDS: dict[str, str] = {
    Role.AUTHOR: "",
    Role.EDITOR: "Edited by",
    Role.TRANSLATOR: "Translated by",
    Role.ILLUSTRATOR: "Illustrated by",
    Role.NARRATOR: "Read by",
    Role.CONTRIBUTOR: "With",
}


def bar_height(count: int, counts: list[int]) -> int:
    """In the units of the histogram's SVG."""
    return max(1, round(60 * count / max(*counts, 1)))


def one_decimal(number: float) -> str:
    """Halves round up, as people expect."""
    return f"{number + 1e-9:.1f}"


def cover_classes(book: Book) -> str:
    """An author's books share a motif, as they would from one publisher."""
    title = cover_title(book)
    palette = crc32(book.title.encode()) % PALETTES
    motif = crc32((book.author_name or title).encode()) % MOTIFS
    longest_word = max(map(len, title.split()), default=0)
    length = max(len(title), 3.4 * longest_word)
    size = "xl" if length <= 21 else "l" if length <= 31 else "m" if length <= 48 else "s"
    return f"palette-{palette} motif-{motif} size-{size}"


def cover_title(book: Book) -> str:
    main = book.title.partition(":")[0].strip()
    return main if len(main) > 3 and len(book.title) > 36 else book.title


def by_role(people: list[Person]) -> list[list[Person]]:
    roles = dict.fromkeys(person.role for person in people)
    return [[person for person in people if person.role == role] for role in roles]


def credit_words(role: str) -> str:
    return _CREDIT_WORDS[role]


def in_words(items: list[str]) -> str:
    """["a", "b", "c"] gives "a, b and c"."""
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def stars(score: int) -> str:
    """9 gives "4½ stars"."""
    whole, half = score // 2 or "", "½" if score % 2 else ""
    return ngettext("%s star", "%s stars", ceil(score / 2)) % f"{whole}{half}"


def shelf_name(shelf: str) -> str:
    return "Read, not rated" if shelf == Shelf.READ else Shelf(shelf).label


def their_rating(rating: Rating) -> str:
    """What another reader made of a book."""
    if rating.score:
        return f"They gave it {stars(rating.score)}"
    return f"Their shelf: {Shelf(rating.shelf).label.lower()}" if rating.shelf else "On no shelf"
