"""The OpenAPI schema: what every operation has in common."""

import gzip
from functools import cache
from importlib import import_module
from types import NoneType, new_class
from typing import Any, get_args, get_origin, get_type_hints

from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, get_resolver
from django.views.decorators.http import require_safe
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.renderers import JSONRenderer

from bookrec.api.core.errors import MEDIA_TYPE, ProblemResponse
from bookrec.api.core.paging import Page
from bookrec.api.core.retries import KEY_HEADER, QUOTED_KEY_PATTERN, TIME_HEADER, TIME_PATTERN

KEY_PARAMETER = OpenApiParameter(
    KEY_HEADER,
    location="header",
    pattern=QUOTED_KEY_PATTERN,
    description="Unique to this change. For 30 days, a repeat gets the first answer again.",
)
TIME_PARAMETER = OpenApiParameter(
    TIME_HEADER,
    # Some generators of clients cannot put a date-time in a header.
    {"type": "string", "pattern": TIME_PATTERN, "example": "2027-01-02T10:30:00Z"},
    location="header",
    description="When the reader made this change, also as Unix seconds. A later one stands.",
)
ERRORS = {
    "400": "The request does not fit the schema.",
    "401": "A token is needed, or the one sent is not valid.",
    "403": "The caller is known, and may not do this.",
    "404": "It does not exist, or the caller may not see it.",
    "429": "Too many requests. Wait for as many seconds as `Retry-After` says.",
    "503": "The site cannot store anything, or cannot reach a service that it needs, just now.",
}
WRITE_ERRORS = {
    "409": "A rule of the site refuses it, or a newer change has replaced it (`code` is `stale`).",
    "413": "The body is too large.",
    "415": "The body is of the wrong media type.",
}
# For a field that has no example of its own.
FORMAT_EXAMPLES = {"date": "2027-01-02", "date-time": "2027-01-02T10:30:00Z", "uri": None}
TYPE_EXAMPLES = {"integer": 1, "number": 1, "boolean": False, "string": "", "object": {}}
# What Python strips from the ends of a text.
_SPACE = r"\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "bookrec.api.core.guards.DeviceAuthentication"
    name = "token"
    priority = 1

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "From sign-up or login."}


class ApiSchema(AutoSchema):
    def get_operation_id(self) -> str:
        return f"{self.method.lower()}_{_route_names()[type(self.view)]}"

    def get_tags(self) -> list[str]:
        # Generated clients name their packages after tags, so a released tag never changes.
        return [import_module(type(self.view).__module__).TAG]

    def get_summary(self) -> str:
        return self.get_description().partition("\n")[0].split(". ")[0].rstrip(".")

    def get_override_parameters(self) -> list[Any]:
        takes_headers = self.method != "GET" and getattr(self.view, "keeps_receipts", False)
        return [KEY_PARAMETER, TIME_PARAMETER] if takes_headers else []

    def get_request_serializer(self) -> None:
        """A method takes no body unless its `extend_schema` names one."""

    def get_response_serializers(self) -> Any:
        returned = get_type_hints(getattr(self.view, self.method.lower()))["return"]
        if returned is NoneType:
            return {204: None}
        return {200: _page_class(returned) if get_origin(returned) is Page else returned}

    def _get_response_bodies(self, direction: Any = "response") -> Any:
        responses = super()._get_response_bodies(direction)
        self.resolve_serializer(ProblemResponse, direction)  # type: ignore[arg-type]
        for status in ERRORS | ({} if self.method == "GET" else WRITE_ERRORS):
            responses[status] = {"$ref": f"#/components/responses/Problem{status}"}
        if self.method == "GET":
            responses["200"]["headers"] = {"ETag": {"schema": {"type": "string"}}}
            responses["304"] = {"description": "It still has the ETag in `If-None-Match`."}
        return responses

    def _insert_field_validators(self, field: Any, schema: dict[str, Any]) -> None:
        super()._insert_field_validators(field, schema)  # type: ignore[no-untyped-call]
        # DRF's fields take no example, and the API has no other use for `initial`.
        if field.initial:
            schema["example"] = field.initial
        if type(field) is not serializers.CharField:
            return
        # It offers a blank as a second choice, which the first one matches too.
        schema |= schema.pop("oneOf", [{}])[0]
        if "minLength" in schema and field.trim_whitespace:
            schema["pattern"] = rf"^[{_SPACE}]*[^\x00{_SPACE}][^\x00]*$"


@cache
def _page_class(page: Any) -> type:
    """`Page[BookResponse]` is the component `BookPage`."""
    [item] = get_args(page)
    return new_class(item.__name__.removesuffix("Response") + "Page", (page,))


def add_examples(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Give each component a whole example, put together from those of its fields."""
    components = result["components"]["schemas"]

    def example(schema: dict[str, Any]) -> Any:
        if "example" in schema:
            return schema["example"]
        if "allOf" in schema:
            return example(schema["allOf"][0])
        if "$ref" in schema:
            return example(components[schema["$ref"].rpartition("/")[2]])
        if "properties" in schema:
            return {name: example(each) for name, each in schema["properties"].items()}
        if "items" in schema:
            return [example(schema["items"])]
        if "enum" in schema:
            return schema["enum"][0]
        return FORMAT_EXAMPLES.get(schema.get("format", ""), TYPE_EXAMPLES[schema["type"]])

    for component in components.values():
        component["example"] = example(component)
    return result


def add_errors(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    responses: dict[str, dict[str, Any]] = {
        f"Problem{status}": {"description": text, "content": content}
        for status, text in (ERRORS | WRITE_ERRORS).items()
    }
    responses["Problem429"]["headers"] = {"Retry-After": {"schema": {"type": "integer"}}}
    result["components"]["responses"] = responses
    return result


def spell_out_signup(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Schemathesis signs itself up, and fails if that body is behind a reference."""
    body = result["paths"]["/api/v1/auth/signup/"]["post"]["requestBody"]["content"]
    component = result["components"]["schemas"].pop("NewAccountRequest")
    body["application/json"]["schema"] = component | {"title": "NewAccountRequest"}
    return result


def _route_names() -> dict[type, str]:
    return {
        route.callback.cls: route.name
        for route in get_resolver("bookrec.api.urls").url_patterns
        if isinstance(route, URLPattern) and route.name and hasattr(route.callback, "cls")
    }


@require_safe
def document(request: HttpRequest) -> HttpResponse:
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return HttpResponse(_document(), content_type="application/json")
    headers = {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}
    return HttpResponse(_compressed(), content_type="application/json", headers=headers)


@cache
def _compressed() -> bytes:
    return gzip.compress(_document(), mtime=0)


@cache
def _document() -> bytes:
    """Made once, since it takes a second and anyone may ask."""
    from drf_spectacular.generators import SchemaGenerator

    return JSONRenderer().render(SchemaGenerator().get_schema(public=True))  # type: ignore[no-untyped-call]
