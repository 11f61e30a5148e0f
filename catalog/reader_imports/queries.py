"""The reads of readers' imports that requests make."""

from django.db.models import QuerySet

from catalog.reader_imports.models import RowMatch, Upload
from catalog.readers.models import Reader


def uploads_of(reader: Reader) -> QuerySet[Upload]:
    return reader.uploads.defer("content").select_related("job")


def matches_of(reader: Reader, how: str | None) -> QuerySet[RowMatch]:
    return reader.matches.all() if how is None else reader.matches.filter(how=how)
