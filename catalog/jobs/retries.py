"""What becomes of a job that did not reach its end."""

import logging
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef
from django.db.models.functions import Now

from catalog.jobs.lease import held
from catalog.jobs.models import Job

# With the waits below, an outage must last a day before a job fails.
MAX_ATTEMPTS = 300
FIRST_WAIT, LONGEST_WAIT = timedelta(seconds=2), timedelta(minutes=5)
# After each kill. One more kill than there are waits fails the job.
WAITS_AFTER_KILLS = [timedelta(seconds=seconds) for seconds in (0, 5, 30, 120)]
# How long a job that was given up counts as a problem, unless a later one of its kind succeeds.
REMEMBERED = timedelta(days=7)

logger = logging.getLogger(__name__)


def after_outage(job: Job, error: str) -> dict[str, Any]:
    """The fields of a job that waits, twice as long each time."""
    if job.attempts >= MAX_ATTEMPTS:
        return {"status": Job.Status.FAILED, "error": error}
    wait = min(FIRST_WAIT * (1 << min(job.attempts - 1, 20)), LONGEST_WAIT)
    return {"status": Job.Status.QUEUED, "error": error, "not_before": Now() + wait}


def after_kill(job: Job) -> dict[str, Any]:
    kills = job.kills + 1
    if kills > len(WAITS_AFTER_KILLS):
        error = (
            f"Its process was killed {kills} times, most likely for want of memory, so it was "
            "given up. Give the machine or container more memory, and start it again."
        )
        return {"status": Job.Status.FAILED, "kills": kills, "error": error}
    return {
        "status": Job.Status.QUEUED,
        "kills": kills,
        "error": "Its process was killed, most likely for want of memory. It will be tried again.",
        "not_before": Now() + WAITS_AFTER_KILLS[job.kills],
    }


def requeue_expired(watched: Collection[int] = ()) -> None:
    """A lease runs out when its process has died. The caller knows better of `watched` jobs."""
    expired = Job.objects.filter(status=Job.Status.RUNNING, leased_until__lte=Now())
    for job in expired.exclude(id__in=watched):
        if (held(job) & expired).end_attempt(**after_kill(job)):
            logger.warning("%s has lost its process.", job)


def describe_kills() -> list[str]:
    """A sentence for each kind of job that is being killed, or was given up for that."""
    given_up = Job.objects.filter(
        status=Job.Status.FAILED,
        kills__gt=len(WAITS_AFTER_KILLS),
        finished_at__gt=Now() - REMEMBERED,
    )
    successes = Job.objects.filter(
        status=Job.Status.DONE, kind=OuterRef("kind"), finished_at__gt=OuterRef("finished_at")
    )
    killed = Job.objects.unfinished().filter(kills__gt=0) | given_up.filter(~Exists(successes))
    outcomes = {
        job.kind: "It was given up" if job.is_finished else "It is being tried again"
        for job in killed.only("kind", "status").order_by("id")
    }
    return [
        f"The {kind} job was killed, most likely for want of memory. {outcome}. "
        "The machine or container may need more."
        for kind, outcome in outcomes.items()
    ]
