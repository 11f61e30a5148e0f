from contextlib import closing

import pytest
from django.db import OperationalError, connection

from bookrec.runtime.postgresql import base, silence
from catalog.core.outages import is_passing
from catalog.jobs import queue
from catalog.jobs.models import Job
from tests.support.outages import Relay

pytestmark = pytest.mark.services_only


@pytest.fixture
def relay(site, monkeypatch):
    monkeypatch.setattr(silence, "QUIET_SECONDS", 0.3)
    monkeypatch.setattr(silence, "FRESH_SECONDS", 0)
    monkeypatch.setattr(silence, "CONNECT_SECONDS", 2)
    relay = Relay(connection.settings_dict["PORT"])
    yield relay
    relay.refuse()


@pytest.fixture
def database(relay):
    with closing(base.DatabaseWrapper(connection.settings_dict | {"PORT": relay.port})) as database:
        database.ensure_connection()
        yield database


def test_a_slow_statement_is_left_to_finish(relay, database):
    assert database.cursor().execute("SELECT 7, pg_sleep(1.5)").fetchone()[0] == 7
    assert relay.accepted > 1


@pytest.mark.parametrize("fault", [Relay.hang, Relay.forget_connections, Relay.refuse])
def test_a_statement_that_nobody_answers_is_given_up(relay, database, fault):
    fault(relay)
    with pytest.raises(OperationalError) as failure:
        database.cursor().execute("SELECT 1")
    assert is_passing(failure.value)
    relay.mend()
    database.close_if_unusable_or_obsolete()
    assert database.cursor().execute("SELECT 7").fetchone() == (7,)


def be_cut_off(job, progress):
    connection.cursor().execute("SELECT pg_terminate_backend(pg_backend_pid())")


def test_a_job_whose_connection_is_cut_is_not_taken_for_killed(site, settings):
    settings.JOB_HANDLERS = {"cut": f"{__name__}.be_cut_off"}
    queue.run(Job.objects.create(kind="cut").id)
    connection.close()
    assert Job.objects.values_list("status", "kills").get() == ("queued", 0)
