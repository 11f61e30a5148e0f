import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from catalog.imports import rejected, uploads
from catalog.imports.reading.limits import MAX_FILES
from catalog.jobs.models import Job, KindOfJob

MAX_SCALE = 100
# What the operator chooses for an import, besides its columns.
OPTIONS = ("public_readers", "source", "scale", "unrated", "complete", "background")
DRAFT_LIFE = timedelta(days=1)


class Import(KindOfJob):
    """A job that imports files."""

    KIND = "import"

    class Meta:
        proxy = True

    @property
    def file_names(self) -> str:
        names = ", ".join(file["name"] for file in self.payload["files"])
        return str(self.payload.get("download", names))

    @property
    def questions(self) -> dict[str, str]:
        """What it stopped to ask, if it waits for an answer."""
        return dict(self.result.get("questions", {})) if self.status == self.Status.DRAFT else {}

    @property
    def warnings(self) -> list[str]:
        return [without_options(each) for each in self.result.get("warnings", ())]

    @property
    def has_rejected_rows(self) -> bool:
        """Whether their file is still kept."""
        path = self.result.get("rejected_path")
        return bool(path) and default_storage.exists(path)


class Schedule(models.Model):
    """An import that repeats, from a folder or an address."""

    class Interval(models.IntegerChoices):
        HOURLY = 1, "Every hour"
        FOUR_TIMES_A_DAY = 6, "Every six hours"
        DAILY = 24, "Every day"
        WEEKLY = 168, "Every week"

    # As it may be shown: an address's login and query are masked.
    location = models.TextField()
    # The whole address, if it has either. Backups leave it out.
    secret_address = models.TextField(blank=True, default="")
    every_hours = models.PositiveSmallIntegerField(choices=Interval, default=Interval.DAILY)
    is_paused = models.BooleanField(default=False)
    next_run_at = models.DateTimeField()
    # For one run out of turn, after a file was found half written.
    retry_at = models.DateTimeField(null=True)

    # These three go into each import's payload.
    options = models.JSONField(default=dict)
    layouts = models.JSONField(default=list)
    answered = models.JSONField(default=list)

    last_run_at = models.DateTimeField(null=True)
    # Why the last run imported nothing: for a good reason, or for a bad one.
    remark = models.TextField(blank=True)
    problem = models.TextField(blank=True)
    last_import = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="+")
    # The `version` and `digests` of that import's files, which tell whether they have changed.
    seen = models.JSONField(default=dict)

    class Meta:
        verbose_name = "scheduled import"
        default_permissions = ()

    def __str__(self) -> str:
        return self.location

    def run_after(self, now: datetime) -> datetime:
        """Runs that were missed are not made up for, and the hour is kept as the clocks change."""
        interval, planned = timedelta(hours=self.every_hours), timezone.localtime(self.next_run_at)
        planned += max(0, (now - planned) // interval) * interval
        while planned <= now:
            planned += interval
        return planned

    def learn_from(self, done: Import) -> None:
        """Take on how it read its files, and what the operator accepted. The caller saves."""
        layouts = done.result.get("layouts", [])
        headers = [each["header"] for each in layouts]
        others = [each for each in self.layouts if each["header"] not in headers]
        self.layouts = [*layouts, *others][:MAX_FILES]
        self.answered = done.result.get("answered", [])


class Background(models.Model):
    """Data from elsewhere that informs the lists. Nobody sees its books, readers or ratings."""

    title = models.CharField(max_length=100)
    books = models.PositiveIntegerField()
    ratings = models.PositiveIntegerField()
    imported_at = models.DateTimeField(auto_now_add=True)
    # All that is kept of it, as a NumPy .npz. Nothing here can make it again, so it is no build.
    digest = models.BinaryField()

    class Meta:
        verbose_name_plural = "background"
        default_permissions = ()

    def __str__(self) -> str:
        return self.title


def without_options(message: str) -> str:
    """Messages name the command's options in brackets. In the admin those are fields."""
    return re.sub(r" \(--.*?\)", "", message)


def import_payload(
    files: Sequence[File[Any]],
    *,
    public_readers: bool = False,
    source: str = "",
    scale: int | None = None,
    unrated: str = "",
    columns: dict[str, dict[str, str]] | None = None,
    optional: Sequence[str] = (),
    unopened: Sequence[str] = (),
    complete: bool = False,
    background: bool = False,
    yes: bool = False,
) -> dict[str, Any]:
    """Store the files, and describe the job that imports them.

    `unopened` names what else was in their folder, and `yes` answers every question.
    """
    return {
        "files": uploads.store(files, optional),
        "public_readers": public_readers,
        "source": source,
        "scale": scale,
        "unrated": unrated,
        "columns": columns or {},
        "unopened": list(unopened),
        "complete": complete,
        "background": background,
        "yes": yes,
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
