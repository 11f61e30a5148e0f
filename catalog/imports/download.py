"""Fetching a file over HTTP: an open data set from its makers, or a schedule's."""

import base64
import ipaddress
import time
from collections.abc import Callable, Mapping
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection, InvalidURL
from pathlib import Path
from typing import Any, NamedTuple
from urllib import request
from urllib.error import HTTPError, URLError
from urllib.parse import quote, unquote, urlsplit

from django.utils.text import get_valid_filename
from rich.console import Console
from rich.progress import DownloadColumn, Progress

from catalog.imports.reading.limits import ImportRefused, SizeLimit

SILENCE_SECONDS = 60
MOST_SECONDS = 3600
# A server's name for a file's version, and the header with which we ask if it has another.
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class Fetched(NamedTuple):
    path: Path
    version: dict[str, str]


def download(urls: list[str], folder: Path) -> None:
    console, allowance = Console(stderr=True), SizeLimit()
    with Progress(*Progress.get_default_columns(), DownloadColumn(), console=console) as bar:
        for url in urls:
            task = bar.add_task(url.rpartition("/")[2], total=None)

            def show(done: int, size: int | None, task: Any = task) -> None:
                bar.update(task, completed=done, total=size)

            fetch(url, folder, allowance, shown_as=url, show=show)


def fetch(
    url: str,
    folder: Path,
    allowance: SizeLimit,
    *,
    shown_as: str,
    unless: Mapping[str, str] = {},
    show: Callable[[int, int | None], None] = lambda done, size: None,
) -> Fetched | None:
    """Save it in the folder, or give None if it is still of the version `unless`."""
    deadline = time.monotonic() + MOST_SECONDS
    try:
        path = folder / _file_name(url)
        with _open(url, unless) as answer, path.open("wb") as file:
            size = answer.length
            SizeLimit().spend(size=size or 0)
            while block := answer.read1(2**16):
                allowance.spend(size=file.write(block))
                show(file.tell(), size)
                if time.monotonic() > deadline:
                    raise TimeoutError(f"it took more than {MOST_SECONDS // 60} minutes")
            if size not in (None, file.tell()):
                raise HTTPException("the connection closed early")
            version = {name: answer.headers[name] for name in _CONDITIONS if name in answer.headers}
            return Fetched(path, version)
    except HTTPError as error:
        error.close()
        if unless and error.code == HTTPStatus.NOT_MODIFIED:
            return None
        # Not its text, which may quote an address.
        cause = f"the server answered with status {error.code}"
    except InvalidURL, ValueError:
        cause = "the address, or one that it leads to, is not valid"
    except URLError as error:
        cause = str(error.reason)
    except (OSError, HTTPException) as error:
        cause = str(error)[:100]
    raise ImportRefused(f"Cannot download {shown_as}: {cause}.")


def _file_name(url: str) -> str:
    name = unquote(urlsplit(url).path).rpartition("/")[2].strip(". ")[-60:]
    return get_valid_filename(name) if any(map(str.isalnum, name)) else "download"


def _open(url: str, known: Mapping[str, str]) -> HTTPResponse:
    parts = urlsplit(url)
    login, _, host = parts.netloc.rpartition("@")
    path, query = (quote(each, safe="%/:=&?~+!$,;'@()*[]") for each in (parts.path, parts.query))
    headers = {"User-Agent": "bookrec"} | {_CONDITIONS[name]: known[name] for name in known}
    asking = request.Request(
        parts._replace(netloc=host, path=path, query=query).geturl(), None, headers
    )
    if login:
        secret = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
        basic = base64.b64encode(secret.encode()).decode()
        # A redirect may lead to another host, which must not get the password.
        asking.add_unredirected_header("Authorization", f"Basic {basic}")
    # Without the usual handlers for file: and ftp:, so that no redirect leads to those.
    opener = request.OpenerDirector()
    for handler in (
        request.ProxyHandler(),
        _Handler(),
        request.UnknownHandler(),
        request.HTTPRedirectHandler(),
        request.HTTPDefaultErrorHandler(),
        request.HTTPErrorProcessor(),
    ):
        opener.add_handler(handler)
    answer: HTTPResponse = opener.open(asking, timeout=SILENCE_SECONDS)
    return answer


def _is_off_limits(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> bool:
    """At a link-local address, a cloud hands a machine its own keys."""
    return address.is_link_local


class _Connection(HTTPConnection):
    def connect(self) -> None:
        super().connect()
        # Of the peer, since a name may lead anywhere.
        if _is_off_limits(ipaddress.ip_address(self.sock.getpeername()[0])):
            self.close()
            raise OSError("it leads to a link-local address")


class _SecureConnection(HTTPSConnection, _Connection):
    pass


class _Handler(request.HTTPHandler, request.HTTPSHandler):
    def http_open(self, req: request.Request) -> HTTPResponse:
        return self.do_open(_Connection, req)

    def https_open(self, req: request.Request) -> HTTPResponse:
        return self.do_open(_SecureConnection, req)
