"""Keeping the site's processes running, and stopping them together."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

STOP_SECONDS = 4
# A process that fails this soon after the site's start will not be helped by starting it again.
SHORTEST_LIFE_SECONDS = 5

logger = logging.getLogger(__name__)


@dataclass
class Role:
    """A program and all that it starts, in a process group that ends as one."""

    name: str
    # Arguments to `python -m`.
    module: Sequence[str]
    stop_signal: signal.Signals
    # Told the group's number once nothing in it runs.
    on_gone: Callable[[int], None] = lambda group: None
    # Added to its niceness.
    politeness: int = 0
    process: subprocess.Popen[bytes] = field(init=False)

    def start(self, env: Mapping[str, str]) -> None:
        # It kills its group when its input closes, as that does even if this process is killed.
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", "read line; kill -s KILL 0"], stdin=subprocess.PIPE, process_group=0
        )
        # -P: a folder named bookrec in the working directory must not stand in for this one.
        command = [sys.executable, "-P", "-m", *self.module]
        # Logs go to standard error. Standard output has only banners and advice on Ctrl-C.
        quiet = subprocess.DEVNULL
        self.process = subprocess.Popen(
            command, env=env, stdin=quiet, stdout=quiet, process_group=self._guard.pid
        )
        os.setpriority(os.PRIO_PROCESS, self.process.pid, os.nice(0) + self.politeness)

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._guard.pid, signal.SIGKILL)
        self._guard.communicate()
        self.process.wait()
        self.on_gone(self._guard.pid)


class Supervisor:
    def __init__(self, roles: Sequence[Role], env: Mapping[str, str]) -> None:
        self._roles, self._env = roles, env
        self._stopping, self._started = threading.Event(), time.monotonic()

    def __enter__(self) -> Supervisor:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: self._stopping.set())
        for role in self._roles:
            role.start(self._env)
        return self

    def keep_running(self, seconds: float) -> bool:
        """Wait, and restart what has died. False once the site has been told to stop."""
        if self._stopping.wait(seconds):
            return False
        for role in self._roles:
            if (status := role.process.poll()) is None:
                continue
            if status > 0 and time.monotonic() - self._started < SHORTEST_LIFE_SECONDS:
                raise ChildProcessError(f"The {role.name} could not start.")
            logger.warning("The %s stopped (status %s). Starting it again.", role.name, status)
            role.kill()
            role.start(self._env)
        return True

    def __exit__(self, *_: object) -> None:
        for role in self._roles:
            role.process.send_signal(role.stop_signal)
        deadline = time.monotonic() + STOP_SECONDS
        for role in self._roles:
            with suppress(subprocess.TimeoutExpired):
                role.process.wait(max(0, deadline - time.monotonic()))
            role.kill()
