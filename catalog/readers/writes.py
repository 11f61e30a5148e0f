from django.db import transaction
from django.db.models import QuerySet

from catalog.readers.hints import AGE_BANDS
from catalog.readers.models import Reader, Source
from catalog.readers.visibility import Visibility
from catalog.site.models import record_change


@transaction.atomic
def set_visibility(reader: Reader, visibility: str) -> None:
    if reader.visibility != visibility:
        reader.visibility = visibility
        reader.save(update_fields=["visibility"])
        if visibility == Visibility.PUBLIC:
            reader.followers.update(is_approved=True)
        record_change()


@transaction.atomic
def update_profile(
    reader: Reader,
    *,
    visibility: str | None = None,
    new_authors_only: bool | None = None,
    age_band: str | None = None,
    country: str | None = None,
) -> None:
    """What is not given stays. An empty hint is forgotten."""
    if visibility is not None:
        set_visibility(reader, visibility)
    if new_authors_only is not None:
        reader.new_authors_only = new_authors_only
    if age_band is not None:
        reader.age = AGE_BANDS.get(age_band)
    if country is not None:
        reader.location = country
    reader.save(update_fields=["new_authors_only", "age", "location"])
    if age_band is not None or country is not None:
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
