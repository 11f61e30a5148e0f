"""Filters, and a tag for each macro of cards.jinja.

Pages are Django templates. Cards are Jinja's, which renders them ten times as fast.
"""

from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote
from zlib import crc32

import jinja2
from django import template
from django.conf import settings
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.http import HttpRequest
from django.middleware.csrf import get_token
from django.template.base import Parser, Token
from django.template.defaultfilters import linebreaks_filter
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from bookrec.presenters.lookups import site_of
from catalog.books.models import Book
from catalog.ratings.models import Rating, Shelf

register = template.Library()

# As many as static/css/covers.css defines.
PALETTES, MOTIFS = 14, 7
MACROS = "cover name mosaic book_cards collection_cards feed_lines review stars_form dismiss_form"


class View:
    """What cards need to know of the request. `back` is where their forms return to."""

    def __init__(self, request: HttpRequest, back: str = "") -> None:
        self._request, self.back = request, back or request.get_full_path()
        self.reader_id, self.is_reader = request.user.pk, request.user.is_authenticated
        self.shows_covers = site_of(request).show_publisher_covers

    @cached_property
    def csrf_token(self) -> str:
        return get_token(self._request)

    @cached_property
    def quoted_back(self) -> str:
        return quote(self.back)


@cache
def macros() -> Any:
    engine = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    engine.filters |= register.filters | {
        "naturaltime": naturaltime,
        "linebreaks": linebreaks_filter,
    }
    engine.globals |= {"url": quick_url, "star_row": star_row}
    return engine.from_string(
        (Path(settings.ASSETS) / "templates/cards.jinja").read_text("utf-8")
    ).module


def _as_tag(name: str) -> Callable[..., str]:
    def tag(context: Any, *arguments: Any, **options: Any) -> str:
        view = View(context["request"])
        return SafeString(getattr(macros(), name)(view, *arguments, **options))

    return tag


for _name in MACROS.split():
    register.simple_tag(_as_tag(_name), takes_context=True, name=_name)


def quick_url(name: str, *arguments: int | str) -> str:
    """For ids and usernames, which need no quoting."""
    return _pattern(name, len(arguments)).format(*arguments)


@cache
def _pattern(name: str, count: int) -> str:
    return reverse(name, args=[987654321] * count).replace("987654321", "{}")


@register.simple_tag(takes_context=True)
def section_link(context: Any, name: str, label: str) -> str:
    address = quick_url(name)
    current = SafeString(' aria-current="page"' * (context["request"].path == address))
    return format_html('<a href="{}"{}>{}</a>', address, current, label)


@register.simple_tag
@cache
def star_row(score: int | None) -> str:
    """Rendered once for each score, since a page shows dozens."""
    return SafeString(macros().star_buttons(score or 0))


@register.tag
def capture(parser: Parser, token: Token) -> template.Node:
    """`{% capture as name %}`, since a block cannot be shown twice."""
    node = _Capture()
    node.name, node.nodelist = token.split_contents()[-1], parser.parse(["endcapture"])
    parser.delete_first_token()
    return node


class _Capture(template.Node):
    name: str
    nodelist: template.NodeList

    def render(self, context: template.Context) -> str:
        context[self.name] = SafeString(" ".join(self.nodelist.render(context).split()))
        return ""


@register.filter
def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


@register.filter
def one_decimal(number: float) -> str:
    """Halves round up, as people expect."""
    return f"{number + 1e-9:.1f}"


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
    return main if len(main) > 3 and len(book.title) > 36 else book.title


@register.filter
def stars(score: int) -> str:
    """9 gives "4½ stars"."""
    return f"{score // 2 or ''}{'½' * (score % 2)} star{'s' * (score > 2)}"


@register.filter
def shelf_name(shelf: str) -> str:
    return "Read, not rated" if shelf == Shelf.READ else Shelf(shelf).label


@register.filter
def remark(rating: Rating) -> str:
    """What another reader made of a book."""
    if rating.score:
        return f"They gave it {stars(rating.score)}"
    return f"Their shelf: {Shelf(rating.shelf).label.lower()}" if rating.shelf else "On no shelf"
