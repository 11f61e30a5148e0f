"""Reading what a request asks for."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

from catalog.readers.models import Reader

# Divides by every number of columns that the grid takes.
PAGE_SIZE = 24


class ReaderRequest(HttpRequest):
    """What a view behind `login_required` receives."""

    user: Reader


def page_of(request: HttpRequest, items: Any) -> Page[Any]:
    return Paginator(items, PAGE_SIZE).get_page(request.GET.get("page"))


def is_htmx(request: HttpRequest) -> bool:
    return request.headers.get("HX-Request") == "true"


def return_address(request: HttpRequest, default: str) -> str:
    """Where a form says that it came from, if that is on this site."""
    address = request.POST.get("next", "")
    is_ours = address.startswith("/") and url_has_allowed_host_and_scheme(address, None)
    return address if is_ours else default
