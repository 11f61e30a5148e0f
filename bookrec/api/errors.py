"""One shape for every error: RFC 9457."""

from http import HTTPStatus
from typing import Any

from django.core.exceptions import RequestDataTooBig, ValidationError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.serializers import as_serializer_error
from rest_framework.views import exception_handler

MEDIA_TYPE = "application/problem+json"


class TooLarge(exceptions.APIException):
    status_code = 413
    default_detail = "The request's body is too large or too deeply nested."


def problem_response(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, RequestDataTooBig | RecursionError):
        error = TooLarge()
    elif isinstance(error, ValidationError):
        error = exceptions.ValidationError(as_serializer_error(error))
    response = exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        problem = _problem(response.status_code, "Some fields are not valid.")
        response.data = problem | {"errors": response.data}
    else:
        response.data = _problem(response.status_code, response.data["detail"])
    response.content_type = MEDIA_TYPE
    return response


@csrf_exempt
def not_found(request: HttpRequest) -> JsonResponse:
    problem = _problem(404, "No such address. /api/v1/schema/ lists them all.")
    return JsonResponse(problem, status=404, content_type=MEDIA_TYPE)


def _problem(status: int, detail: str) -> dict[str, Any]:
    title = HTTPStatus(status).phrase
    return {"type": "about:blank", "title": title, "status": status, "detail": detail}
