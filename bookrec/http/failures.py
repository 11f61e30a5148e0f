"""What is answered when a view cannot answer: a page, or under the API a problem."""

import logging
import sys

from corsheaders.middleware import CorsMiddleware
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from bookrec.api.core.errors import bare_problem
from catalog.core.outages import DISK_FULL, UNREACHABLE, is_disk_full, is_passing

logger = logging.getLogger(__name__)


class Refused(Exception):
    """A request that is turned away before any view sees it."""

    def __init__(self, status: int, code: str, cause: str) -> None:
        super().__init__(cause)
        self.status, self.code = status, code


def is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def refusal_response(request: HttpRequest, refusal: Refused) -> HttpResponse:
    """It needs no database, and no middleware will see it."""
    if is_api(request):
        response = bare_problem(refusal.status, str(refusal), refusal.code)
    else:
        page = render_to_string("refused.html", {"cause": str(refusal)})
        response = HttpResponse(page, status=refusal.status)
    if refusal.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    if refusal.status == 503:
        response["Retry-After"] = "30"
    response["Content-Length"] = len(response.content)
    response["Connection"] = "close"
    CorsMiddleware(lambda _: response)(request)
    return response


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if is_api(request):
        return bare_problem(400, "The request, or its host name, is not acceptable.", "invalid")
    return defaults.bad_request(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if (error := sys.exception()) and (is_disk_full(error) or is_passing(error)):
        return _unavailable(request, error)
    if is_api(request):
        return bare_problem(500, "The fault is ours, and it has been logged.", "error")
    return defaults.server_error(request)


def _unavailable(request: HttpRequest, error: BaseException) -> HttpResponse:
    cause = DISK_FULL if is_disk_full(error) else UNREACHABLE
    logger.error("%s %s", cause, error)
    if is_api(request):
        response: HttpResponse = bare_problem(503, cause, "unavailable")
    else:
        response = HttpResponse(render_to_string("500.html", {"cause": cause}), status=503)
    response["Retry-After"] = "30"
    return response
