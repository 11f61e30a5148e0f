"""Who a request comes from, when proxies stand between."""

from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse

GetResponse = Callable[[HttpRequest], HttpResponse]


def client_address(get_response: GetResponse) -> GetResponse:
    """Each trusted proxy vouches for the address before it, and nobody else for any."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if settings.TRUSTED_PROXIES:
            hops = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
            with suppress(ValueError):
                while hops and _is_trusted(request.META["REMOTE_ADDR"]):
                    request.META["REMOTE_ADDR"] = str(ip_address(_without_port(hops.pop().strip())))
        return get_response(request)

    return middleware


def _without_port(hop: str) -> str:
    """Azure's and IIS's proxies add one."""
    if hop.count(":") == 1 or "[" in hop:
        return urlsplit(f"//{hop}").hostname or ""
    return hop


def _is_trusted(text: str) -> bool:
    address = ip_address(text.removeprefix("::ffff:"))
    return any(address in network for network in settings.TRUSTED_PROXIES)
