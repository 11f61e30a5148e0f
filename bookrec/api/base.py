"""What the API's views share: reading parameters, and paging."""

from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from catalog.readers.models import Reader
from recommender.serving.personal import MOST_SEEN

PAGE_SIZE, MAX_PAGE_SIZE = 20, 100
CURSOR_HELP = "Taken from `next`; not to be made up."
Serializer = serializers.Serializer[Any]
M = TypeVar("M", bound=Model)
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
Writer = Callable[[Request, Sequence[T]], list[Any]]


class OpenView(APIView):
    permission_classes = [AllowAny]


class ReaderRequest(Request):
    """What a view that needs a login receives."""

    user: Reader


class LimitQuery(Serializer):
    limit = serializers.IntegerField(
        min_value=1,
        default=PAGE_SIZE,
        help_text=f"More than {MAX_PAGE_SIZE} gives {MAX_PAGE_SIZE}.",
    )

    def validate_limit(self, limit: int) -> int:
        return min(limit, MAX_PAGE_SIZE)


class PageQuery(LimitQuery):
    cursor = serializers.RegexField(r"^[0-9]{1,18}$", default="0", help_text=CURSOR_HELP)

    def validate_cursor(self, cursor: str) -> int:
        return int(cursor)


def id_list(what: str) -> serializers.RegexField:
    pattern = rf"^[0-9]{{1,18}}(,[0-9]{{1,18}}){{0,{MOST_SEEN - 1}}}$"
    return serializers.RegexField(pattern, help_text=f"{what}: up to {MOST_SEEN} ids, with commas.")


def parsed(shape: type[Serializer], data: object, partial: bool = False) -> dict[str, Any]:
    serializer = shape(data=data, partial=partial)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def newest_page(request: Request, rows: QuerySet[M], to_json: Writer[M]) -> Response:
    """A page by descending id, which rows that come and go do not disturb."""
    query = parsed(PageQuery, request.query_params)
    if query["cursor"]:
        rows = rows.filter(pk__lt=query["cursor"])
    found, limit = list(rows.order_by("-pk")[: query["limit"] + 1]), query["limit"]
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
        name = method.__module__.rpartition(".")[2] + method.__qualname__.partition(".")[0]
        return extend_schema(name, parameters=[query], responses=page_shape(item))(method)

    return describe


def no_content(method: Callable[..., None]) -> Callable[..., Response]:
    """For a method that takes no body and answers with none."""

    @extend_schema(request=None, responses={204: None})
    @wraps(method)
    def answer(*args: Any, **kwargs: Any) -> Response:
        method(*args, **kwargs)
        return Response(status=204)

    return answer
