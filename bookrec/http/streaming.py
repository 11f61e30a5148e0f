"""A request's body arrives whole, or the request is refused.

The web server ends a body that was cut short as it ends any other, and Django would read the part
as the whole. Django would also take a body that is sent in chunks for empty.
"""

import io
from collections.abc import Iterable
from typing import Any
from wsgiref.types import InputStream, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.core.exceptions import BadRequest
from django.utils.http import parse_header_parameters


class CutShort(BadRequest):
    """Django answers it with 400, wherever it is raised."""


class LengthRequired(Exception):
    pass


class SizedBody(io.RawIOBase):
    """A body with a Content-Length. Nothing reads past that, so to run out is to be cut short."""

    def __init__(self, stream: InputStream) -> None:
        self._stream = stream

    def read(self, size: int = -1) -> bytes:
        data = b""
        while len(data) < size:
            more = self._stream.read(size - len(data))
            if not more:
                raise CutShort
            data += more
        return data


def with_whole_bodies(application: WSGIApplication) -> WSGIApplication:
    # DRF can be imported only once Django is set up.
    from bookrec.api.core.errors import bare_problem

    def answer(environ: WSGIEnvironment, start_response: Any) -> Iterable[bytes]:
        try:
            if environ["REQUEST_METHOD"] not in ("GET", "HEAD"):
                _receive(environ)
        except CutShort:
            refusal = bare_problem(400, "The request was cut short. Send it again.", "cut-short")
        except LengthRequired:
            refusal = bare_problem(411, "This body needs a Content-Length.", "no-length")
        else:
            return application(environ, start_response)
        start_response(f"{refusal.status_code} {refusal.reason_phrase}", list(refusal.items()))
        return refusal

    return answer


def _receive(environ: WSGIEnvironment) -> None:
    if environ.get("CONTENT_LENGTH"):
        length, stream = int(environ["CONTENT_LENGTH"]), SizedBody(environ["wsgi.input"])
        if length > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            # An upload, which Django writes to a file as it arrives.
            environ["wsgi.input"] = stream
            return
        body = stream.read(length)
    else:
        body = _read_chunks(environ)
    environ |= {"CONTENT_LENGTH": str(len(body)), "wsgi.input": io.BytesIO(body)}


def _read_chunks(environ: WSGIEnvironment) -> bytes:
    """The server does not tell whether the last chunk came, so the body must mark its own end."""
    body: bytes = environ["wsgi.input"].read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
    kind, options = parse_header_parameters(environ.get("CONTENT_TYPE", ""))
    is_promised = kind and "HTTP_TRANSFER_ENCODING" in environ
    if not body and not is_promised:
        return body
    if not body or len(body) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        raise LengthRequired
    if kind == "multipart/form-data":
        if f"\r\n--{options.get('boundary')}--".encode() not in body:
            raise CutShort
    elif kind == "application/x-www-form-urlencoded":
        # Any part of a form is a form, whereas a part of a JSON object does not parse.
        raise LengthRequired
    return body
