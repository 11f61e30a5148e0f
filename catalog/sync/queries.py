"""The reads of the journal that requests make."""

from typing import Any

from django.db.models import QuerySet

from catalog.core.prepared import Span, prepared
from catalog.sync.models import Change


@prepared
def changes_after(reader_id: int, after: int, span: Span) -> QuerySet[Change, Any]:
    later = Change.objects.filter(reader=reader_id, number__gt=after).order_by("number")
    return later.values_list("kind", "key", "number")[span]
