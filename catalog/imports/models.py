from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.core.files import File
from django.db.models.functions import Now

from catalog.imports import uploads
from catalog.jobs.models import Job, KindOfJob

MAX_SCALE = 100
DRAFT_LIFE = timedelta(days=1)


class Import(KindOfJob):
    """A job that imports files."""

    KIND = "import"

    class Meta:
        proxy = True

    @property
    def file_names(self) -> str:
        return ", ".join(entry["name"] for entry in self.payload["files"])


def import_payload(
    files: Sequence["File[Any]"],
    *,
    public_readers: bool = False,
    source: str = "",
    scale: int | None = None,
    unrated: str = "",
    columns: dict[str, dict[str, str]] | None = None,
    optional: Sequence[str] = (),
) -> dict[str, Any]:
    """Store the files, and describe the job that imports them."""
    return {
        "files": uploads.store(files, optional),
        "public_readers": public_readers,
        "source": source,
        "scale": scale,
        "unrated": unrated,
        "columns": columns or {},
    }


def discard_finished_uploads() -> None:
    """Uploads may name a library's borrowers, so they go once no attempt can need them."""
    drafts = Import.objects.filter(status=Job.Status.DRAFT, created_at__lt=Now() - DRAFT_LIFE)
    drafts.update(status=Job.Status.FAILED, error="It was never confirmed.", finished_at=Now())
    finished = Import.objects.filter(finished_at__isnull=False)
    for job in finished.exclude(payload__has_key="discarded"):
        uploads.discard(job.payload["files"])
        finished.filter(id=job.id).update(payload=job.payload | {"discarded": True})
