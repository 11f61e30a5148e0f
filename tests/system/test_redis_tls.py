"""A Redis server that speaks only TLS, as hosted ones do."""

import pytest

from tests.support import services
from tests.support.services import wait_until
from tests.support.site import RealSite

pytestmark = [pytest.mark.database, pytest.mark.services_only]


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    file = tmp_path_factory.mktemp("tls") / "redis.pem"
    services.make_certificate(file)
    server = services.Redis(file)
    yield server
    server.kill()


def test_a_site_runs_its_jobs_and_cache_on_it(redis):
    site = RealSite(REDIS_URL=f"{redis.url}/0", SSL_CERT_FILE=str(redis.certificate))
    with site.serving():
        site.ask("enqueue('mail', {'readers': []}).id", "from catalog.jobs.queue import enqueue")
        wait_until(lambda: site.query("SELECT id FROM jobs_job WHERE status = 'done'"))
        assert '"worker": true' in site.fetch("/healthz?strict")
        assert "WARNING" not in site.output and "ERROR" not in site.output


@pytest.mark.parametrize(
    ("host", "options", "works"),
    [
        ("127.0.0.1", "", False),
        ("127.0.0.1", "?ssl_ca_certs={}", True),
        ("127.0.0.1", "?ssl_ca_certs={}&ssl_cert_reqs=CERT_REQUIRED", True),
        ("127.0.0.1", "?ssl_cert_reqs=none", True),
        ("localhost", "?ssl_ca_certs={}", False),
    ],
)
def test_the_broker_and_the_cache_agree_on_which_certificates_pass(redis, host, options, works):
    site = RealSite(REDIS_URL=f"rediss://{host}:{redis.port}/1{options.format(redis.certificate)}")
    trying = """
from bookrec.celery import app
from django.core.cache import cache
def fault(action):
    try:
        action()
    except Exception as error:
        return str(error)
faults = [fault(lambda: app.send_task("nothing")), fault(lambda: cache.shared.get("nothing"))]
"""
    for fault in site.ask("faults", after=trying):
        assert fault is None if works else "CERTIFICATE_VERIFY_FAILED" in fault
