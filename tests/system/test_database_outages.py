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


def test_a_crowd_opens_no_more_connections_than_the_pools_hold(running):
    site, relay = running
    others = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
    [(before,)] = site.query(others)
    for _ in range(3):
        assert statuses(site, 25) == {200}
    [(after,)] = site.query(others)
    assert before < after <= before + 4 * POOL_SIZE
    # The server restarts, and each of the many connections in the pools is dead.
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
