"""What search engines are told. It holds nothing that a visitor could not see."""

from typing import Any, cast
from urllib.parse import urlsplit

from django.contrib.sitemaps import Sitemap, views
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse

from bookrec.presenters.lookups import site_address, site_of
from bookrec.web.jinja import url
from catalog.books.queries import ids_in_catalog
from catalog.collections.queries import latest_public_ids
from recommender.serving.current import CurrentBuild

CLOSED = ["/accounts/", "/admin/", "/api/", "/covers/", "/search/", "/*?next="]
MOST_COLLECTIONS = 1000


def robots(request: HttpRequest) -> HttpResponse:
    rules = "".join(f"Disallow: {path}\n" for path in CLOSED)
    rules += f"Sitemap: {site_address(request)}/sitemap.xml\n"
    if site_of(request).is_login_only:
        rules = "Disallow: /\n"
    return HttpResponse(f"User-agent: *\n{rules}", content_type="text/plain")


class PublicPages(Sitemap[str]):
    """The most-read books, and the latest collections. All else is a link or two from those."""

    def __init__(self, request: HttpRequest) -> None:
        self.address, build = urlsplit(site_address(request)), CurrentBuild.now()
        self.protocol = self.address.scheme
        most_read = build.ids(build.arrays["read.books"]) if build.arrays else []
        self.book_ids = ids_in_catalog(build.not_withdrawn(most_read))
        self.collection_ids = sorted(latest_public_ids(request.user, slice(MOST_COLLECTIONS)))

    def get_domain(self, site: object = None) -> str:
        return self.address.netloc

    def location(self, item: str) -> str:
        return item

    def items(self) -> list[str]:
        return [
            *(url(route) for route in ("home", "popular", "genres", "collections")),
            *(url("book", pk) for pk in self.book_ids),
            *(url("collection", pk) for pk in self.collection_ids),
        ]


def sitemap(request: HttpRequest) -> HttpResponse:
    """Thousands of addresses are slow to write, so the text is kept for as long as they stay."""
    pages = PublicPages(request)
    content = (pages.address, pages.book_ids, pages.collection_ids, request.GET.get("p"))
    written_for, response = cache.get("sitemap", (None, None))
    if written_for != content:
        written: Any = views.sitemap(request, {"pages": pages})
        response = written.render()
        cache.set("sitemap", (content, response), timeout=None)
    return cast(HttpResponse, response)
