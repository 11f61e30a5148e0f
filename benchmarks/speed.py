"""Time every page, API endpoint, admin list and command on copies of some sites."""

import argparse
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import django
import numpy as np
import pandas as pd

from benchmarks.measure import run_python

LIMITS = {"API read": 4, "recommendations": 12, "page": 12, "admin list": 50}
RECOMMENDING = re.compile(r"/api/v1/(home|suggestions|me/recommendations|.*/suggestions/)")


class Client:
    def __init__(self, port: int) -> None:
        self._web = HTTPConnection("127.0.0.1", port, timeout=120)

    def time(
        self, method: str, address: str, headers: dict[str, str], body: Any = None
    ) -> tuple[float, int]:
        headers = headers | {"Accept-Encoding": "gzip", "Content-Type": "application/json"}
        started = time.perf_counter()
        self._web.request(method, address, None if body is None else json.dumps(body), headers)
        answer = self._web.getresponse()
        answer.read()
        return 1000 * (time.perf_counter() - started), answer.status


@contextmanager
def running(arguments: list[str], port: int, **env: str) -> Iterator[tuple[int, float]]:
    """A server's process id, and the seconds until it answered."""
    started, command = time.perf_counter(), [sys.executable, "-m", *arguments]
    with subprocess.Popen(command, env=os.environ | env, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError):
                    Client(port).time("GET", "/", {})
                    break
                time.sleep(0.05)
            yield server.pid, time.perf_counter() - started
        finally:
            server.terminate()


def time_requests(port: int, count: int, seed: int, only: str) -> pd.DataFrame:
    """Each visit asks for everything twice: first cold, and then warm."""
    from benchmarks import visitors
    from catalog.readers.models import Reader

    client, rows = Client(port), []
    visits = visitors.draw_visits(count, seed)
    operator = visitors.log_in(Reader.objects.create_superuser(f"operator{seed}-{port}", None))
    asked: list[tuple[str, str, str, Any, dict[str, str] | None]] = [
        (_kind(address), "GET", address, None, {} if name in visitors.LOGGED_OUT else None)
        for name, address in visitors.addresses()
    ]
    asked += [("admin list", "GET", each, None, operator) for each in visitors.admin_lists()]
    asked += [("API write", m, f"/api/v1/{path}", body, None) for m, path, body in visitors.WRITES]
    asked = [each for each in asked if re.search(only, each[2])]
    for number, visit in enumerate(visits[::-1]):
        for kind, method, address, body, headers in list(asked):
            unit = client.time("GET", f"/unit/?ids={visit.values['ids']}", {})[0]
            rows.append(("unit", "unit", False, False, unit))
            for is_warm in (False, True):
                sent = visit.headers if headers is None else headers
                took, status = client.time(method, address.format(**visit.values), sent, body)
                if status == 405:
                    asked.remove((kind, method, address, body, headers))
                    break
                if status >= 400 and status != 404:
                    sys.exit(f"{method} {address} gave {status}")
                rows.append((kind, f"{method} {address}", is_warm, number == count - 1, took))
    return pd.DataFrame(rows, columns=["kind", "request", "is_warm", "is_heaviest", "ms"])


def _kind(address: str) -> str:
    if RECOMMENDING.match(address):
        return "recommendations"
    return "API read" if address.startswith("/api/") else "page"


def summarise(times: pd.DataFrame) -> pd.DataFrame:
    """The unit is the stock list's median."""
    unit = times.ms[times.kind == "unit"].median()
    keys = ["kind", "request"]
    table = pd.DataFrame(
        {
            "p50 ms": times.groupby(keys).ms.median(),
            "p95 ms": times.groupby(keys).ms.quantile(0.95),
            "cold p95 ms": times[~times.is_warm].groupby(keys).ms.quantile(0.95),
            "heaviest ms": times[times.is_heaviest].groupby(keys).ms.max(),
        }
    )
    table["p95 units"] = table["p95 ms"] / unit
    table["of limit"] = table["p95 units"] / [LIMITS.get(kind, np.nan) for kind, _ in table.index]
    return table.sort_values("of limit", ascending=False)


def time_commands(site: Path, scratch: Path) -> dict[str, float]:
    """`python -m benchmarks` times importing and rebuilding."""
    from catalog.readers.models import Reader

    ids = Reader.objects.exclude(source=None).values_list("external_id", flat=True)[:100]
    (scratch / "ids").write_text("\n".join(ids))
    commands: dict[str, list[str | Path]] = {
        "recommend": ["--readers", scratch / "ids"],
        "export_csv": [scratch / "export"],
        "evaluate": ["ratings", "--methods", "baseline,item-knn-pearson"],
        "backup": [scratch / "backup"],
        "restore": [scratch / "backup"],
    }
    return {
        name: run_python(
            ["-m", "bookrec", name, *rest], scratch / "new" if name == "restore" else site
        ).seconds
        for name, rest in commands.items()
    }


def private_megabytes(server: int) -> float:
    """Of its largest child. Mapped builds and database pages are shared, and do not count."""
    children = subprocess.check_output(["pgrep", "-P", str(server)], text=True).split()
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in children)
    return max(int(re.findall(r"RssAnon:\s*(\d+)", status)[0]) for status in statuses) / 1000


def measure_site(site: Path, scratch: Path, options: argparse.Namespace) -> pd.DataFrame:
    copy = shutil.copytree(site, scratch / "site")
    os.environ.update(DJANGO_SETTINGS_MODULE="bookrec.settings", BOOKREC_DATA_DIR=str(copy))
    os.environ.update(BOOKREC_API_RATE="1000000/m", DATABASE_URL="", REDIS_URL="")
    django.setup()
    from bookrec.management.commands.serve import web_command
    from catalog.workflows.setup import migrate

    migrate()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with running(["bookrec", "serve", "--port", str(port)], port) as (_, seconds):
        print(f"\n{site}: serve answered in {seconds:.1f} s")
    # The same server as that starts, with no worker to start rebuilding.
    web = web_command("127.0.0.1", port)
    with running(web, port, DJANGO_SETTINGS_MODULE="benchmarks.unit") as (pid, _):
        table = summarise(time_requests(port, options.visits, options.seed, options.only))
        print(f"A web process has {private_megabytes(pid):.0f} MB of private memory")
    print(table.round(2).to_string(), flush=True)
    for name, seconds in ({} if options.only else time_commands(copy, scratch)).items():
        print(f"bookrec {name}: {seconds:.1f} s", flush=True)
    return table


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("sites", nargs="+", type=Path, help="Data folders, with public readers")
    parser.add_argument("--visits", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="Only addresses that match, and no commands")
    options, tables = parser.parse_args(), []
    for site in options.sites:
        # A process each, since Django reads its settings once.
        with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as pool:
            tables.append(pool.submit(measure_site, site, Path(scratch), options).result())
    if len(tables) > 1:
        growth = (tables[-1]["p95 units"] / tables[-2]["p95 units"]).sort_values(ascending=False)
        print(f"\nThe last site against the one before\n{growth[:15].round(2).to_string()}")


if __name__ == "__main__":
    main()
