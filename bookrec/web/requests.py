"""What views share: reading a request, and the decorators around them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ValidationError
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from bookrec.presenters import lookups
from catalog.books.models import Book
from catalog.core.locks import lock_reader
from catalog.readers.models import Reader
from catalog.search.books import MAX_QUERY
from recommender.serving.current import CurrentBuild

# Divides by every number of columns that the grid takes.
PAGE_SIZE = 24


ViewFunction = Callable[..., HttpResponse]


class LoggedInRequest(HttpRequest):
    """What a view behind `login_required` receives."""

    user: Reader


def whole_number(text: str | None, digits: int = 18) -> int | None:
    """Cut to so many digits, since a database refuses a number that is too large."""
    return int(text[:digits]) if text and text.isdecimal() else None


def search_text(request: HttpRequest, name: str) -> str:
    return request.GET.get(name, "")[:MAX_QUERY].strip()


def page_of(request: HttpRequest, items: Any) -> Page[Any]:
    return Paginator(items, PAGE_SIZE).get_page(request.GET.get("page"))


def uncounted_page(request: HttpRequest, take: Callable[[slice], list[Any]]) -> Page[Any]:
    """For a list so long that counting it would cost more than showing it."""
    number = whole_number(request.GET.get("page"), digits=6) or 1
    start = (number - 1) * PAGE_SIZE
    found = take(slice(start, start + PAGE_SIZE + 1))
    paginator: Any = Paginator(range(start + len(found)), PAGE_SIZE)
    paginator.is_uncounted = True
    return Page(found[:PAGE_SIZE], number, paginator)


def is_htmx(request: HttpRequest) -> bool:
    return request.headers.get("HX-Request") == "true"


def redirect_whole_page(request: HttpRequest, address: str) -> HttpResponse:
    """A redirect of the whole page. htmx would draw an ordinary one inside the page."""
    if is_htmx(request):
        return HttpResponseClientRedirect(address)
    return HttpResponseRedirect(address)


def to_login(request: HttpRequest, back: str) -> HttpResponse:
    return redirect_whole_page(request, redirect_to_login(back).url)


def is_from_this_site(request: HttpRequest) -> bool:
    """Going by what the browser says, which another site's page cannot change."""
    source = request.headers.get("Origin") or request.headers.get("Referer", "")
    ours = [f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS]
    return any(f"{source}/".startswith(f"{origin}/") for origin in ours)


def referring_page(request: HttpRequest) -> str:
    """The page that a form was sent from. Its action may be an address that takes only a POST."""
    referer = request.headers.get("Referer", "")
    address = "/" + "".join(referer.split("/", 3)[3:])
    is_ours = is_from_this_site(request) and url_has_allowed_host_and_scheme(address, None)
    return address if is_ours and referer else return_address(request, reverse("home"))


def return_address(request: HttpRequest, default: str) -> str:
    """Where a form says that it came from, if that is on this site."""
    address = request.POST.get("next") or request.GET.get("next", "")
    is_ours = address.startswith("/") and url_has_allowed_host_and_scheme(address, None)
    return address if is_ours else default


@contextmanager
def errors_as_messages(request: HttpRequest) -> Iterator[None]:
    """A write that is refused becomes a message on the next page."""
    try:
        yield
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))


def with_reader_lock(view: ViewFunction) -> ViewFunction:
    """What a form's view looks up cannot then be merged or deleted before it has written."""

    @wraps(view)
    def wrapper(request: HttpRequest, **ids: Any) -> HttpResponse:
        if request.method != "POST" or request.user.pk is None:
            return view(request, **ids)
        # The first request after a rebuild checks the new build, which is slow.
        CurrentBuild.now()
        with lock_reader(request.user.pk):
            return view(request, **ids)

    return wrapper


def book_form(view: Callable[[LoggedInRequest, Book, str], HttpResponse]) -> ViewFunction:
    """For a reader's form about one book. The view gets the book, and where to go back to."""

    @require_POST
    @login_required
    @with_reader_lock
    @wraps(view)
    def wrapper(request: LoggedInRequest, book_id: int) -> HttpResponse:
        book = lookups.book(request.user, book_id)
        back = return_address(request, book.get_absolute_url())
        return view(request, book, back)

    return wrapper
