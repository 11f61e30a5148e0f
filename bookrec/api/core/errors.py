"""One shape for every error: RFC 9457."""

from collections.abc import Iterator
from http import HTTPStatus
from typing import Annotated, Any

from django.core.exceptions import RequestDataTooBig, ValidationError
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from msgspec import UNSET, Struct, UnsetType
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from bookrec.api.core.structs import doc, encode

MEDIA_TYPE = "application/problem+json"


class ProblemResponse(Struct):
    type: Annotated[str, doc(example="about:blank")]
    title: Annotated[str, doc(example="Bad Request")]
    status: Annotated[int, doc(example=400)]
    detail: Annotated[str, doc("For people.", example="Some fields are not valid.")]
    code: Annotated[str, doc("For programs, such as `invalid` or `stale`.", example="invalid")]
    errors: Annotated[
        dict[str, list[str]] | UnsetType,
        doc("What is wrong with each field.", example={"score": ["This must be a number."]}),
    ] = UNSET


class TooLarge(exceptions.APIException):
    status_code = 413
    default_detail = "The request's body is too large or too deeply nested."
    default_code = "too-large"


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, ValidationError):
        # The request was well formed, and one of the site's rules refused it.
        data = problem(409, " ".join(error.messages), getattr(error, "code", None) or "refused")
        if hasattr(error, "error_dict"):
            data.errors = error.message_dict
        return Response(data, 409, content_type=MEDIA_TYPE)
    if isinstance(error, RequestDataTooBig | RecursionError):
        error = TooLarge()
    response = exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        errors = dict(_by_field(response.data))
        response.data = problem(400, "Some fields are not valid.", "invalid")
        response.data.errors = errors
    else:
        detail = response.data["detail"]
        response.data = problem(response.status_code, detail, detail.code.replace("_", "-"))
    response.content_type = MEDIA_TYPE
    return response


@csrf_exempt
def not_found(request: HttpRequest) -> HttpResponse:
    return bare_problem(404, "No such address. /api/v1/docs/ lists them all.", "not-found")


def bare_problem(status: int, detail: str, code: str) -> HttpResponse:
    """For errors that arise outside a view."""
    return HttpResponse(encode(problem(status, detail, code)), MEDIA_TYPE, status)


def problem(status: int, detail: str, code: str) -> ProblemResponse:
    return ProblemResponse("about:blank", HTTPStatus(status).phrase, status, detail, code)


def _by_field(errors: Any, path: str = "") -> Iterator[tuple[str, list[str]]]:
    """Nested fields are named as in `changes.2.path`."""
    if isinstance(errors, list) and all(isinstance(each, str) for each in errors):
        yield path or "non_field_errors", errors
        return
    for name, inner in errors.items() if isinstance(errors, dict) else enumerate(errors):
        yield from _by_field(inner, f"{path}.{name}" if path else str(name))
