"""A site's memory at its peak and at rest, as it imports a library, trains and is browsed."""

import argparse
import random
import re
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import pandas as pd

from benchmarks.crowding import free_port
from benchmarks.footprint import command_of, family, footprint, processor_seconds
from benchmarks.measure import run_python
from benchmarks.speed import running

PASSWORD, READERS, IDLE_SECONDS = "a long way from home", 8, 20
PAGES = ["/", "/for-you/", "/popular/", "/genres/", "/my-books/", "/search/?q=histoire"]
ADMIN_PAGES = ["", "books/book/", "readers/reader/", "imports/import/", "recommender/build/"]


def library_files(folder: Path, books: int | None) -> dict[str, str]:
    """The first records of the catalog, and their loans."""
    catalog = pd.read_csv(folder / "catalog.csv", dtype=str, nrows=books)
    loans = pd.read_csv(folder / "loans.csv", dtype=str)
    return {
        "catalog.csv": catalog.to_csv(index=False),
        "loans.csv": loans[loans.Record.isin(catalog.Record)].to_csv(index=False),
    }


class Browser(httpx.Client):
    def __init__(self, port: int) -> None:
        super().__init__(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=300)

    def read(self, path: str) -> str:
        return self.get(path).raise_for_status().text

    def submit(self, path: str, files: dict[str, str] | None = None, **form: str) -> str:
        """Gives the address that the form leads to."""
        tables = [("tables", each) for each in (files or {}).items()]
        headers = {"X-CSRFToken": self.cookies["csrftoken"]}
        answer = self.post(path, data=form, files=tables, headers=headers)
        if not answer.is_redirect:
            raise RuntimeError(f"{path} did not take the form: {answer.text}")
        return answer.headers["Location"]


def import_and_train(operator: Browser, files: dict[str, str]) -> None:
    operator.read("/accounts/login/")
    operator.submit("/accounts/login/", login="operator", password=PASSWORD)
    operator.submit(operator.submit("/admin/imports/import/add/", files), unrated="loans")
    while "Personal" not in (page := operator.read("/admin/recommender/build/")) or (
        "<progress" in page
    ):
        time.sleep(2)
    # It fails unless all is well.
    operator.read("/healthz?strict")


def browse(port: int, number: int) -> None:
    with Browser(port) as reader:
        reader.read("/accounts/signup/")
        reader.submit("/accounts/signup/", username=f"reader{number}", password1=PASSWORD)
        books = sorted(set(re.findall(r'href="(/books/\d+/)', reader.read("/popular/?order=read"))))
        for book in random.Random(number).sample(books, 8):
            reader.submit(f"{book}rate/", score="8")
            for path in (book, *PAGES):
                reader.read(path)


@contextmanager
def reporting_peak(name: str, pid: int) -> Iterator[None]:
    samples, is_over, started = [footprint(family(pid))], threading.Event(), time.monotonic()

    def sample() -> None:
        while not is_over.wait(0.5):
            samples.append(footprint(family(pid)))

    threading.Thread(target=sample, daemon=True).start()
    yield
    is_over.set()
    processes, pss, alone = map(max, zip(*samples, strict=True))
    print(
        f"{name}, {time.monotonic() - started:.0f} s: at most {pss:.0f} MB of PSS "
        f"({alone:.0f} MB alone), in {processes} processes"
    )


def report_rest(pid: int) -> None:
    pids = family(pid)
    before = processor_seconds(pids)
    time.sleep(IDLE_SECONDS)
    share = (processor_seconds(pids) - before) / IDLE_SECONDS
    processes, pss, alone = footprint(family(pid))
    print(f"Idle: {pss:.0f} MB of PSS ({alone:.0f} MB alone), in {processes} processes")
    print(f"Idle: {share:.1%} of a core")
    for each in family(pid):
        print(f"{footprint([each]).pss_mb:6.0f} MB  {command_of(each)[:70]}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.memory", description=__doc__)
    parser.add_argument("library", type=Path, help="A folder with catalog.csv and loans.csv")
    parser.add_argument("--books", type=int, help="Import only this many of its records")
    parser.add_argument("--rest", type=float, default=90, help="Seconds until it counts as idle")
    options, port = parser.parse_args(), free_port()
    files = library_files(options.library, options.books)
    with tempfile.TemporaryDirectory() as site, Browser(port) as operator:
        run_python(["-m", "bookrec", "migrate"], Path(site))
        creating = f"Reader.objects.create_superuser('operator', {PASSWORD!r})"
        run_python(["-m", "bookrec", "shell", "-c", creating], Path(site))
        env = {"BOOKREC_DATA_DIR": site, "DATABASE_URL": "", "REDIS_URL": ""}
        with running(["bookrec", "serve", "--port", str(port)], port, **env) as (pid, _):
            with reporting_peak("Importing and training", pid):
                import_and_train(operator, files)
            with reporting_peak("Browsing", pid), ThreadPoolExecutor(READERS) as pool:
                list(pool.map(browse, [port] * READERS, range(READERS)))
                for path in ADMIN_PAGES:
                    operator.read(f"/admin/{path}")
            time.sleep(options.rest)
            # The web process may have been replaced, and must not be measured unused.
            browse(port, READERS)
            operator.read("/admin/")
            report_rest(pid)


if __name__ == "__main__":
    main()
