"""A whole site in processes of its own, driven as its operator would."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import uuid
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import psycopg

from tests.support import services
from tests.support.data import PASSWORD


class RealSite:
    def __init__(self, program=(sys.executable, "-m", "bookrec"), **env):
        self.program = list(program)
        self.env = os.environ | services.site_environment(uuid.uuid4().hex) | env
        self.folder = Path(self.env["BOOKREC_DATA_DIR"])
        self.cwd, self.port = services.scratch_folder(), services.free_port()
        self.url, self.log = f"http://127.0.0.1:{self.port}", self.cwd / "log"

    def run(self, *arguments):
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(command, env=self.env, cwd=self.cwd, capture_output=True, text=True)

    def ask(self, expression, after=""):
        """The value of a Python expression in the site's shell, which knows every model."""
        code = f"import json\n{after}\nprint(json.dumps({expression}))"
        done = self.run("shell", "-v0", "-c", code)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def query(self, sql):
        """Rows straight from the database, which is much quicker than `ask`."""
        if url := self.env["DATABASE_URL"]:
            database = psycopg.connect(url)
        else:
            database = sqlite3.connect(self.folder / "bookrec.sqlite3", timeout=30)
        with closing(database), database:
            return database.execute(sql).fetchall()

    @contextmanager
    def serving(self, *arguments):
        try:
            self.start(*arguments)
            self.wait_until_running()
            yield self
        finally:
            print(self.output)
            self.kill()

    def start(self, *arguments):
        self.arguments = arguments
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.program, "serve", "--port", str(self.port), *arguments],
                env=self.env,
                cwd=self.cwd,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def wait_until_running(self):
        services.wait_until(lambda: "is running" in self.output or self.process.poll(), 180)
        assert self.process.poll() is None, self.output

    @property
    def output(self):
        return self.log.read_text()

    @property
    def setup_link(self):
        return re.search(r"http\S+/setup/\S+", self.output)[0]

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(30)

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def processes(self):
        """The id and command line of each."""
        command = ["ps", "-ww", "-s", str(self.process.pid), "-o", "pid=,stat=,args="]
        listing = subprocess.run(command, capture_output=True, text=True).stdout
        rows = [line.split(maxsplit=2) for line in listing.splitlines()]
        return {int(pid): arguments for pid, state, arguments in rows if "Z" not in state}

    def fetch(self, path, method="GET", body=None, token=None):
        headers = {"Content-Type": "application/json"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        data = body and json.dumps(body).encode()
        request = Request(self.url + path, data, headers, method=method)
        with build_opener(ProxyHandler({})).open(request, timeout=30) as response:
            return response.read().decode()

    def api(self, path, *arguments, **options):
        return json.loads(self.fetch(f"/api/v1/{path}", *arguments, **options) or "null")

    def sign_up(self, password=PASSWORD):
        """The token of an account with a name of its own, since tests may share a site."""
        account = {"username": f"r{uuid.uuid4().hex[:12]}", "password": password}
        return self.api("auth/signup/", "POST", account)["token"]


class Cluster:
    """Two web hosts and two workers, which share PostgreSQL, Redis and S3, and no folder."""

    def __init__(self, **env):
        self.redis, name = services.Redis(), uuid.uuid4().hex
        env |= services.storage_environment(name) | {
            "DATABASE_URL": services.site_environment(name)["DATABASE_URL"],
            "REDIS_URL": self.redis.url,
            "BOOKREC_SECRET_KEY": name * 2,
        }
        self.hosts = [RealSite(**env) for _ in range(4)]
        self.webs = self.hosts[:2]

    @contextmanager
    def serving(self):
        try:
            for host in self.hosts:
                host.start("--role", "web" if host in self.webs else "worker")
            for host in self.hosts:
                host.wait_until_running()
            yield self
        finally:
            for host in self.hosts:
                print(host.output)
                host.kill()
            self.redis.kill()
