"""The commands, in real processes, with a real worker and broker."""

import json
import os
import signal
import socket
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.support.data import PASSWORD, books_file, ratings_file
from tests.support.services import wait_until
from tests.support.site import RealSite

pytestmark = pytest.mark.database


def test_the_schedule_rebuilds_and_ctrl_c_stops_everything(tmp_path):
    (tmp_path / "books.csv").write_text(books_file(("Emma", "Jane Austen"), ("Dune", "F Herbert")))
    (tmp_path / "ratings.csv").write_text(ratings_file(*[(reader, 0, 8) for reader in range(16)]))
    site = RealSite(BOOKREC_REBUILD_MINUTES="0")
    with site.serving():
        assert "/setup/" in site.setup_link
        imported = site.run("import_csv", tmp_path, "--json", "--no-rebuild")
        assert [each["created"] for each in json.loads(imported.stdout)["files"]] == [2, 16]

        def top():
            return site.api("popular/")["results"][0]

        wait_until(lambda: top()["reason"] == "Among the top rated")
        ann = {"username": "ann", "password": PASSWORD, "visibility": "public"}
        token = site.api("auth/signup/", "POST", ann)["token"]
        vouching = site.run("shell", "-c", "Reader.objects.update(standing='vouched')")
        assert vouching.returncode == 0, vouching.stderr
        dune = site.api("books/?q=dune")["results"][0]["id"]
        site.api(f"me/ratings/{dune}/", "PUT", {"score": 8}, token)
        # Only a rebuild can put it on this list.
        wait_until(lambda: len(site.api("popular/?order=read")["results"]) == 2)

        assert site.press_ctrl_c() == 0
        wait_until(lambda: not site.processes())
        assert "Traceback" not in site.output
    assert (site.folder / "bookrec.sqlite3").exists() == (not site.env["DATABASE_URL"])
    assert (site.folder / "secret-key").stat().st_mode & 0o077 == 0


def test_refusals_have_no_traceback(tmp_path):
    (tmp_path / "page.csv").write_text("<html></html>")
    site = RealSite()
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        runs = {
            "Book-Rating": site.run("import_csv", tmp_path / "page.csv"),
            "--scale": site.run("import_csv", tmp_path / "page.csv", "--scale", "0"),
            "Cannot listen": site.run("serve", "--port", taken.getsockname()[1]),
        }
    for words, run in runs.items():
        assert run.returncode == 1 and words in run.stderr and "Traceback" not in run.stderr


def test_nothing_outlives_a_killed_server():
    with RealSite().serving() as site:
        assert len(site.processes()) > 3
        site.process.kill()
        wait_until(lambda: not site.processes())


@pytest.mark.parametrize("is_deaf", [False, True])
def test_ctrl_c_does_not_wait_for_a_rebuild_and_leaves_it_queued(is_deaf):
    def rebuilds(column):
        with closing(sqlite3.connect(site.folder / "demo/bookrec.sqlite3")) as database:
            query = f"SELECT {column} FROM jobs_job WHERE kind = 'rebuild' ORDER BY id"
            return [value for [value] in database.execute(query)]

    with RealSite().serving("--demo") as site:
        wait_until(lambda: "Learning from hidden books" in rebuilds("activity"))
        if is_deaf:
            # As a job is while it is deep in compiled code.
            for pid, command in site.processes().items():
                if "run_claimed" in command:
                    os.kill(pid, signal.SIGSTOP)
        assert site.press_ctrl_c() == 0
        wait_until(lambda: not site.processes())
        assert "Traceback" not in site.output
    assert rebuilds("status") == ["done", "queued"]
    assert rebuilds("kills") == [0, 0]


def open_to_others(folder):
    """The files that another user of the machine could reach and read."""
    found = []
    for path in folder.iterdir():
        if path.stat().st_mode & 0o077:
            found += open_to_others(path) if path.is_dir() else [path]
    return found


@pytest.mark.parametrize("database", ["", "sqlite:///{}/elsewhere.db"])
@pytest.mark.sqlite_only
def test_a_data_folder_that_existed_keeps_the_site_private(tmp_path, database):
    (tmp_path / "theirs.csv").write_text(books_file(("Emma", "Jane Austen")))
    (tmp_path / "theirs.csv").chmod(0o644)
    tmp_path.chmod(0o755)
    program = ["sh", "-c", 'umask 022; exec "$@"', "sh", sys.executable, "-m", "bookrec"]
    site = RealSite(program, BOOKREC_DATA_DIR=str(tmp_path), DATABASE_URL=database.format(tmp_path))
    assert site.run("import_csv", tmp_path / "theirs.csv").returncode == 0
    assert open_to_others(tmp_path) == [tmp_path / "theirs.csv"]

    # As earlier releases left it, with the log of a process that was killed.
    file = tmp_path / ("elsewhere.db" if database else "bookrec.sqlite3")
    with closing(sqlite3.connect(file)) as reading:
        reading.execute("SELECT * FROM books_book")
        for path in tmp_path.rglob("*"):
            path.chmod(0o755 if path.is_dir() else 0o644)
        assert site.run("export_csv", tmp_path).returncode == 0
        assert site.run("backup", tmp_path / "site.zip").returncode == 0
        assert open_to_others(tmp_path) == [tmp_path / "theirs.csv"]
    assert tmp_path.stat().st_mode & 0o777 == 0o755
