"""What is answered when a view cannot answer: a page, or under the API a problem."""

from django.http import HttpRequest, HttpResponse
from django.views import defaults

from bookrec.api.errors import bare_problem


def is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if is_api(request):
        return bare_problem(400, "The request, or its host name, is not acceptable.", "invalid")
    return defaults.bad_request(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if is_api(request):
        return bare_problem(500, "The fault is ours, and it has been logged.", "error")
    return defaults.server_error(request)
