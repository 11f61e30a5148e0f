"""What the staff may do to an account, and that somebody is always left to run the site."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError

from catalog.core.locks import lock_site
from catalog.readers.models import Reader
from catalog.site.models import record_change

ONLY_ADMINISTRATOR = "That would shut out the only administrator. Make another one first."


def is_administrator(user: object) -> bool:
    return isinstance(user, Reader) and user.is_superuser


def may_manage(user: object, account: Reader) -> bool:
    """Whoever can set an account's password has its rights."""
    if is_administrator(user):
        return True
    return not (account.is_staff or account.is_superuser or account.groups.exists())


@contextmanager
def keeping_an_administrator() -> Iterator[None]:
    """Undoes and refuses a change after which no administrator could log in to the admin."""
    able = Reader.objects.administrators().filter(is_active=True, is_staff=True)
    able = able.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    with lock_site():
        had_one = able.exists()
        yield
        if had_one and not able.exists():
            raise ValidationError(ONLY_ADMINISTRATOR)


@keeping_an_administrator()
def save_access(account: Reader) -> None:
    """Save whether it is active, staff and superuser."""
    was_active = Reader.objects.filter(id=account.id, is_active=True).exists()
    account.save(update_fields=["is_active", "is_staff", "is_superuser"])
    if account.is_active != was_active:
        # Switching it on again must not let back in whoever it was switched off for.
        _log_out_everywhere(account)
        record_change(bulk=True)


def _log_out_everywhere(account: Reader) -> None:
    account.devices.all().delete()
    theirs = [
        session.pk
        for session in Session.objects.iterator()
        if session.get_decoded().get(SESSION_KEY) == str(account.id)
    ]
    Session.objects.filter(pk__in=theirs).delete()
