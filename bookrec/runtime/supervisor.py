"""Keeping one web server running, and more of them for as long as the load needs them.

They all listen on one port, and Linux deals new connections out among them.
"""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

from django.core.management import CommandError

from bookrec.runtime.load import Load
from catalog.core import memory
from catalog.jobs import processes

STOP_SECONDS = 4
# A process that fails this soon after the site's start will not be helped by starting it again.
SHORTEST_LIFE_SECONDS = 5
# One takes about a third of this. The rest is for rebuilds, and the files that all of them map.
BYTES_FOR_EACH, MOST = 750 * 10**6, 4

logger = logging.getLogger(__name__)


def most_web_processes() -> int:
    return max(1, min(MOST, os.process_cpu_count() or 1, memory.total_bytes() // BYTES_FOR_EACH))


class Server:
    """A program and all that it starts, in a process group that ends as one."""

    def __init__(self, module: Sequence[str]) -> None:
        # None until it has started.
        self.load: Load | None = None
        self.is_stopping = False
        # It kills its group when its input closes, as that does even if this process is killed.
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", "read line; kill -s KILL 0"], stdin=subprocess.PIPE, process_group=0
        )
        self._reports, output = os.pipe()
        os.set_blocking(self._reports, False)
        self.process = subprocess.Popen(
            # -P: a folder named bookrec in the working directory must not stand in for this one.
            [sys.executable, "-P", "-m", *module],
            # Or glibc keeps the memory that each thread has freed for that thread alone.
            env={"MALLOC_ARENA_MAX": "2"} | os.environ,
            stdin=subprocess.DEVNULL,
            stdout=output,
            process_group=self._guard.pid,
        )
        os.close(output)

    def read_load(self) -> None:
        with suppress(BlockingIOError):
            for word in os.read(self._reports, 2**16).decode(errors="replace").split():
                if word in Load:
                    self.load = Load(word)

    def stop(self) -> None:
        self.is_stopping = True
        self.process.terminate()

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._guard.pid, signal.SIGKILL)
        self._guard.communicate()
        self.process.wait()
        os.close(self._reports)


class Supervisor:
    def __init__(self, module: Sequence[str], most: int | None) -> None:
        """`module` is what follows `python -m`. Without `most`, two never run side by side."""
        self._module, self._most = module, most
        self.servers: list[Server] = []
        self._started = time.monotonic()

    def __enter__(self) -> Supervisor:
        self._start()
        return self

    def keep_running(self) -> None:
        for server in list(self.servers):
            server.read_load()
            if (status := server.process.poll()) is None:
                continue
            if status > 0 and time.monotonic() - self._started < SHORTEST_LIFE_SECONDS:
                raise CommandError("The web server could not start.")
            if not server.is_stopping:
                logger.warning("A web server stopped (status %s).", status)
            server.kill()
            self.servers.remove(server)
        if not self.servers:
            self._start()
        elif self._most and all(each.load and not each.is_stopping for each in self.servers):
            self._fit_the_load(self._most)

    def _fit_the_load(self, most: int) -> None:
        loads = [server.load for server in self.servers]
        quiet = [each for each in self.servers if each.load in (Load.QUIET, Load.BLOATED)]
        if Load.BUSY in loads:
            if len(loads) < most:
                self._start()
        elif quiet and len(loads) > 1:
            # The oldest, which has gathered the most.
            quiet[0].stop()
        elif loads == [Load.BLOATED] and not processes.any_running():
            # The old one is stopped once this answers.
            self._start()

    def _start(self) -> None:
        self.servers.append(Server(self._module))

    def __exit__(self, *_: object) -> None:
        for server in self.servers:
            server.stop()
        deadline = time.monotonic() + STOP_SECONDS
        for server in self.servers:
            with suppress(subprocess.TimeoutExpired):
                server.process.wait(max(0, deadline - time.monotonic()))
            server.kill()
