"""A restore and a running site keep out of each other's way."""

import os
import subprocess
from contextlib import contextmanager

import psycopg
import pytest

from tests.support.data import books_file
from tests.support.services import scratch_folder, wait_until
from tests.support.site import RealSite

pytestmark = pytest.mark.database


@pytest.fixture
def backed_up():
    site = RealSite()
    (site.cwd / "books.csv").write_text(books_file(("Emma", "Jane Austen")))
    assert site.run("import_csv", "books.csv", "--no-rebuild").returncode == 0
    assert site.run("backup", "site.zip").returncode == 0
    return site


def another_host(site):
    """It shares the database, and no folder."""
    url = site.env["DATABASE_URL"] or f"sqlite:///{site.folder}/bookrec.sqlite3"
    shared = {"BOOKREC_STORAGE": str(scratch_folder()), "BOOKREC_SECRET_KEY": "k" * 50}
    return RealSite(DATABASE_URL=url, REDIS_URL=site.env["REDIS_URL"], **shared)


def restore(site):
    return site.run("restore", "site.zip", "--replace")


@contextmanager
def restoring(site):
    """A restore that has begun, and waits for a file that never comes."""
    os.mkfifo(site.cwd / "slow.zip")
    command = [*site.program, "restore", "slow.zip", "--replace"]
    with subprocess.Popen(command, env=site.env, cwd=site.cwd) as process:
        try:
            wait_until(lambda: "being restored" in site.run("backup", "b.zip").stderr, 30)
            yield
        finally:
            process.kill()


def test_a_restore_is_refused_until_the_server_has_gone(backed_up):
    with backed_up.serving():
        token = backed_up.sign_up()
        assert "Stop" in restore(backed_up).stderr
        assert backed_up.api("me/", token=token)
    assert restore(backed_up).returncode == 0


@pytest.mark.services_only
@pytest.mark.parametrize("role", ["web", "worker"])
def test_a_restore_is_refused_under_another_host_that_has_reconnected(backed_up, role):
    holders = "SELECT pid FROM pg_locks JOIN pg_database d ON d.oid = database"
    holders += " WHERE locktype = 'advisory' AND datname = current_database()"
    with (
        another_host(backed_up).serving("--role", role),
        psycopg.connect(backed_up.env["DATABASE_URL"], autocommit=True) as database,
    ):
        assert "Stop" in restore(backed_up).stderr
        [first] = database.execute(holders).fetchall()
        database.execute("SELECT pg_terminate_backend(%s)", first)
        wait_until(lambda: set(database.execute(holders)) - {first})
        assert "Stop" in restore(backed_up).stderr
    assert restore(backed_up).returncode == 0


def test_nothing_starts_during_a_restore(backed_up):
    other = another_host(backed_up)
    with restoring(backed_up):
        for command in (["backup", "b.zip"], ["rebuild"], ["export_csv", "out"]):
            assert "being restored" in other.run(*command).stderr
        assert "being restored" in backed_up.run("import_csv", "books.csv").stderr
        assert "Stop" in restore(backed_up).stderr
        other.start()
        try:
            assert other.process.wait(60) == 1 and "being restored" in other.output
        finally:
            other.kill()
    assert restore(backed_up).returncode == 0
