from typing import Any, ClassVar

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Now


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> JobQuerySet:
        return self.filter(status__in=[Job.Status.QUEUED, Job.Status.RUNNING])

    def due(self) -> JobQuerySet:
        """Queued, and not waiting for a later try."""
        has_waited = Q(not_before=None) | Q(not_before__lte=Now())
        # An import that overtook an interrupted one would later be written over by it.
        interrupted = Job.objects.filter(
            kind="import", status=Job.Status.QUEUED, not_before__isnull=False, id__lt=OuterRef("id")
        )
        is_next = ~Q(kind="import") | ~Exists(interrupted)
        return self.filter(has_waited, is_next, status=Job.Status.QUEUED)

    def end_attempt(self, status: Job.Status, **fields: Any) -> int:
        finished_at = Now() if status in Job.ENDINGS else None
        fields = _without_nul(fields)
        return self.update(
            status=status, activity="", leased_until=None, finished_at=finished_at, **fields
        )


def _without_nul(value: Any) -> Any:
    """A job's report may quote a damaged file, and PostgreSQL stores no text with a NUL in it."""
    if isinstance(value, str):
        return value.replace("\0", "")
    if isinstance(value, dict):
        return {_without_nul(key): _without_nul(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nul(each) for each in value]
    return value


class Job(models.Model):
    """Background work. The row is the truth; a Celery message only wakes a worker."""

    class Status(models.TextChoices):
        DRAFT = "draft", "Not confirmed"
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ENDINGS = (Status.DONE, Status.FAILED, Status.CANCELLED)

    kind = models.CharField(max_length=20)
    payload = models.JSONField(default=dict)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    activity = models.CharField(max_length=300, blank=True)
    progress = models.FloatField(default=0)
    result = models.JSONField(default=dict)
    # Why it failed or waits for another try, or how far it came before it was cancelled.
    error = models.TextField(blank=True)
    cancel_requested = models.BooleanField(default=False, db_default=False)
    # Also identifies the lease: a worker whose attempt is not the latest has lost it.
    attempts = models.PositiveIntegerField(default=0)
    # How many attempts ended with the death of their process, which mostly means too little memory.
    kills = models.PositiveIntegerField(default=0)
    not_before = models.DateTimeField(null=True)
    leased_until = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["status", "kind"])]
        constraints = [
            models.UniqueConstraint(
                fields=["kind"], condition=Q(status="running"), name="one_running_job_of_a_kind"
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind.capitalize()} {self.pk}"

    @property
    def is_finished(self) -> bool:
        return self.status in self.ENDINGS


class KindManager(models.Manager[Any]):
    def get_queryset(self) -> models.QuerySet[Any]:
        return super().get_queryset().filter(kind=self.model.KIND)


class KindOfJob(Job):
    """Gives one kind of job a page and permissions of its own."""

    KIND: ClassVar[str]

    objects: ClassVar[KindManager] = KindManager()

    class Meta:
        proxy = True
        default_permissions = ()
