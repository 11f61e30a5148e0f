from datetime import timedelta

import psycopg
import pytest
from django.db import OperationalError
from django.utils import timezone

from catalog.jobs import lease, queue, retries, tasks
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
    retries.requeue_expired()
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
    queue.run(job.id)
    queue.run(job.id)
    assert Job.objects.values_list("status", "result").get() == ("done", {"runs": 1})


def test_a_job_waits_for_its_own_kind_only():
    first, second, other = (queue.enqueue(kind, {}) for kind in ("fail", "fail", "count_runs"))
    assert [bool(lease.claim(job.id)) for job in (first, second, other)] == [True, False, True]


def test_a_failure_is_recorded():
    queue.run(queue.enqueue("fail", {}).id)
    assert Job.objects.values_list("status", "error").get() == ("failed", "OSError: Out of ink")


def test_the_sweep_requeues_a_dead_workers_job_but_not_for_ever():
    job = queue.enqueue("count_runs", {})
    for _ in range(len(retries.WAITS_AFTER_KILLS) + 1):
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


def test_each_outage_doubles_the_wait_up_to_a_limit_and_the_last_fails_the_job():
    job, waits = queue.enqueue("lose_the_database", {}), []
    for attempts in (0, 1, 2, 100, retries.MAX_ATTEMPTS - 1):
        Job.objects.update(attempts=attempts, not_before=None)
        queue.run(job.id)
        job.refresh_from_db()
        waits.append(job.not_before and round((job.not_before - job.started_at).total_seconds()))
    assert waits == pytest.approx([2, 4, 8, 300, None], abs=1)
    assert job.status == "failed"


@pytest.mark.parametrize(("kind", "overtakes"), [("import", False), ("mail", True)])
def test_only_an_import_waits_behind_an_interrupted_one(kind, overtakes):
    Job.objects.create(kind=kind, not_before=timezone.now() + timedelta(minutes=1))
    assert bool(lease.claim(Job.objects.create(kind=kind).id)) == overtakes


def test_a_kill_is_a_problem_until_a_job_of_its_kind_succeeds(client):
    def problems():
        queue.note_worker_alive()
        answer = client.get("/healthz?strict")
        assert (answer.status_code == 503) == bool(answer.json()["problems"])
        return " ".join(answer.json()["problems"])

    job = queue.enqueue("count_runs", {})
    for outcome in [*["being tried again"] * len(retries.WAITS_AFTER_KILLS), "given up"]:
        Job.objects.update(not_before=None)
        lease.claim(job.id)
        expire()
        retries.requeue_expired()
        assert "want of memory" in problems() and outcome in problems()
    queue.run(queue.enqueue("count_runs", {}).id)
    assert problems() == ""
