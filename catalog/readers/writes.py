from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, QuerySet

from catalog.core.locks import lock_site, reader_write
from catalog.readers.models import Device, Follow, Invitation, Reader, Source, Standing
from catalog.readers.visibility import Visibility
from catalog.site.models import record_change, record_reader_change
from catalog.sync import journal
from catalog.sync.models import Kind

BAD_INVITATION = "That invitation is unknown, used up or out of date."


@reader_write
def update_profile(reader: Reader, /, **changes: Any) -> None:
    """Any of `visibility`, `new_authors_only`, `age_band` and `country`. The rest stays."""
    unapproved = reader.followers.filter(is_approved=False)
    if "visibility" in changes:
        journal.reserve_with(reader.id, unapproved.values_list("follower", flat=True))
    reader.refresh_from_db()
    before = (reader.age, reader.location)
    was_public = reader.visibility == Visibility.PUBLIC
    for name in journal.accept(reader.id, Kind.PROFILE, reader.id, changes):
        setattr(reader, name, changes[name])
    reader.save(update_fields=["visibility", "new_authors_only", "age", "location"])
    is_public = reader.visibility == Visibility.PUBLIC
    if was_public != is_public:
        # These follows have just begun to work, or have become requests again.
        journal.touch(Kind.FOLLOW, unapproved.values_list("follower", "followed"))
        journal.touch(Kind.FOLLOWER, unapproved.values_list("followed", "follower"))
    if was_public != is_public or before != (reader.age, reader.location):
        record_reader_change()


@reader_write
def set_email(reader: Reader, email: str) -> None:
    reader.email = email.lower()
    reader.save(update_fields=["email"])
    journal.touch(Kind.PROFILE, [(reader.id, reader.id)])


def set_password(reader: Reader, password: str | None) -> None:
    """Whoever knew the old password may hold a token, so every device must log in again."""
    reader.set_password(password)
    with transaction.atomic():
        reader.save(update_fields=["password"])
        reader.devices.all().delete()


def spend_invitation(code: str) -> None:
    if not Invitation.objects.usable(code).update(uses_left=F("uses_left") - 1):
        raise ValidationError(BAD_INVITATION)


@lock_site()
def set_standing(readers: QuerySet[Reader], standing: Standing) -> int:
    count = readers.exclude(standing=standing).update(standing=standing)
    if count:
        record_change(bulk=True)
    return count


@reader_write
def add_device(reader: Reader, name: str) -> str:
    """Returns its token."""
    # For its first sync. Undated, so that a choice made offline before this is not stale.
    journal.touch(Kind.PROFILE, [(reader.id, reader.id)])
    return str(Device.objects.create(reader, name=name)[1])


def revoke_device(reader: Reader, device_id: int) -> None:
    reader.devices.filter(id=device_id).delete()


@lock_site()
def make_private(sources: QuerySet[Source]) -> int:
    """For data that was declared public by mistake. Returns how many readers changed."""
    readers = Reader.objects.filter(source__in=sources).exclude(visibility=Visibility.PRIVATE)
    follows = Follow.objects.filter(followed__in=readers)
    journal.touch(Kind.FOLLOW, follows.values_list("follower", "followed"))
    count = readers.update(visibility=Visibility.PRIVATE)
    record_change(bulk=True)
    return count
