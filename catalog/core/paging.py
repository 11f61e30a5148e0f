"""Paging by id, which rows that come and go do not disturb."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet

from catalog.core.prepared import Span, prepared


@prepared
def newest_rows(
    before: int, span: Span, rows: Callable[..., QuerySet[Any]], *of: Any
) -> QuerySet[Any]:
    return rows(*of).filter(pk__lt=before).order_by("-pk")[span]
