"""What search engines are told. It holds nothing that a visitor could not see."""

from urllib.parse import urlsplit

from django.contrib.sitemaps import Sitemap, views
from django.http import HttpRequest, HttpResponse

from bookrec.presenters.lookups import site_of
from bookrec.web.context import site_address
from bookrec.web.jinja import url
from catalog.books.models import Book
from catalog.collections.models import Collection
from recommender.serving.current import CurrentBuild

CLOSED = ["/accounts/", "/admin/", "/api/", "/search/", "/*?next="]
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
        self.viewer, self.address = request.user, urlsplit(site_address(request))
        self.protocol = self.address.scheme

    def get_domain(self, site: object = None) -> str:
        return self.address.netloc

    def location(self, item: str) -> str:
        return item

    def items(self) -> list[str]:
        build = CurrentBuild.now()
        most_read = build.ids(build.arrays["read.books"]) if build.arrays else []
        books = Book.objects.in_catalog().filter(id__in=most_read)
        public = Collection.objects.visible_to(None).visible_to(self.viewer).with_books_for(None)
        latest = public.filter(is_favourites=False).latest_first()[:MOST_COLLECTIONS]
        return [
            *(url(route) for route in ("home", "popular", "genres", "collections")),
            *(url("book", pk) for pk in books.values_list("id", flat=True)),
            *(url("collection", pk) for pk in latest.values_list("id", flat=True)),
        ]


def sitemap(request: HttpRequest) -> HttpResponse:
    return views.sitemap(request, {"pages": PublicPages(request)})
