"""Lists in pages. Each page's `next` is the address of the one that follows."""

from collections.abc import Callable
from typing import Any

from django.db.models import Model, QuerySet
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.core.structs import Url
from catalog.core.paging import newest_rows

PAGE_SIZE, MAX_PAGE_SIZE = 20, 100
CURSOR_HELP = "Taken from `next`; not to be made up."


class Page[T](Struct):
    results: list[T]
    next: Url | None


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


paged = extend_schema(parameters=[PageQuery])


def newest_page[M: Model](request: Request, rows: Callable[..., QuerySet[M]], *of: Any) -> Page[M]:
    """A page of `rows(*of)` by descending id, which rows that come and go do not disturb."""
    query = parsed(PageQuery, request.query_params)
    limit = query["limit"]
    found = newest_rows(query["cursor"] or 2**62, slice(limit + 1), rows, *of)
    cursor = found[limit - 1].pk if len(found) > limit else None
    return Page(found[:limit], next_url(request, cursor))


def ranked_page[T](request: Request, take: Callable[[slice], list[T]]) -> Page[T]:
    """A page by position in a list."""
    query = parsed(PageQuery, request.query_params)
    start, limit = query["cursor"], query["limit"]
    found = take(slice(start, start + limit + 1))
    cursor = start + limit if len(found) > limit else None
    return Page(found[:limit], next_url(request, cursor))


def next_url(request: Request, cursor: int | str | None) -> str | None:
    """`cursor` is where the next page starts, if there is one."""
    return replace_query_param(request.build_absolute_uri(), "cursor", cursor) if cursor else None
