import os
import shutil
from collections import Counter
from functools import partial
from pathlib import Path

import pytest
from django.core.cache import cache
from django.template.backends import jinja2
from django.test.signals import template_rendered
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import sync_playwright
from rest_framework.test import APIClient

from catalog.readers.models import Device, Reader
from recommender.text.choosing import DEFAULT_MODEL
from tests.support import data, services
from tests.support.prepared import check_prepared_queries  # noqa: F401

SHARED = Path(os.environ.get("BOOKREC_TEST_DATA") or Path(__file__).parents[2] / "shared")
NOTHING_MAY_SKIP = bool(os.environ.get("BOOKREC_TEST_NO_SKIPS"))
BROWSERS = ["chromium", "chromium-browser", "google-chrome"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    unfit = "sqlite_only" if services.WANTED else "services_only"
    items[:] = [item for item in items if not item.get_closest_marker(unfit)]
    for item in items:
        if "site" in item.fixturenames:
            item.add_marker(pytest.mark.database)
        if item.get_closest_marker("database") and services.WANTED and not services.available():
            item.add_marker(pytest.mark.skip("PostgreSQL and Redis are not both installed"))


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    places = Counter((report.nodeid.partition("::")[0], report.longrepr[2]) for report in skipped)
    for (path, reason), count in places.items():
        terminalreporter.line(f"{reason}: {count} in {path}")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if NOTHING_MAY_SKIP and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True)
def jinja_context(monkeypatch):
    """Give the test client's responses a `context`, as Django does for its own templates."""
    render = jinja2.Template.render

    def announce_and_render(template, context=None, request=None):
        template_rendered.send(sender=template, template=template, context=context or {})
        return render(template, context, request)

    monkeypatch.setattr(jinja2.Template, "render", announce_and_render)


@pytest.fixture
def site(transactional_db, settings, tmp_path):
    """An empty site in this process. Its transactions really commit."""
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()
    settings.MEDIA_ROOT = tmp_path / "data" / "files"
    cache.clear()
    return settings.DATA_DIR


@pytest.fixture
def shop(site):
    """Twenty readers of science fiction, twenty of romance, and a few books that nobody read."""
    books = [
        ("Dune (Dune Chronicles, Book 1)", "Frank Herbert", 1965),
        ("Dune Messiah (Dune Chronicles, Book 2)", "Frank Herbert", 1969),
        ("Foundation", "Isaac Asimov", 1951),
        ("Emma", "Jane Austen", 1815),
        ("Persuasion", "Jane Austen", 1817),
        ("Jane Eyre", "Charlotte Brontë", 1847),
        ("Children of Dune (Dune Chronicles, Book 3)", "Frank Herbert", 1976),
        ("The Santaroga Barrier", "Frank Herbert", 1968),
        ("The Great Barrier Reef", "Anonymous", 1990),
    ]
    scores = [10, 7, 8, 9, 6, 0]
    ratings = [
        (reader, book, scores[book])
        for reader in range(40)
        for book in (range(3) if reader < 20 else range(3, 6))
    ]
    data.import_files(data.books_file(*books), data.ratings_file(*ratings), rebuild=True)


@pytest.fixture
def reader(site):
    return data.account("ann")


@pytest.fixture
def reader_client(client, reader):
    client.force_login(reader)
    return client


@pytest.fixture
def operator(client, site):
    client.force_login(Reader.objects.create_superuser("operator", data.PASSWORD))
    return client


@pytest.fixture
def api(site):
    return APIClient()


@pytest.fixture
def api_as(site):
    def logged_in(reader):
        token = Device.objects.create(reader)[1]
        return APIClient(headers={"Authorization": f"Bearer {token}"})

    return logged_in


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("the public data sets are absent (BOOKREC_TEST_DATA)")
    return SHARED


@pytest.fixture(scope="session")
def text_model():
    """The default model's folder in the hub's cache, which keeps it between tests and runs."""
    from huggingface_hub import hf_hub_download

    hf_hub_download(DEFAULT_MODEL, "onnx/model_quantized.onnx")
    return Path(hf_hub_download(DEFAULT_MODEL, "tokenizer.json")).parent


@pytest.fixture
def launch():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield partial(
            playwright.chromium.launch, executable_path=path, args=[*QUIET, "--disable-quic"]
        )


@pytest.fixture
def browser(launch):
    return launch()


@pytest.fixture(params=[[], ["--disable-back-forward-cache"]], ids=["reloading", "keeping"])
def tab(launch, request):
    """A tab that loads a page again on Back, and one that may keep it whole, as browsers do."""
    return launch(ignore_default_args=request.param).new_page()


@pytest.fixture
def page(browser):
    """A browser tab. The test fails if it logs an error."""
    tab, errors = browser.new_page(), []
    tab.on("pageerror", errors.append)
    tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield tab
    assert errors == []
