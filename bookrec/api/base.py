"""What the API's views share: reading parameters, and paging."""

from functools import cache
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from catalog.readers.models import Reader

PAGE_SIZE, MAX_PAGE_SIZE = 20, 100
CURSOR_HELP = "Taken from `next`; not to be made up."
Serializer = serializers.Serializer[Any]
M = TypeVar("M", bound=Model)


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


def newest_first(rows: QuerySet[M], query: dict[str, Any]) -> tuple[list[M], int | None]:
    """One page of rows, and the cursor of the next."""
    if query["cursor"]:
        rows = rows.filter(pk__lt=query["cursor"])
    found, limit = list(rows.order_by("-pk")[: query["limit"] + 1]), query["limit"]
    return found[:limit], found[limit - 1].pk if len(found) > limit else None


def parsed(shape: type[Serializer], data: object) -> dict[str, Any]:
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def page(request: Request, results: list[Any], cursor: int | str | None) -> Response:
    """`cursor` is where the next page starts, if there is one."""
    address = cursor and replace_query_param(request.build_absolute_uri(), "cursor", cursor)
    return Response({"results": results, "next": address})


@cache
def page_shape(item: type[Serializer]) -> Serializer:
    fields = {"results": item(many=True), "next": serializers.URLField(allow_null=True)}
    return inline_serializer(item.__name__.removesuffix("Shape") + "Page", fields)
