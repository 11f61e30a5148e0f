"""Removing what crashes and time leave behind."""

from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta

from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.db.models import Max
from django.utils import timezone

from catalog.imports import uploads
from catalog.imports.models import Import
from catalog.jobs.models import Job
from catalog.search import models as search
from recommender import models, sharing

# A file that no row names may be one that is about to be named.
UNCLAIMED_LIFE = timedelta(hours=3)
RECORD_LIFE = timedelta(days=30)


def tidy() -> None:
    for kind, model in {
        models.FOLDER_KIND: models.Build,
        search.FOLDER_KIND: search.Snapshot,
    }.items():
        names = model._default_manager.values_list("folder", flat=True)
        _remove_files(kind, UNCLAIMED_LIFE, {f"{kind}/{name}.zip" for name in names})
    waiting = Import.objects.filter(finished_at=None).values_list("payload", flat=True)
    needed = {entry["path"] for payload in waiting for entry in payload["files"]}
    _remove_files(uploads.FOLDER, UNCLAIMED_LIFE, needed)
    _remove_files(sharing.KIND, UNCLAIMED_LIFE)
    # Rejected rows may name a library's borrowers.
    _remove_files("reports", RECORD_LIFE)

    latest = Job.objects.values("kind").annotate(last=Max("id")).values("last")
    old = Job.objects.filter(finished_at__lt=timezone.now() - RECORD_LIFE)
    old.exclude(kind=Import.KIND).exclude(id__in=latest).delete()
    Session.objects.filter(expire_date__lt=timezone.now()).delete()


def _remove_files(folder: str, life: timedelta, needed: Collection[str] = ()) -> None:
    with suppress(FileNotFoundError):
        for path in (f"{folder}/{name}" for name in default_storage.listdir(folder)[1]):
            if (
                path not in needed
                and default_storage.get_modified_time(path) < timezone.now() - life
            ):
                default_storage.delete(path)
