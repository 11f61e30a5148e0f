"""Killing processes at random. BOOKREC_TEST_KILLS=50 gives the long form."""

import itertools
import os
import random
import re
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from tests.support import services
from tests.support.data import PASSWORD, books_file, ratings_file
from tests.support.operator import Operator
from tests.support.services import wait_until
from tests.support.site import Cluster, RealSite

pytestmark = pytest.mark.database

KILLS = int(os.environ.get("BOOKREC_TEST_KILLS", 6))
BOOKS = 3000
SETTINGS = {"BOOKREC_API_RATE": "off", "BOOKREC_SHARE_OUT_FROM": "1"}
# By what they mean, since an interrupted import leaves gaps in the ids.
TABLES = """[sorted(map(repr, rows)) for rows in (
    Book.objects.values_list("title", "author__name", "isbn", "year"),
    Edition.objects.values_list("code", "book__title", "publisher"),
    Reader.objects.exclude(source=None).values_list("external_id", "visibility"),
    Rating.objects.exclude(batch=None).values_list(
        "reader__external_id", "code", "book__title", "score", "is_vote"),
    Item.objects.values_list("collection__owner__external_id", "book__title"),
)]"""


def write_files(folder, count):
    """The books, and then files of ratings that take several steps each to save."""
    rng, contents = random.Random(0), []
    contents.append(books_file(*[(f"Story {at}", f"Ann Author{at % 400}") for at in range(BOOKS)]))
    for part in range(count):
        # One book a reader leaves nothing for the slow second stage to learn from.
        rows = [
            (part * 10**5 + at, rng.randrange(BOOKS), rng.randint(0, 10)) for at in range(45_000)
        ]
        rows += [(10**8 + at, book, 9) for at in range(8) for book in range(part, part + 5)]
        contents.append(ratings_file(*rows))
    for at, content in enumerate(contents):
        (folder / f"{at}.csv").write_text(content)
    return [folder / f"{at}.csv" for at in range(len(contents))]


def persistently(action):
    def attempt():
        with suppress(httpx.TransportError, httpx.HTTPStatusError):
            return [action()]

    return wait_until(attempt, 180)[0]


def keep_rating(webs, name, book_ids, stop):
    """Returns what was acknowledged."""
    account = {"username": name, "password": PASSWORD}
    token = persistently(
        lambda: httpx.post(
            f"{webs[0].url}/api/v1/auth/signup/", json=account, headers={"Idempotency-Key": name}
        ).raise_for_status()
    ).json()["token"]
    acknowledged = set()
    with httpx.Client(headers={"Authorization": f"Bearer {token}"}, timeout=60) as api:
        for book_id, web in zip(book_ids, itertools.cycle(webs)):
            if stop.wait(0.15):
                break
            with suppress(httpx.TransportError):
                address, score = f"{web.url}/api/v1/me/ratings/{book_id}/", 1 + book_id % 10
                assert api.put(address, json={"score": score}).status_code == 200
                acknowledged.add((name, book_id, score))
    return acknowledged


def kill_something(kind, hosts, redis, rng):
    if kind == "broker" and redis:
        redis.kill()
        time.sleep(rng.uniform(0, 2))
        redis.start()
    elif kind == "host":
        host = rng.choice(hosts)
        host.kill()
        wait_until(lambda: not host.processes())
        host.start(*host.arguments)
    else:
        # The embedded broker is only files, so a job is killed in its place, if one is running.
        word = "granian|spawn_main" if kind == "web" else "run_claimed"
        commands = {pid: line for each in hosts for pid, line in each.processes().items()}
        if pids := [pid for pid, line in commands.items() if re.search(word, line)]:
            with suppress(ProcessLookupError):
                os.kill(rng.choice(pids), signal.SIGKILL)


def interrupt_a_job(hosts):
    """Kill a process that is certain to be part of the way through a job. Returns that job."""
    begun = "SELECT id, attempts FROM jobs_job WHERE status = 'running' AND progress > 0"
    while True:
        job = wait_until(lambda: hosts[0].query(begun), 180)[0]
        commands = {pid: line for each in hosts for pid, line in each.processes().items()}
        for pid in [pid for pid, line in commands.items() if line.endswith(str(list(job)))]:
            # Once it is frozen, it cannot finish between the second look and the kill.
            os.kill(pid, signal.SIGSTOP)
            if job in hosts[0].query(begun):
                os.kill(pid, signal.SIGKILL)
                return job
            os.kill(pid, signal.SIGCONT)


def test_nothing_is_lost_or_stuck(tmp_path):
    books, *ratings = write_files(tmp_path, 1 + KILLS // 12)
    setup = Cluster(**SETTINGS) if services.WANTED else RealSite(**SETTINGS)
    hosts, rng, stop = getattr(setup, "hosts", [setup]), random.Random(1), threading.Event()
    site = hosts[0]
    with setup.serving(), ThreadPoolExecutor() as pool:
        assert site.run("import_csv", books, "--no-rebuild").returncode == 0
        operator, ids = Operator(site), [pk for (pk,) in site.query("SELECT id FROM books_book")]
        raters = [pool.submit(keep_rating, hosts[:2], name, ids, stop) for name in ("ann", "bea")]
        try:
            kinds = itertools.cycle(["worker", "web", "worker", "broker", "worker", "host"])
            for turn, kind in zip(range(KILLS), kinds, strict=False):
                if turn % 12 == 0:
                    address = persistently(lambda: operator.upload(ratings[turn // 12]))  # noqa: B023
                    persistently(lambda: operator.confirm(address))  # noqa: B023
                if turn == 0:
                    interrupted, attempts = interrupt_a_job(hosts)
                time.sleep(rng.uniform(1, 5))
                kill_something(kind, hosts, getattr(setup, "redis", None), rng)
        finally:
            stop.set()
        acknowledged = raters[0].result() | raters[1].result()

        def is_settled():
            builds = persistently(lambda: operator.get("/admin/recommender/build/"))
            return "<progress" not in builds and "Personal" in builds and time.sleep(5) is None

        wait_until(lambda: is_settled() and is_settled(), 600)
        for web in hosts[:2]:
            wait_until(lambda: '"ok"' in httpx.get(f"{web.url}/healthz").text)  # noqa: B023
            assert web.api("popular/?order=read")["results"][0]["book"]["reader_count"] > 15

    jobs = site.query("SELECT kind, status, attempts FROM jobs_job WHERE status != 'draft'")
    print(len(acknowledged), "ratings;", jobs)
    assert {status for _, status, _ in jobs} == {"done"}
    [(attempts_needed,)] = site.query(f"SELECT attempts FROM jobs_job WHERE id = {interrupted}")
    assert attempts_needed > attempts
    assert site.ask("Build.objects.last().revision >= Revision.load().last_bulk_change")
    stored = site.ask(
        "list(Rating.objects.filter(batch=None).values_list('reader__username', 'book', 'score'))"
    )
    assert len(acknowledged) > KILLS and acknowledged <= set(map(tuple, stored))
    clean = RealSite()
    clean.run("import_csv", books, *ratings[: -(-KILLS // 12)], "--public-readers", "--no-rebuild")
    assert site.ask(TABLES) == clean.ask(TABLES)
