"""The links to covers, which all lead to this site."""

from collections.abc import Callable
from functools import lru_cache

from django.urls import reverse
from rest_framework.request import Request

from bookrec.presenters.cards import Cover
from bookrec.presenters.lookups import site_address, site_of
from catalog.books.models import Book
from catalog.lookup.covers import is_allowed, signature
from catalog.site.models import Site

type CoverLinks = Callable[[Book | Cover], str | None]


def cover_path(book: Book | Cover, site: Site) -> str | None:
    """None if the book has only its drawn cover."""
    if book.cover_url and is_allowed(site, book.cover_url):
        return _path(book.id, book.cover_url)
    return None


def cover_links(request: Request) -> CoverLinks:
    """Gives whole addresses, for the API."""
    site, address = site_of(request), site_address(request)

    def link(book: Book | Cover) -> str | None:
        path = cover_path(book, site)
        return path and address + path

    return link


@lru_cache(maxsize=10_000)
def _path(book_id: int, address: str) -> str:
    return reverse("cover", args=[book_id, signature(book_id, address)])
