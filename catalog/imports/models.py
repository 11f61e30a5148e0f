from collections.abc import Sequence
from typing import Any, ClassVar

from django.core.files import File
from django.db import models

from catalog.imports import uploads
from catalog.jobs.models import Job

DEFAULT_SOURCE = "book-crossing"
MAX_SCALE = 100


class ImportManager(models.Manager["Import"]):
    def get_queryset(self) -> models.QuerySet["Import"]:
        return super().get_queryset().filter(kind=Import.KIND)


class Import(Job):
    """A job that imports files."""

    KIND = "import"

    objects: ClassVar[ImportManager] = ImportManager()

    class Meta:
        proxy = True

    @property
    def file_names(self) -> str:
        return ", ".join(entry["name"] for entry in self.payload["files"])


def import_payload(
    files: Sequence["File[Any]"],
    *,
    public_readers: bool,
    source: str | None = None,
    scale: int | None = None,
    optional: Sequence[str] = (),
) -> dict[str, Any]:
    """Store the files, and describe the job that imports them."""
    return {
        "files": uploads.store(files, optional),
        "public_readers": public_readers,
        "source": (source or DEFAULT_SOURCE).lower(),
        "scale": scale,
    }


def discard_finished_uploads() -> None:
    """Uploads may name a library's borrowers, so they go once no attempt can need them."""
    finished = Import.objects.filter(finished_at__isnull=False)
    for job in finished.exclude(payload__has_key="discarded"):
        uploads.discard(job.payload["files"])
        finished.filter(id=job.id).update(payload=job.payload | {"discarded": True})
