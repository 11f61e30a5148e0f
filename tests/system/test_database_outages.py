"""A running site whose PostgreSQL refuses, hangs and restarts."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import pytest

from bookrec.runtime.postgresql.base import POOL_SIZE
from tests.support import services
from tests.support.outages import Relay
from tests.support.site import RealSite

pytestmark = [pytest.mark.database, pytest.mark.services_only]
PATHS = ["/healthz", "/", "/api/v1/books/?q=emma"]
WEB_PROCESS = """
from concurrent.futures import ThreadPoolExecutor
from django.db import close_old_connections, connection
import bookrec.wsgi

def request(_):
    process = connection.cursor().execute("SELECT pg_backend_pid(), pg_sleep(0.1)").fetchone()[0]
    close_old_connections()
    return process
"""


@pytest.fixture(scope="module")
def running():
    site = RealSite(BOOKREC_API_RATE="off")
    port = urlsplit(site.env["DATABASE_URL"]).port
    relay = Relay(port)
    site.env["DATABASE_URL"] = site.env["DATABASE_URL"].replace(f":{port}/", f":{relay.port}/")
    with site.serving():
        yield site, relay
    relay.refuse()


def statuses(site, visitors=1):
    """Each visitor asks for every path at once, and gives up after ten seconds."""
    with (
        httpx.Client(base_url=site.url, trust_env=False, timeout=10) as web,
        ThreadPoolExecutor(visitors * len(PATHS)) as pool,
    ):
        return {answer.status_code for answer in pool.map(web.get, PATHS * visitors)}


def test_threads_that_come_and_go_share_one_pool(running):
    site, _ = running
    used = site.ask("len(set(ThreadPoolExecutor(48).map(request, range(48))))", WEB_PROCESS)
    assert 1 < used <= POOL_SIZE


def test_a_restart_leaves_no_dead_connection_in_use(running):
    site, relay = running
    assert statuses(site, 25) == {200}
    relay.refuse()
    relay.mend()
    assert statuses(site) == {200}


@pytest.mark.parametrize("fault", [Relay.refuse, Relay.hang])
def test_an_outage_is_answered_and_loses_no_job(running, fault):
    site, relay = running
    later = (
        "Job.objects.create(kind='reindex', not_before=timezone.now() + timedelta(seconds=3)).id"
    )
    job = site.ask(later, "from datetime import timedelta\nfrom django.utils import timezone")
    fault(relay)
    try:
        assert statuses(site, 20) == {503}
        # By now no connection is open, so these wait for a new one.
        assert statuses(site) == {503}
    finally:
        relay.mend()
    services.wait_until(lambda: statuses(site) == {200})
    services.wait_until(
        lambda: site.query(f"SELECT status FROM jobs_job WHERE id = {job}") == [("done",)]
    )
