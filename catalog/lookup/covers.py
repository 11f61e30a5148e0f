"""Covers are fetched once, by a job, and served from the site's storage."""

import hashlib
from contextlib import suppress

from django.core.files.storage import default_storage
from django.db import OperationalError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from catalog.core.locks import write_transaction
from catalog.core.prepared import prepared
from catalog.lookup.facts import COVERS_URL
from catalog.lookup.models import Cover
from catalog.site.models import Site


def is_allowed(site: Site, address: str) -> bool:
    """Whether the operator has agreed to fetch this cover."""
    if site.show_publisher_covers:
        return bool(address)
    return site.use_open_library and is_open_librarys(address)


def is_open_librarys(address: str) -> bool:
    return address.startswith(f"{COVERS_URL}/")


def signature(book_id: int, address: str) -> str:
    """A part of the cover's link, which only those who were shown the book can know."""
    return salted_hmac("cover", f"{book_id} {address}", algorithm="sha256").hexdigest()[:20]


def image_at(address: str) -> bytes | Cover.Status:
    """The stored JPEG, or why there is none. One that is yet to be fetched is queued."""
    key, now = hashlib.sha256(address.encode()).hexdigest()[:32], timezone.now()
    for cover in _with_key(key):
        if cover.status == Cover.Status.STORED:
            # A backup holds no covers, so after a restore they are fetched again.
            with suppress(FileNotFoundError), default_storage.open(cover.path) as file:
                return bytes(file.read())
        elif cover.status == Cover.Status.WANTED or cover.not_before > now:
            return Cover.Status(cover.status)
    wanted = {"address": address, "status": Cover.Status.WANTED, "failures": 0, "not_before": now}
    # Reading must go on when nothing can be written.
    with suppress(OperationalError), write_transaction():
        Cover.objects.update_or_create(wanted, key=key)
    return Cover.Status.WANTED


def due() -> QuerySet[Cover]:
    return Cover.objects.filter(status=Cover.Status.WANTED, not_before__lte=timezone.now())


@prepared
def _with_key(key: str) -> QuerySet[Cover]:
    return Cover.objects.filter(key=key)
