"""Time a reader's pages and ratings while one other visitor does their worst."""

import argparse
import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx
import pandas as pd

from benchmarks import libraries, stalls, workbooks
from benchmarks.speed import running

SECONDS = 5
# It is given the site's port, and ends when its worst is over. It returns a remark.
Crowd = Callable[[int], str]


def new_reader(port: int) -> httpx.Client:
    web = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=600)
    account = {"username": f"r{uuid.uuid4().hex[:12]}", "password": uuid.uuid4().hex}
    token = web.post("/api/v1/auth/signup/", json=account).raise_for_status().json()["token"]
    web.headers["Authorization"] = f"Bearer {token}"
    return web


def nobody(port: int) -> str:
    time.sleep(SECONDS)
    return ""


def stall(kind: str, count: int, port: int) -> str:
    with stalls.stalled(port, kind, count):
        return nobody(port)


def upload(name: str, content: bytes, port: int) -> str:
    """A reader's import, from its request to the end of its job."""
    with closing(new_reader(port)) as web:
        answer = web.post("/api/v1/me/imports/", files={"file": (name, content)})
        remark = f"{len(content) // 1000:,} kB: {answer.status_code}"
        remark += f" in {answer.elapsed.total_seconds():.2f} s"
        if answer.is_error:
            return remark
        address = f"/api/v1/me/imports/{answer.json()['id']}/"
        while (status := web.get(address).json()["status"]) not in ("done", "failed"):
            time.sleep(0.5)
        return f"{remark}, {status}"


def crowds(connections: int, scale: float) -> dict[str, Crowd]:
    return {
        "nobody": nobody,
        **{f"stalled {kind}": partial(stall, kind, connections) for kind in stalls.KINDS},
        "workbook of styles": partial(upload, "styles.xlsx", workbooks.many_styles()),
        "workbook of texts": partial(upload, "texts.xlsx", workbooks.many_texts()),
        **libraries.crowds(scale),
    }


def time_beside(crowd: Crowd, reader: httpx.Client, port: int) -> dict[str, object]:
    book = reader.get("/api/v1/books/").raise_for_status().json()["results"][0]["id"]
    pages: list[float] = []
    ratings: list[float] = []
    with ThreadPoolExecutor(1) as pool:
        crowding = pool.submit(crowd, port)
        while not crowding.done():
            page = reader.get(f"/books/{book}/", follow_redirects=True)
            pages.append(page.raise_for_status().elapsed.total_seconds())
            score = {"score": 1 + len(ratings) % 10}
            rating = reader.put(f"/api/v1/me/ratings/{book}/", json=score)
            ratings.append(rating.raise_for_status().elapsed.total_seconds())
            time.sleep(0.05)
    return {
        "page p50 ms": 1000 * pd.Series(pages).median(),
        "page max ms": 1000 * max(pages),
        "rating p50 ms": 1000 * pd.Series(ratings).median(),
        "rating max ms": 1000 * max(ratings),
        "remark": crowding.result(),
    }


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def behind_caddy(port: int, folder: Path) -> Iterator[int]:
    """The port of a Caddy that passes requests on to `port`."""
    front, config = free_port(), folder / "Caddyfile"
    site = f"http://:{front} {{\nbind 127.0.0.1\nreverse_proxy 127.0.0.1:{port}\n}}\n"
    config.write_text("{\nadmin off\nauto_https off\n}\n" + site)
    env = os.environ | {"XDG_CONFIG_HOME": str(folder), "XDG_DATA_HOME": str(folder)}
    command = ["caddy", "run", "--config", str(config)]
    with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as caddy:
        try:
            while caddy.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", front)):
                    break
                time.sleep(0.05)
            yield front
        finally:
            caddy.kill()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.crowding", description=__doc__)
    parser.add_argument("site", type=Path, help="A data folder with books. It is copied")
    parser.add_argument("--connections", type=int, default=200)
    parser.add_argument("--scale", type=float, default=1, help="Of the imported libraries")
    parser.add_argument("--caddy", action="store_true", help="Go through Caddy")
    parser.add_argument("--only", default="", help="Only the crowds whose names hold this")
    options, port = parser.parse_args(), free_port()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        copy = shutil.copytree(options.site, Path(scratch) / "site")
        env = {"BOOKREC_DATA_DIR": str(copy), "DATABASE_URL": "", "REDIS_URL": ""}
        serve = ["bookrec", "serve", "--port", str(port)]
        stack.enter_context(running(serve, port, BOOKREC_API_RATE="off", **env))
        if options.caddy:
            port = stack.enter_context(behind_caddy(port, Path(scratch)))
        reader = new_reader(port)
        # The first requests load the build.
        time_beside(nobody, reader, port)
        rows = {
            name: time_beside(crowd, reader, port)
            for name, crowd in crowds(options.connections, options.scale).items()
            if options.only in name
        }
    print(pd.DataFrame.from_dict(rows, orient="index").round().to_string())


if __name__ == "__main__":
    main()
