import os
import signal
import socket
import sys
import threading
from contextlib import ExitStack
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import connection

import bookrec
from bookrec.runtime import worker
from bookrec.runtime.supervisor import Supervisor, most_web_processes
from catalog.books.models import Book
from catalog.core.restore_lock import Lock, renew, using_site
from catalog.jobs import processes, queue
from catalog.workflows.setup import issue_setup_token, migrate

EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Command(BaseCommand):
    help = "Run the web server and a worker, until stopped."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.allow_abbrev = False
        parser.add_argument("--host", default="127.0.0.1", help="The address to listen on.")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--role", choices=["web", "worker"], help="Run only that part.")
        parser.add_argument(
            "--demo", action="store_true", help="A separate site with books and simulated readers."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["role"]:
            _check_shared_settings()
        with using_site() as lock:
            self._serve(options, lock)
        self.stdout.write("Stopped.")

    def _serve(self, options: dict[str, Any], lock: Lock) -> None:
        role, address, port = options["role"], "", 0
        if role != "worker":
            address, port = _free_address(options["host"], options["port"])
        migrate()
        os.environ.update(_environment(options["host"]))
        # Apart, since this process would keep pandas and Numba for as long as the site runs.
        if settings.DEMO and processes.call("bookrec.demo.setup.set_up_demo"):
            raise CommandError("The demo could not be set up.")
        host = EVERY_ADDRESS.get(address, options["host"])
        greeting = "A worker is running."
        if role != "worker":
            greeting = _greeting(settings.SITE_URL or f"http://{_bracketed(host)}:{port}")
        stopping = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: stopping.set())
        with ExitStack() as stack:
            if role != "web":
                # The admin should not warn of a missing worker while this one is starting.
                queue.note_worker_alive()
                stack.enter_context(worker.working())
            web = stack.enter_context(_web_servers(address, port)) if role != "worker" else None
            connection.close()
            while not stopping.wait(0.1 if greeting else 1):
                renew(lock)
                if web:
                    web.keep_running()
                if greeting and (not web or _answers(host, port)):
                    self.stdout.write(greeting)
                    self.stdout.flush()
                    greeting = ""


def _free_address(host: str, port: int) -> tuple[str, int]:
    """The web server shares a port with any other that allows it, and so would not complain."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return probe.getsockname()[:2]  # type: ignore[no-any-return]
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Try --port.") from None


def _check_shared_settings() -> None:
    """Without these, each machine would quietly keep its own."""
    names = ["DATABASE_URL", "REDIS_URL", "BOOKREC_STORAGE", "BOOKREC_SECRET_KEY"]
    if missing := [name for name in names if not os.environ.get(name)]:
        raise CommandError(f"--role needs what all roles share. Set {', '.join(missing)}.")


def web_command(address: str, port: int) -> list[str]:
    # Only with HTTP/1 alone does the time limit on headers hold from the moment of connecting.
    web = f"""granian bookrec.asgi:application --interface asginl --host {address} --port {port}
        --no-ws --http 1 --http1-buffer-size 65536
        --respawn-failed-workers --workers-kill-timeout 30 --no-log"""
    return web.split()


def _web_servers(address: str, port: int) -> Supervisor:
    command = web_command(address, port)
    if sys.platform == "linux":
        return Supervisor(command, most_web_processes())
    # Other systems give all of a port's connections to one server, so it starts at full strength.
    return Supervisor([*command, "--workers", str(most_web_processes())], most=None)


def _environment(host: str) -> dict[str, str]:
    paths = [str(Path(bookrec.__file__).parent.parent), os.environ.get("PYTHONPATH")]
    # Whoever listens on every address is reached under names that we cannot know.
    hosts = os.environ.get("BOOKREC_ALLOWED_HOSTS") or (
        "*" if host in EVERY_ADDRESS else _bracketed(host)
    )
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, paths)),
        "BOOKREC_ALLOWED_HOSTS": hosts,
        "CELERY_SKIP_CHECKS": "1",
    }


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _greeting(url: str) -> str:
    lines = [f"bookrec is running at {url}/ (Ctrl-C stops it).", f"Data: {settings.DATA_DIR}"]
    if token := issue_setup_token():
        lines += ["Create the administrator with this one-time link:", f"  {url}/setup/{token}/"]
    elif not Book.objects.exists():
        lines.append(f"Import your books at {url}/admin/imports/import/add/")
    return "\n".join(lines)


def _answers(host: str, port: int) -> bool:
    web = HTTPConnection(host, port, timeout=1)
    try:
        web.request("GET", "/healthz", headers={"Host": "localhost"})
        return web.getresponse().status == 200
    except OSError, HTTPException:
        return False
    finally:
        web.close()
