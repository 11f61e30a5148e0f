"""Throwaway PostgreSQL and Redis servers, used when BOOKREC_TEST_SERVICES is set."""

import atexit
import itertools
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import boto3
import psycopg

WANTED = bool(os.environ.get("BOOKREC_TEST_SERVICES"))
_redis_databases = itertools.count()
# For this process and all that it starts: boto3 must ask only the servers below.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


def find(program):
    # Debian keeps PostgreSQL's server programs off the PATH.
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
    return shutil.which(program) or (debian and str(debian[-1]))


def make_certificate(file):
    """One for 127.0.0.1, with its key in the same file."""
    making = f"""openssl req -x509 -newkey rsa:2048 -noenc -subj /CN=test
        -addext subjectAltName=IP:127.0.0.1 -keyout {file} -out {file}"""
    subprocess.run(making.split(), check=True, capture_output=True)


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
    env["BOOKREC_OPEN_LIBRARY_URL"] = f"http://127.0.0.1:{_refusing_socket().getsockname()[1]}"
    if WANTED and available():
        with psycopg.connect(f"{_postgres()}/postgres", autocommit=True) as server:
            server.execute(f'CREATE DATABASE "{name}"')
        env["DATABASE_URL"] = f"{_postgres()}/{name}"
        env["REDIS_URL"] = f"{_redis()}/{next(_redis_databases)}"
    return env


@cache
def _refusing_socket():
    """It holds a port and does not listen, so that no test reaches Open Library by mistake."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    atexit.register(holder.close)
    return holder


@cache
def _postgres():
    folder, port = scratch_folder(), free_port()
    # PostgreSQL refuses to run as root.
    how = {"cwd": folder, "user": "nobody" if os.geteuid() == 0 else None}
    if how["user"]:
        shutil.chown(folder, how["user"])
    options = "-D db -U test -A trust -E UTF8 --locale C.UTF-8 --no-sync"
    subprocess.run([find("initdb"), *options.split()], check=True, capture_output=True, **how)
    _start([find("postgres"), "-D", "db", "-F", "-N", "300", "-p", str(port), "-k", folder], **how)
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
    return Redis().url


class Redis:
    def __init__(self, certificate=None):
        """With a file that holds a certificate and its key, it speaks only TLS."""
        self.port, self.certificate = free_port(), certificate
        self.url = f"{'rediss' if certificate else 'redis'}://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        listening = f"--port {self.port}"
        if file := self.certificate:
            listening = f"--port 0 --tls-port {self.port} --tls-auth-clients no"
            listening += f" --tls-cert-file {file} --tls-key-file {file}"
        options = f"--bind 127.0.0.1 {listening} --databases 500 --save".split()
        self.process = _start([find("redis-server"), *options, ""], cwd=scratch_folder())
        wait_until(lambda: _accepts(self.port))

    def kill(self):
        self.process.kill()
        self.process.wait()


def storage_environment(name):
    """A new bucket, on moto's server or on the one at BOOKREC_TEST_S3."""
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    boto3.client("s3", "us-east-1", endpoint_url=_s3(), **keys).create_bucket(Bucket=name)
    env = {"BOOKREC_STORAGE": f"s3://{name}/site", "AWS_ENDPOINT_URL": _s3()}
    return env | {key.upper(): value for key, value in keys.items()}


@cache
def _s3():
    if given := os.environ.get("BOOKREC_TEST_S3"):
        return given
    port = free_port()
    _start([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)])
    wait_until(lambda: _accepts(port))
    return f"http://127.0.0.1:{port}"


def _accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _start(command, **how):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **how)
    atexit.register(process.wait)
    atexit.register(process.send_signal, 2)
    return process
