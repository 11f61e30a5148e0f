"""The worker's part: it claims a job, starts a process for it, and sees how that ends."""

import logging
import signal
from typing import Any

from celery import shared_task
from django.db import DatabaseError, connection

from catalog.core import bulk
from catalog.jobs import lease, processes, queue, retries
from catalog.jobs.models import Job

# The jobs whose processes this worker is waiting for.
_watched: set[int] = set()

logger = logging.getLogger(__name__)


@shared_task
def run_job(job_id: int) -> None:
    if processes.stopping.is_set() or (job := lease.claim(job_id)) is None:
        return
    connection.close()
    _watched.add(job.id)
    try:
        status = processes.call("catalog.jobs.queue.run_claimed", job.id, job.attempts)
        _end_if_still_held(job, _outcome(job, status))
    finally:
        _watched.discard(job.id)
    queue.wake_waiting()


def sweep() -> None:
    queue.note_worker_alive()
    retries.requeue_expired(_watched.copy())
    queue.wake_waiting()
    if not Job.objects.unfinished().filter(kind="import").exists():
        bulk.checkpoint()


def _outcome(job: Job, status: int) -> dict[str, Any]:
    """For a job whose process has ended without recording how."""
    if processes.stopping.is_set() or status == -signal.SIGTERM:
        return {"status": Job.Status.QUEUED}
    if status < 0:
        logger.warning("%s was killed: %s.", job, signal.strsignal(-status))
        return retries.after_kill(job)
    return retries.after_outage(job, "Its process ended early. The site's log says why.")


def _end_if_still_held(job: Job, outcome: dict[str, Any]) -> None:
    """Waits for a database that is down, or the lease would run out and count as a kill."""
    while True:
        try:
            lease.held(job).end_attempt(**outcome)
        except DatabaseError:
            connection.close()
            if not processes.stopping.wait(2):
                continue
        return
