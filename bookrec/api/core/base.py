"""What the API's views share: their base classes, and paging."""

from collections.abc import Callable, Sequence
from functools import cache, partial, wraps
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.exceptions import NotAuthenticated
from rest_framework.fields import empty
from rest_framework.permissions import SAFE_METHODS, AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.core.retries import answer_once
from bookrec.presenters.lookups import site_of
from catalog.core.paging import newest_rows
from catalog.readers.models import Device, Reader
from recommender.serving.personal import MOST_SEEN

PAGE_SIZE, MAX_PAGE_SIZE = 20, 100
CURSOR_HELP = "Taken from `next`; not to be made up."
M = TypeVar("M", bound=Model)
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
Writer = Callable[[Request, Sequence[T]], list[Any]]


class ApiView(APIView):
    """Needs a login. Its writes take `Idempotency-Key` and `Made-At`."""

    # Not for writes that are slow or that carry secrets.
    keeps_receipts = True
    # Not for a write that is slow, takes its own lock and is safe to repeat.
    needs_lock = True
    # Whether visitors may use it even on a site that is for members only.
    is_door = False

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.user.is_anonymous and not self.is_door and site_of(request).is_login_only:
            raise NotAuthenticated("This site is for members only. Log in.")
        verb = str(request.method).lower()
        is_write = request.method not in SAFE_METHODS and request.method in self.allowed_methods
        if is_write and self.keeps_receipts:
            write = partial(getattr(self, verb), request, *args, **kwargs)
            setattr(self, verb, lambda *_, **__: answer_once(request, write, self.needs_lock))

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response.setdefault("Cache-Control", "private, no-cache")
        response["Vary"] = "Authorization"
        return super().finalize_response(request, response, *args, **kwargs)


class OpenApiView(ApiView):
    permission_classes = [AllowAny]


class ReaderRequest(Request):
    """What a view that needs a login receives."""

    user: Reader
    auth: Device


class LimitQuery(Serializer):
    limit = serializers.IntegerField(
        min_value=1,
        default=PAGE_SIZE,
        help_text=f"More than {MAX_PAGE_SIZE} gives {MAX_PAGE_SIZE}.",
    )

    def validate_limit(self, limit: int) -> int:
        return min(limit, MAX_PAGE_SIZE)


class PageQuery(LimitQuery):
    cursor = serializers.RegexField(
        r"^[0-9]{1,18}$", default="", allow_blank=True, help_text=CURSOR_HELP
    )

    def validate_cursor(self, cursor: str) -> int:
        return int(cursor or 0)


class IdList(serializers.RegexField):
    def __init__(self, what: str, most: int = MOST_SEEN, required: bool = True) -> None:
        super().__init__(
            rf"^[0-9]{{1,18}}(,[0-9]{{1,18}}){{0,{most - 1}}}$",
            required=required,
            help_text=f"{what}: up to {most} ids, with commas.",
            error_messages={"invalid": f"Give up to {most} ids, with commas."},
        )

    def run_validation(self, data: Any = empty) -> Any:
        return list(dict.fromkeys(map(int, super().run_validation(data).split(","))))


def newest_page(
    request: Request, to_json: Writer[M], rows: Callable[..., QuerySet[M]], *of: Any
) -> Response:
    """A page by descending id, which rows that come and go do not disturb. `rows` is prepared."""
    query = parsed(PageQuery, request.query_params)
    limit = query["limit"]
    found = newest_rows(query["cursor"] or 2**62, slice(limit + 1), rows, *of)
    cursor = found[limit - 1].pk if len(found) > limit else None
    return page(request, to_json(request, found[:limit]), cursor)


def ranked_page(
    request: Request, take: Callable[[slice], Sequence[T]], to_json: Writer[T]
) -> Response:
    """A page by position in a list."""
    query = parsed(PageQuery, request.query_params)
    start, limit = query["cursor"], query["limit"]
    found = take(slice(start, start + limit + 1))
    return page(
        request, to_json(request, found[:limit]), start + limit if len(found) > limit else None
    )


def page(request: Request, results: list[Any], cursor: int | str | None) -> Response:
    """`cursor` is where the next page starts, if there is one."""
    address = cursor and replace_query_param(request.build_absolute_uri(), "cursor", cursor)
    return Response({"results": results, "next": address})


@cache
def page_shape(item: type[Serializer]) -> Serializer:
    fields = {"results": item(many=True), "next": serializers.URLField(allow_null=True)}
    return inline_serializer(item.__name__.removesuffix("Shape") + "Page", fields)


def lists(item: type[Serializer], query: type[Serializer] = PageQuery) -> Callable[[F], F]:
    """Describe a method that answers with a page of these."""

    def describe(method: F) -> F:
        return extend_schema(parameters=[query], responses=page_shape(item))(method)

    return describe


def no_content(method: Callable[..., None]) -> Callable[..., Response]:
    """For a method that takes no body and answers with none."""

    @extend_schema(request=None, responses={204: None})
    @wraps(method)
    def answer(*args: Any, **kwargs: Any) -> Response:
        method(*args, **kwargs)
        return Response(status=204)

    return answer
