"""Fifty readers rate books on SQLite, through `serve`, during an import and its rebuild."""

import argparse
import random
import socket
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.data import BOOKS
from benchmarks.measure import run_python
from benchmarks.speed import Client, running

READERS = 50
SIGN_UP = f"""for at in range({READERS}):
    print(Device.objects.create(Reader.objects.create_user(f"reader{{at}}", None))[1])"""


def keep_rating(
    port: int, token: str, pause: float, until: list[float]
) -> list[tuple[float, float, int]]:
    """When each write was sent, its milliseconds and its status."""
    client, rng, writes = Client(port), random.Random(token), []
    while time.monotonic() < until[0]:
        time.sleep(rng.uniform(0, 2 * pause))
        address, sent = f"/api/v1/me/ratings/{rng.randint(1, 400)}/", time.monotonic()
        headers = {"Authorization": f"Bearer {token}"}
        writes.append((sent, *client.time("PUT", address, headers, {"score": rng.randint(1, 10)})))
    return writes


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description=__doc__)
    parser.add_argument("data", type=Path, help="The folder `full` of benchmarks.scale")
    parser.add_argument("--pause", type=float, default=1, help="A reader's mean, in seconds")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, socket.create_server(("127.0.0.1", 0)) as probe:
        site, first, port = Path(scratch) / "site", Path(scratch) / BOOKS, probe.getsockname()[1]
        probe.close()
        first.write_bytes(b"\n".join((options.data / BOOKS).read_bytes().split(b"\n", 600)[:600]))
        run_python(["-m", "bookrec", "import_csv", first], site)
        tokens = run_python(["-m", "bookrec", "shell", "-v0", "-c", SIGN_UP], site).output.split()
        env = {"BOOKREC_DATA_DIR": str(site), "DATABASE_URL": "", "REDIS_URL": ""}
        with (
            running(["bookrec", "serve", "--port", str(port)], port, **env),
            ThreadPoolExecutor(READERS) as pool,
        ):
            time.sleep(10)
            until = [float("inf")]
            raters = [pool.submit(keep_rating, port, each, options.pause, until) for each in tokens]
            try:
                run_python(
                    [
                        "-m",
                        "bookrec",
                        "import_csv",
                        options.data,
                        "--public-readers",
                        "--no-rebuild",
                    ],
                    site,
                )
            finally:
                # The schedule now starts the rebuild.
                imported = time.monotonic()
                until[0] = imported + 45
            sent, took, status = np.array([w for each in raters for w in each.result()]).T
    for name, part in {"import": sent < imported, "rebuild": sent >= imported}.items():
        print(
            f"During the {name}, {np.ptp(sent[part]):.0f} s: {part.sum()} writes, "
            f"{(status[part] != 200).sum()} errors, median {np.median(took[part]):.0f} ms, "
            f"99th percentile {np.quantile(took[part], 0.99):.0f} ms, "
            f"longest {took[part].max():.0f} ms"
        )


if __name__ == "__main__":
    main()
