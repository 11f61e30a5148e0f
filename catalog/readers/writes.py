from django.db import transaction
from django.db.models import QuerySet

from catalog.readers.models import Reader, Source, Visibility
from catalog.site.models import record_change


@transaction.atomic
def set_visibility(reader: Reader, visibility: str) -> None:
    if reader.visibility != visibility:
        reader.visibility = visibility
        reader.save(update_fields=["visibility"])
        record_change()


@transaction.atomic
def set_password(reader: Reader, password: str | None) -> None:
    """Whoever knew the old password may hold a token, so every device must log in again."""
    reader.set_password(password)
    reader.save(update_fields=["password"])
    reader.auth_token_set.all().delete()  # type: ignore[attr-defined]


@transaction.atomic
def delete_readers(readers: QuerySet[Reader]) -> None:
    readers.delete()
    record_change()


@transaction.atomic
def make_private(sources: QuerySet[Source]) -> int:
    """For data that was declared public by mistake. Returns how many readers changed."""
    readers = Reader.objects.filter(source__in=sources).exclude(visibility=Visibility.PRIVATE)
    count = readers.update(visibility=Visibility.PRIVATE)
    record_change(bulk=True)
    return count
