"""Template filters and tags."""

from functools import cache
from zlib import crc32

from django import template
from django.template.loader import render_to_string

from catalog.books.models import Book
from catalog.ratings.models import MAX_SCORE, Rating, Shelf

register = template.Library()

# As many as static/css/covers.css defines.
PALETTES, MOTIFS = 14, 7


@register.filter
def cover_classes(book: Book) -> str:
    """An author's books share a motif, as they would from one publisher."""
    title = cover_title(book)
    palette = crc32(book.title.encode()) % PALETTES
    motif = crc32((book.author_name or title).encode()) % MOTIFS
    longest_word = max(map(len, title.split()), default=0)
    length = max(len(title), 3.4 * longest_word)
    size = "xl" if length <= 21 else "l" if length <= 31 else "m" if length <= 48 else "s"
    return f"palette-{palette} motif-{motif} size-{size}"


@register.filter
def cover_title(book: Book) -> str:
    main = book.title.partition(":")[0].strip()
    return main if main and len(book.title) > 36 else book.title


@register.filter
def stars(score: int) -> str:
    """9 gives "4½ stars"."""
    return f"{score // 2 or ''}{'½' * (score % 2)} star{'s' * (score > 2)}"


@register.filter
def shelf_name(shelf: str) -> str:
    return "Read, not rated" if shelf == Shelf.READ else Shelf(shelf).label


@register.filter
def remark(remarks: dict[int, Rating], book: Book) -> str:
    """What another reader made of a book."""
    rating = remarks[book.id]
    return (
        f"They gave it {stars(rating.score)}"
        if rating.score
        else f"Their shelf: {Shelf(rating.shelf).label.lower()}"
    )


@register.simple_tag
@cache
def star_buttons(score: int | None) -> str:
    """Rendered once for each score, since a page shows dozens."""
    context = {"score": score or 0, "choices": range(1, MAX_SCORE + 1)}
    return render_to_string("parts/star_buttons.html", context)
