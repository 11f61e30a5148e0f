"""Throwaway PostgreSQL and Redis servers, used when BOOKREC_TEST_SERVICES is set."""

import atexit
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

import psycopg

WANTED = bool(os.environ.get("BOOKREC_TEST_SERVICES"))
_redis_databases = itertools.count()


def find(program):
    # Debian keeps PostgreSQL's server programs off the PATH.
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
    return shutil.which(program) or (debian and str(debian[-1]))


def available():
    return all(map(find, ["initdb", "postgres", "redis-server"]))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def scratch_folder():
    folder = Path(tempfile.mkdtemp(prefix="bookrec-test-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up after {seconds} s"
        time.sleep(0.05)
    return result


def site_environment(name):
    """The variables of a new, empty site."""
    env = {"BOOKREC_DATA_DIR": str(scratch_folder()), "DATABASE_URL": "", "REDIS_URL": ""}
    if WANTED and available():
        with psycopg.connect(f"{_postgres()}/postgres", autocommit=True) as server:
            server.execute(f'CREATE DATABASE "{name}"')
        env["DATABASE_URL"] = f"{_postgres()}/{name}"
        env["REDIS_URL"] = f"{_redis()}/{next(_redis_databases)}"
    return env


@cache
def _postgres():
    folder, port = scratch_folder(), free_port()
    # PostgreSQL refuses to run as root.
    how = {"cwd": folder, "user": "nobody" if os.geteuid() == 0 else None}
    if how["user"]:
        shutil.chown(folder, how["user"])
    options = "-D db -U test -A trust -E UTF8 --locale C.UTF-8 --no-sync"
    subprocess.run([find("initdb"), *options.split()], check=True, capture_output=True, **how)
    _start([find("postgres"), "-D", "db", "-F", "-p", str(port), "-k", folder], **how)
    url = f"postgres://test@127.0.0.1:{port}"

    def accepts():
        try:
            psycopg.connect(f"{url}/postgres").close()
        except psycopg.OperationalError:
            return False
        return True

    wait_until(accepts)
    return url


@cache
def _redis():
    port = free_port()
    options = f"--bind 127.0.0.1 --port {port} --databases 500 --save".split()
    _start([find("redis-server"), *options, ""], cwd=scratch_folder())

    def accepts():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_until(accepts)
    return f"redis://127.0.0.1:{port}"


def _start(command, **how):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **how)
    atexit.register(process.wait)
    atexit.register(process.send_signal, 2)
