"""Which processes a site runs, what they load, and what happens when one is killed."""

import os
import signal
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.data import books_file
from tests.support.operator import Operator
from tests.support.services import wait_until
from tests.support.site import RealSite

pytestmark = [
    pytest.mark.database,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /proc"),
]

# What only jobs need, and what only they and the web processes need.
FOR_JOBS = {"pandas", "sklearn", "matplotlib", "onnxruntime", "huggingface_hub"}
FOR_LISTS = {"llvmlite", "scipy"}


def job_processes(site):
    return [pid for pid, command in site.processes().items() if "run_claimed" in command]


def heavy_libraries(pid):
    """Each has compiled parts, which show among the files that a process has mapped."""
    files = Path(f"/proc/{pid}/maps").read_text()
    return {name for name in FOR_JOBS | FOR_LISTS if f"/site-packages/{name}/" in files}


def test_a_job_takes_its_process_and_its_libraries_away_with_it(tmp_path):
    (tmp_path / "books.csv").write_text(books_file(("Emma", "Jane Austen")))
    with RealSite().serving() as site:
        operator, idle = Operator(site), site.processes()
        assert site.run("import_csv", tmp_path / "books.csv", "--no-rebuild").returncode == 0
        rebuilt = "SELECT id FROM jobs_job WHERE kind = 'rebuild' AND status = 'done'"
        wait_until(lambda: site.query(rebuilt) and not job_processes(site))
        for path in ("/", "/for-you/", "/admin/", "/admin/imports/import/", "/healthz"):
            operator.get(path)

        assert site.processes() == idle
        for pid, command in idle.items():
            allowed = FOR_LISTS if "spawn_main" in command else set()
            assert heavy_libraries(pid) <= allowed, command


@pytest.mark.sqlite_only
def test_what_has_no_compiled_part_stays_out_too():
    schedule = "[import_string(name) for name in settings.SCHEDULE]"
    loading = f"from django.utils.module_loading import import_string\n{schedule}"
    loading += "\nfrom django.core.cache import cache\ncache.get('anything')"
    modules = RealSite().ask("list(sys.modules)", after=f"import sys, bookrec.wsgi\n{loading}")
    assert "recommender.serving.personal" in modules
    assert not {"boto3", "openpyxl", *FOR_JOBS} & set(modules)
    assert not {"ftfy", "psycopg", "pygments", "redis", "requests"} & set(modules)


def test_a_killed_job_waits_is_reported_and_is_given_up():
    def job():
        return site.query("SELECT status, kills FROM jobs_job WHERE kind = 'survey'")[0]

    def kill_it():
        [pid] = wait_until(lambda: job_processes(site))
        wait_until(lambda: Path(f"/proc/{pid}/oom_score_adj").read_text() == "1000\n")
        os.kill(pid, signal.SIGKILL)
        wait_until(lambda: pid not in site.processes())

    def problems():
        answer = httpx.get(f"{site.url}/healthz?strict", trust_env=False)
        return answer.status_code, " ".join(answer.json()["problems"])

    with RealSite().serving() as site:
        operator, idle = Operator(site), site.processes()
        operator.post("/admin/recommender/survey/")
        kill_it()
        kill_it()
        wait_until(lambda: job() == ("queued", 2))
        assert not job_processes(site)
        assert problems()[0] == 503 and "being tried again" in problems()[1]
        assert "want of memory" in operator.get("/admin/")

        # As if it had been killed twice more, and had waited.
        site.query("UPDATE jobs_job SET kills = 4, not_before = NULL RETURNING id")
        kill_it()
        wait_until(lambda: job() == ("failed", 5))
        assert "more memory" in operator.get("/admin/recommender/survey/")
        assert problems()[0] == 503 and "given up" in problems()[1]
        assert site.processes() == idle
        assert "Traceback" not in site.output
