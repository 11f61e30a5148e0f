"""What a request asks for, where it came from, and the way back there."""

from collections.abc import Container

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect

from catalog.readers.models import Reader
from catalog.search.books import MAX_QUERY


class LoggedInRequest(HttpRequest):
    """What a view behind `login_required` receives."""

    user: Reader


def whole_number(text: str | None, digits: int = 18) -> int | None:
    """Cut to so many digits, since a database refuses a number that is too large."""
    return int(text[:digits]) if text and text.isdecimal() else None


def search_text(request: HttpRequest, name: str) -> str:
    return request.GET.get(name, "")[:MAX_QUERY].strip()


def query_choice(request: HttpRequest, name: str, choices: Container[str], default: str) -> str:
    asked = request.GET.get(name, "")
    return asked if asked in choices else default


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
