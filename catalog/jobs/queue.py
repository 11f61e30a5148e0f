"""Queueing, running and recovering jobs."""

import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from celery import current_app
from django.conf import settings
from django.core.cache import cache
from django.db import DatabaseError, connection, transaction
from django.db.models import Min
from django.db.models.functions import Now
from django.utils.module_loading import import_string
from kombu.exceptions import KombuError

from catalog.core.outages import describe_failure, is_disk_full, is_passing
from catalog.jobs.lease import Lease, LeaseLost, claim, holder_name
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress

# With the waits below, an outage must last a day before a job fails.
MAX_ATTEMPTS = 300
FIRST_WAIT, LONGEST_WAIT = timedelta(seconds=2), timedelta(minutes=5)
# After each kill. One more kill than there are waits fails the job.
WAITS_AFTER_KILLS = [timedelta(seconds=seconds) for seconds in (0, 10, 60, 300)]
WORKER_SILENCE_SECONDS = 20

Handler = Callable[[Job, Progress], dict[str, Any]]
Watcher = Callable[[str, float], None]

logger = logging.getLogger(__name__)


class JobError(Exception):
    """A failure whose message is meant for the operator, and needs no traceback."""


def enqueue(kind: str, payload: dict[str, Any]) -> Job:
    job = Job.objects.create(kind=kind, payload=payload)
    transaction.on_commit(lambda: _wake(job.id))
    return job


def confirm(draft: Job, payload: dict[str, Any]) -> None:
    drafts = Job.objects.filter(id=draft.id, status=Job.Status.DRAFT)
    if drafts.update(status=Job.Status.QUEUED, payload=payload):
        transaction.on_commit(lambda: _wake(draft.id))


def enqueue_once(kind: str) -> Job:
    """For work that reads the catalog as it finds it, so that one waiting job serves all."""
    waiting = Job.objects.filter(kind=kind, status=Job.Status.QUEUED, payload={})
    return waiting.first() or enqueue(kind, {})


def run(job_id: int, watcher: Watcher | None = None) -> None:
    """Run the job here, if it can be claimed."""
    job = claim(job_id)
    if job is None:
        return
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
    except LeaseLost:
        lease.release(Job.Status.QUEUED)
    except Exception as error:
        if is_passing(error) and job.attempts < MAX_ATTEMPTS:
            logger.warning("%s was interrupted, and will be tried again: %s", job, error)
            not_before = Now() + wait_after(job.attempts)
            lease.release(Job.Status.QUEUED, error=describe_failure(error), not_before=not_before)
        else:
            logger.error("%s failed: %s", job, error, exc_info=not is_disk_full(error))
            lease.release(Job.Status.FAILED, error=describe_failure(error))
    except BaseException:
        # The process is being stopped, which is no fault of the job's.
        lease.release(Job.Status.QUEUED)
        raise
    else:
        lease.release(Job.Status.DONE, result=result, progress=1)


def wait_after(attempts: int) -> timedelta:
    """How long a job that an outage interrupted waits: twice as long each time."""
    return min(FIRST_WAIT * (1 << min(attempts - 1, 20)), LONGEST_WAIT)


def requeue_expired() -> None:
    """A lease runs out when its process has died."""
    expired = Job.objects.filter(status=Job.Status.RUNNING, leased_until__lte=Now())
    for job in expired:
        kills = job.kills + 1
        error = f"Its process was killed ({kills} so far). The machine may be short of memory."
        same = expired.filter(id=job.id, attempts=job.attempts)
        ended = {"kills": kills, "error": error, "activity": "", "leased_until": None}
        if kills > len(WAITS_AFTER_KILLS):
            same.update(status=Job.Status.FAILED, finished_at=Now(), **ended)
        else:
            not_before = Now() + WAITS_AFTER_KILLS[job.kills]
            same.update(status=Job.Status.QUEUED, not_before=not_before, **ended)


def release_held_by(process_group: int) -> None:
    """Its processes are known to be dead, so their jobs need not wait for the lease to run out."""
    held = Job.objects.filter(status=Job.Status.RUNNING, holder=holder_name(process_group))
    try:
        held.update(leased_until=Now())
        requeue_expired()
    except DatabaseError as error:
        logger.warning("A stopped worker's jobs must wait for their leases: %s", error)
    finally:
        connection.close()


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
