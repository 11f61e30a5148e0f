from datetime import timedelta

import psycopg
import pytest
from django.db import OperationalError
from django.utils import timezone

from catalog.jobs import lease, queue, tasks
from catalog.jobs.models import Job
from tests.support.services import wait_until


def count_runs(job, progress):
    return {"runs": job.result.get("runs", 0) + 1}


def fail(job, progress):
    raise OSError("Out of ink")


def lose_the_lease(job, progress):
    progress("Halfway", 0.5)
    wait_until(lambda: Job.objects.get(id=job.id).activity == "Halfway")
    expire()
    queue.requeue_expired()
    lease.claim(job.id)
    wait_until(lambda: progress(str(timezone.now())))


def lose_the_database(job, progress):
    raise OperationalError from psycopg.OperationalError("server closed the connection")


def expire():
    Job.objects.update(leased_until=timezone.now() - timedelta(seconds=1))


@pytest.fixture(autouse=True)
def handlers(site, settings):
    functions = (count_runs, fail, lose_the_lease, lose_the_database)
    settings.JOB_HANDLERS = {each.__name__: f"{__name__}.{each.__name__}" for each in functions}


def test_a_job_that_is_woken_twice_runs_once():
    job = queue.enqueue("count_runs", {})
    tasks.run_job(job.id)
    tasks.run_job(job.id)
    assert Job.objects.values_list("status", "result").get() == ("done", {"runs": 1})


def test_a_job_waits_for_its_own_kind_only():
    first, second, other = (queue.enqueue(kind, {}) for kind in ("fail", "fail", "count_runs"))
    assert [bool(lease.claim(job.id)) for job in (first, second, other)] == [True, False, True]


def test_a_failure_is_recorded():
    queue.run(queue.enqueue("fail", {}).id)
    assert Job.objects.values_list("status", "error").get() == ("failed", "OSError: Out of ink")


def test_the_sweep_requeues_a_dead_workers_job_but_not_for_ever():
    job = queue.enqueue("count_runs", {})
    for _ in range(len(queue.WAITS_AFTER_KILLS) + 1):
        Job.objects.update(not_before=None)
        assert lease.claim(job.id)
        tasks.sweep()
        assert Job.objects.get().status == "running"
        expire()
        tasks.sweep()
    assert Job.objects.values_list("status", "kills").get() == ("failed", 5)


def test_a_worker_that_lost_its_lease_stops_and_leaves_the_job_alone():
    queue.run(queue.enqueue("lose_the_lease", {}).id)
    assert Job.objects.values_list("status", "attempts").get() == ("running", 2)


def test_a_job_that_loses_its_database_is_tried_again():
    job = queue.enqueue("lose_the_database", {})
    queue.run(job.id)
    assert Job.objects.values_list("status", "kills").get() == ("queued", 0)
    assert not lease.claim(job.id)
    Job.objects.update(not_before=timezone.now() - timedelta(seconds=1))
    assert lease.claim(job.id)
