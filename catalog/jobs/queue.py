"""Queueing and running jobs."""

import logging
from collections.abc import Callable
from typing import Any

from celery import current_app
from django.conf import settings
from django.core.cache import cache
from django.db import transaction
from django.db.models import Min, Q
from django.utils.module_loading import import_string
from kombu.exceptions import KombuError

from catalog.core.outages import describe_failure, is_disk_full, is_passing
from catalog.jobs import retries
from catalog.jobs.lease import Lease, LeaseLost, claim
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress

WORKER_SILENCE_SECONDS = 20
NOTHING_SAVED = "Cancelled. Nothing had been saved."

Handler = Callable[[Job, Progress], dict[str, Any]]
Watcher = Callable[[str, float], None]

logger = logging.getLogger(__name__)


class JobError(Exception):
    """A failure whose message is meant for the operator, and needs no traceback."""


class JobCancelled(Exception):
    """The job has stopped as it was asked to. The message says how far it had come."""


class NeedsAnswer(Exception):
    """The job becomes a draft again, with `result`, until the operator confirms it."""

    def __init__(self, result: dict[str, Any]) -> None:
        self.result = result


def enqueue(kind: str, payload: dict[str, Any]) -> Job:
    job = Job.objects.create(kind=kind, payload=payload)
    transaction.on_commit(lambda: _wake(job.id))
    return job


def confirm(draft: Job, payload: dict[str, Any]) -> None:
    drafts = Job.objects.filter(id=draft.id, status=Job.Status.DRAFT)
    if drafts.update(status=Job.Status.QUEUED, payload=payload, result={}, cancel_requested=False):
        transaction.on_commit(lambda: _wake(draft.id))


def cancel(job: Job) -> None:
    """For kinds whose handler catches CancelRequested, and notes a result before it first writes.

    A job that has such a result is run once more, to tidy up.
    """
    row = Job.objects.filter(id=job.id)
    unbegun = Q(status=Job.Status.DRAFT) | Q(status=Job.Status.QUEUED, result={})
    row.filter(unbegun).end_attempt(Job.Status.CANCELLED, error=NOTHING_SAVED)
    row.unfinished().update(cancel_requested=True, not_before=None)


def enqueue_once(kind: str) -> Job:
    """For work that reads the catalog as it finds it, so that one waiting job serves all."""
    waiting = Job.objects.filter(kind=kind, status=Job.Status.QUEUED, payload={})
    return waiting.first() or enqueue(kind, {})


def run(job_id: int, watcher: Watcher | None = None) -> None:
    """Run the job here, if it can be claimed."""
    if job := claim(job_id):
        _run(job, watcher)


def run_claimed(job_id: int, attempt: int) -> None:
    """In the process that a worker has started for it."""
    claimed = Job.objects.filter(id=job_id, status=Job.Status.RUNNING, attempts=attempt)
    if job := claimed.first():
        _run(job, None)


def _run(job: Job, watcher: Watcher | None) -> None:
    lease = Lease(job)

    def report(activity: str, share: float) -> None:
        lease.report(activity, share)
        if watcher:
            watcher(activity, share)

    try:
        handler: Handler = import_string(settings.JOB_HANDLERS[job.kind])
        result = handler(job, Progress(report))
    except JobError as error:
        lease.release(Job.Status.FAILED, error=str(error))
    except JobCancelled as stop:
        lease.release(Job.Status.CANCELLED, error=str(stop))
    except NeedsAnswer as question:
        lease.release(Job.Status.DRAFT, result=question.result, progress=0)
    except LeaseLost:
        lease.release(Job.Status.QUEUED)
    except Exception as error:
        if is_passing(error) and job.attempts < retries.MAX_ATTEMPTS:
            logger.warning("%s was interrupted, and will be tried again: %s", job, error)
            lease.release(**retries.after_outage(job, describe_failure(error)))
        else:
            logger.error("%s failed: %s", job, error, exc_info=not is_disk_full(error))
            lease.release(Job.Status.FAILED, error=describe_failure(error))
    except BaseException:
        # The process is being stopped, which is no fault of the job's.
        lease.release(Job.Status.QUEUED)
        raise
    else:
        lease.release(Job.Status.DONE, result=result, progress=1)


def wake_waiting() -> None:
    """Wake a worker for the oldest queued job of each kind that is not running."""
    busy = Job.objects.filter(status=Job.Status.RUNNING).values("kind")
    waiting = Job.objects.due().exclude(kind__in=busy)
    for oldest in waiting.values("kind").annotate(job_id=Min("id")):
        _wake(oldest["job_id"])


def note_worker_alive() -> None:
    cache.set("worker-alive", True, WORKER_SILENCE_SECONDS)


def worker_is_alive() -> bool:
    return bool(cache.get("worker-alive"))


def _wake(job_id: int) -> None:
    try:
        current_app.send_task("catalog.jobs.tasks.run_job", [job_id], ignore_result=True)
    except (KombuError, OSError) as error:
        logger.warning("The broker is unreachable, so job %s waits for a sweep: %s", job_id, error)
