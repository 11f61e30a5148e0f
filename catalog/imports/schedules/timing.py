"""Starting the schedules that are due, and telling of those that need the operator."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from catalog.imports.models import Schedule
from catalog.jobs import queue
from catalog.jobs.models import Job

JOB_KIND = "fetch"


def start_due() -> None:
    now = timezone.now()
    due = Schedule.objects.filter(Q(next_run_at__lte=now) | Q(retry_at__lte=now), is_paused=False)
    for schedule in due:
        with transaction.atomic():
            # Of several workers, only one finds it still due.
            row = due.filter(id=schedule.id)
            if row.update(next_run_at=schedule.run_after(now), retry_at=None):
                run_now(schedule)


def run_now(schedule: Schedule) -> None:
    payload = {"schedule": schedule.id}
    if not Job.objects.unfinished().filter(kind=JOB_KIND, payload=payload).exists():
        queue.enqueue(JOB_KIND, payload)


def describe_problems() -> list[str]:
    """Anyone may read the health check, so these name no folder or address."""
    active = Schedule.objects.filter(is_paused=False)
    checks = {
        "is waiting for an answer": Q(last_import__status=Job.Status.DRAFT),
        "has failed": ~Q(problem="") | Q(last_import__status=Job.Status.FAILED),
    }
    return [
        f"A scheduled import {what}. See Scheduled imports in the admin."
        for what, holds in checks.items()
        if active.filter(holds).exists()
    ]
