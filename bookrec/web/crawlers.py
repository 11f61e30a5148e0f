"""What search engines are told. It holds nothing that a visitor could not see."""

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import escape

from bookrec.presenters.lookups import site_of
from bookrec.web.context import site_address
from bookrec.web.tags import quick_url
from catalog.books.models import Book
from catalog.collections.models import Collection
from catalog.core.prepared import prepared
from catalog.readers.visibility import Viewer
from recommender.serving.current import CurrentBuild

CLOSED = ["/accounts/", "/admin/", "/api/", "/search/", "/*?next="]
MOST_COLLECTIONS = 1000


def robots(request: HttpRequest) -> HttpResponse:
    rules = [
        *(f"Disallow: {path}" for path in CLOSED),
        f"Sitemap: {site_address(request)}/sitemap.xml",
    ]
    lines = ["User-agent: *", *(["Disallow: /"] if site_of(request).is_login_only else rules)]
    return HttpResponse("\n".join(lines) + "\n", content_type="text/plain")


def sitemap(request: HttpRequest) -> HttpResponse:
    """The most-read books, and the latest collections. All else is a link or two from those."""
    serving, root = CurrentBuild.now(), escape(site_address(request))
    books = _live(serving.ids(serving.arrays["read.books"])) if serving.arrays else []
    paths = [reverse(name) for name in ("home", "popular", "genres", "collections")]
    paths += [quick_url("book", pk) for pk in books]
    paths += [quick_url("collection", pk) for pk in _public_collections(request.user)]
    entries = "".join(f"<url><loc>{root}{path}</loc></url>" for path in paths)
    xml = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
    return HttpResponse('<?xml version="1.0" encoding="UTF-8"?>' + xml, "application/xml")


@prepared
def _live(ids: list[int]) -> QuerySet[Book, int]:
    return Book.objects.in_catalog().filter(id__in=ids).values_list("id", flat=True)


@prepared
def _public_collections(viewer: Viewer) -> QuerySet[Collection, int]:
    made = (
        Collection.objects.visible_to(None)
        .visible_to(viewer)
        .filter(is_favourites=False)
        .with_books_for(None)
    )
    return made.latest_first().values_list("id", flat=True)[:MOST_COLLECTIONS]
