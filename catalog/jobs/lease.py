"""Holding a job while it runs."""

import logging
import threading
import time
from datetime import timedelta
from typing import Any

from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import F
from django.db.models.functions import Now

from catalog.jobs.models import Job, JobQuerySet

DURATION = timedelta(seconds=30)
RENEWAL_SECONDS = 5
PROGRESS_SECONDS = 0.5

logger = logging.getLogger(__name__)


class LeaseLost(Exception):
    """The job was given to another worker."""


class CancelRequested(Exception):
    """Raised once, where a job reports its progress. It may then tidy up."""


def claim(job_id: int) -> Job | None:
    """Start a job that is due, unless it is taken or another of its kind is running."""
    due = Job.objects.due().filter(id=job_id)
    try:
        with transaction.atomic():
            claimed = due.update(
                status=Job.Status.RUNNING,
                error="",
                not_before=None,
                attempts=F("attempts") + 1,
                started_at=Now(),
                leased_until=Now() + DURATION,
            )
            return Job.objects.get(id=job_id) if claimed else None
    except IntegrityError:
        return None


def held(job: Job) -> JobQuerySet:
    """Its row, for as long as this attempt is the one that runs."""
    return Job.objects.filter(id=job.id, status=Job.Status.RUNNING, attempts=job.attempts)


class Lease:
    """Renews a claimed job's lease, and saves its progress, from a thread of its own."""

    def __init__(self, job: Job) -> None:
        self._held = held(job)
        self._progress = ("", 0.0)
        self._lost = False
        self._is_cancelled = self._has_heard = job.cancel_requested
        self._released = threading.Event()
        self._thread = threading.Thread(target=self._renew_until_released, daemon=True)
        self._thread.start()

    def report(self, activity: str, share: float) -> None:
        if self._lost:
            raise LeaseLost
        if self._is_cancelled and not self._has_heard:
            self._has_heard = True
            raise CancelRequested
        self._progress = (activity[:300], share)

    def release(self, status: Job.Status, **fields: Any) -> None:
        self._released.set()
        self._thread.join()
        try:
            # The job may have ended because its connection did.
            if connection.connection and not connection.is_usable():
                connection.close()
            self._held.end_attempt(status, **fields)
        except DatabaseError as error:
            logger.warning("Could not record a job's end, so it will run again: %s", error)

    def _renew_until_released(self) -> None:
        saved, saved_at = self._progress, time.monotonic()
        while not self._released.wait(PROGRESS_SECONDS):
            if self._progress == saved and time.monotonic() - saved_at < RENEWAL_SECONDS:
                continue
            saved, saved_at = self._progress, time.monotonic()
            try:
                self._lost = not self._held.update(
                    activity=saved[0], progress=saved[1], leased_until=Now() + DURATION
                )
                self._is_cancelled = self._held.filter(cancel_requested=True).exists()
            except DatabaseError as error:
                logger.warning("Could not renew a job's lease: %s", error)
                connection.close()
        connection.close()
