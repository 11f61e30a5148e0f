"""Requests that are sent in chunks. Django would take one for empty, and lose it in silence."""

import io
from collections.abc import Iterable
from typing import Any
from wsgiref.types import WSGIApplication, WSGIEnvironment

from django.conf import settings


def with_lengths(application: WSGIApplication) -> WSGIApplication:
    # DRF can be imported only once Django is set up.
    from bookrec.api.errors import bare_problem

    def answer(environ: WSGIEnvironment, start_response: Any) -> Iterable[bytes]:
        if not environ.get("CONTENT_LENGTH") and environ["REQUEST_METHOD"] not in ("GET", "HEAD"):
            body = environ["wsgi.input"].read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
            if len(body) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
                refusal = bare_problem(
                    411, "A body this large needs a Content-Length.", "no-length"
                )
                start_response("411 Length Required", list(refusal.items()))
                return refusal
            environ |= {"CONTENT_LENGTH": str(len(body)), "wsgi.input": io.BytesIO(body)}
        return application(environ, start_response)

    return answer
