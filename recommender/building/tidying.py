"""Removing what crashes and time leave behind."""

from collections.abc import Iterable
from datetime import timedelta

from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.db.models import Max
from django.utils import timezone

from catalog.core import folders
from catalog.imports import rejected, uploads
from catalog.imports.models import Import
from catalog.jobs.models import Job
from catalog.search import models as search
from recommender import models
from recommender.building import sharing

# A file that no row names may be one that is about to be named.
UNCLAIMED_LIFE = timedelta(hours=3)
RECORD_LIFE = timedelta(days=30)


def tidy() -> None:
    _remove_folders(models.FOLDER_KIND, models.Build.objects.values_list("folder", flat=True))
    _remove_folders(search.FOLDER_KIND, search.SearchIndex.objects.values_list("folder", flat=True))
    text_folders = models.TextModel.objects.values_list("folder", "vectors_folder").first()
    _remove_folders(models.TEXT_FOLDER_KIND, text_folders or ())
    _remove_folders(sharing.KIND, needed=())

    waiting = Import.objects.filter(finished_at=None).values_list("payload", flat=True)
    needed = {file["path"] for payload in waiting for file in payload["files"]}
    for path in uploads.stored_paths():
        if path not in needed and _is_older(path, UNCLAIMED_LIFE):
            default_storage.delete(path)
    # Rejected rows may hold the numbers of a library's borrowers.
    for path in rejected.stored_paths():
        if _is_older(path, RECORD_LIFE):
            default_storage.delete(path)

    latest = Job.objects.values("kind").annotate(last=Max("id")).values("last")
    old = Job.objects.filter(finished_at__lt=timezone.now() - RECORD_LIFE)
    old.exclude(kind=Import.KIND).exclude(id__in=latest).delete()
    Session.objects.filter(expire_date__lt=timezone.now()).delete()


def _remove_folders(kind: str, needed: Iterable[str]) -> None:
    kept = {f"{kind}/{name}.zip" for name in needed}
    for path in folders.stored_paths(kind):
        if path not in kept and _is_older(path, UNCLAIMED_LIFE) and not folders.is_foreign(path):
            default_storage.delete(path)


def _is_older(path: str, life: timedelta) -> bool:
    try:
        return default_storage.get_modified_time(path) < timezone.now() - life
    except FileNotFoundError:
        return False
