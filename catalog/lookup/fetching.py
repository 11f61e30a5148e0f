"""GET from another host, within a time, within a size, and never from a private network.

It uses http.client because it must hold the socket itself: to connect to the very address that it
has checked, and to cut off a server that sends a byte now and then, which no read timeout does.
"""

import socket
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from importlib.metadata import version
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from django.conf import settings
from django.utils.encoding import iri_to_uri, punycode
from django.utils.http import parse_http_date_safe

from catalog.site.models import Site

MOST_REDIRECTS = 5
CONNECT_SECONDS = 4
PORTS = {"http": 80, "https": 443}
REDIRECTS = (301, 302, 303, 307, 308)
# These say nothing of what was asked for. Open Library answers 403 to those who ask too often.
TRY_LATER = (403, 408, 429)
# On a network with only IPv6, an address here stands for the IPv4 address in its last four bytes.
NAT64 = ip_network("64:ff9b::/96")


class Unavailable(Exception):
    """There is no answer now, and there may be one later."""

    def __init__(self, cause: str, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class Unusable(Exception):
    """Nothing is there, or nothing that we would take."""


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int


def fetch(url: str, seconds: float, most_bytes: int) -> bytes:
    deadline = time.monotonic() + seconds
    for _ in range(MOST_REDIRECTS + 1):
        try:
            answer = _get(url, deadline, most_bytes)
            if isinstance(answer, bytes):
                return answer
            url = urljoin(url, answer)
        except (OSError, HTTPException) as error:
            raise Unavailable(f"{type(error).__name__}: {error}") from None
        except ValueError:
            raise Unusable("That is not a web address.") from None
    raise Unusable("There are too many redirects.")


def origin_of(url: str) -> Origin:
    try:
        parts = urlsplit(url)
        host = punycode(parts.hostname or "")
        if host and parts.scheme in PORTS:
            return Origin(parts.scheme, host, parts.port or PORTS[parts.scheme])
    except ValueError:
        pass
    raise Unusable("That is not a web address.")


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if ip in NAT64 or ip.ipv4_mapped:
            ip = IPv4Address(ip.packed[-4:])
        elif ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def user_agent() -> str:
    """It names the site and its operator, as Open Library asks, and never a reader."""
    site = Site.load()
    about = [
        iri_to_uri(each) for each in (site.name, settings.SITE_URL, site.contact_email) if each
    ]
    return f"bookrec/{version('bookrec')} ({'; '.join(about)})"


def _get(url: str, deadline: float, most_bytes: int) -> bytes | str:
    """The body, or where a redirect leads."""
    origin, parts = origin_of(url), urlsplit(url)
    target = iri_to_uri((parts.path or "/") + (f"?{parts.query}" if parts.query else ""))
    headers = {"User-Agent": user_agent(), "Connection": "close"}
    with _connected(origin, deadline) as connection:
        connection.request("GET", target, headers=headers)
        with connection.getresponse() as response:
            status = response.status
            if status in REDIRECTS and (location := response.getheader("Location")):
                return location
            if status in TRY_LATER or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                wait = _seconds_in(response.getheader("Retry-After", ""))
                raise Unavailable(f"It answered with status {status}.", wait)
            if status != HTTPStatus.OK:
                raise Unusable(f"It answered with status {status}.")
            body = response.read(most_bytes + 1)
            if len(body) > most_bytes:
                raise Unusable("The answer is too large.")
            if response.length or time.monotonic() >= deadline:
                raise Unavailable("The answer was cut short.")
            return body


@contextmanager
def _connected(origin: Origin, deadline: float) -> Iterator[HTTPConnection]:
    connection = HTTPConnection(origin.host, origin.port)
    # The Host header leaves this port out.
    connection.default_port = PORTS[origin.scheme]
    with _connect(origin, deadline) as plain, plain.dup() as twin, closing(connection):
        # TLS takes over the first socket, so the timer holds another for the same connection.
        timer = threading.Timer(deadline - time.monotonic(), _hang_up, [twin])
        timer.start()
        try:
            plain.settimeout(None)
            connection.sock = plain
            if origin.scheme == "https":
                connection.sock = _tls().wrap_socket(plain, server_hostname=origin.host)
            yield connection
        finally:
            timer.cancel()


def _connect(origin: Origin, deadline: float) -> socket.socket:
    found = socket.getaddrinfo(origin.host, origin.port, type=socket.SOCK_STREAM)
    addresses = [str(each[4][0]) for each in found]
    # The operator's own stand-in for Open Library may be on their network.
    if not settings.OPEN_LIBRARY_URL or origin != origin_of(settings.OPEN_LIBRARY_URL):
        addresses = list(filter(is_public, addresses))
    if not addresses:
        raise Unusable("That address is on a private network.")
    failure: OSError = TimeoutError("timed out")
    for address in addresses:
        if (left := deadline - time.monotonic()) > 0:
            try:
                return socket.create_connection((address, origin.port), min(left, CONNECT_SECONDS))
            except OSError as error:
                failure = error
    raise failure


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def _seconds_in(retry_after: str) -> float:
    """The header holds either a number of seconds or a date."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    return max(0, (parse_http_date_safe(retry_after) or 0) - time.time())
