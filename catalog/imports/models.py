from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models.functions import Now

from catalog.imports import rejected, uploads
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
        return ", ".join(file["name"] for file in self.payload["files"])

    @property
    def has_rejected_rows(self) -> bool:
        """Whether their file is still kept."""
        path = self.result.get("rejected_path")
        return bool(path) and default_storage.exists(path)


def import_payload(
    files: Sequence[File[Any]],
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


def undiscarded_uploads() -> set[str]:
    """Their paths. Only these tell an upload of an earlier release from a stranger's file."""
    kept = Import.objects.exclude(payload__has_key="discarded").values_list("payload", flat=True)
    return {file["path"] for payload in kept for file in payload["files"]}


def delete_files(job: Import) -> bool:
    """Its uploads and its rejected rows. False while it is queued or running, and needs them."""
    draft = Import.objects.filter(id=job.id, status=Job.Status.DRAFT)
    draft.update(status=Job.Status.FAILED, error="Its upload was deleted.", finished_at=Now())
    job.refresh_from_db()
    if not job.is_finished:
        return False
    discard_finished_uploads()
    rejected.delete(job.id)
    return True


def discard_finished_uploads() -> None:
    """Uploads may name a library's borrowers, so they go once no attempt can need them."""
    drafts = Import.objects.filter(status=Job.Status.DRAFT, created_at__lt=Now() - DRAFT_LIFE)
    drafts.update(status=Job.Status.FAILED, error="It was never confirmed.", finished_at=Now())
    finished = Import.objects.filter(finished_at__isnull=False)
    for job in finished.exclude(payload__has_key="discarded"):
        uploads.discard(job.payload["files"])
        finished.filter(id=job.id).update(payload=job.payload | {"discarded": True})
