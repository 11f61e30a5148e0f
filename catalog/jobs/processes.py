"""Calling a function in a process of its own, which takes its imports and memory away with it."""

import json
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import django
from django.utils.module_loading import import_string

_running: set[subprocess.Popen[bytes]] = set()
stopping = threading.Event()


def call(function: str, *arguments: int | str) -> int:
    """Wait for it, and give its exit status, which is negative if a signal ended it."""
    # -P: a folder in the working directory must not stand in for one of our packages.
    command = [sys.executable, "-P", "-m", __name__, function, json.dumps(arguments)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        _running.add(process)
        try:
            if stopping.is_set():
                process.terminate()
            return process.wait()
        finally:
            _running.discard(process)


def stop_all() -> None:
    stopping.set()
    for process in _running.copy():
        process.terminate()


def offer_to_be_killed_first() -> None:
    """When memory runs out, Linux should end this process rather than the web server."""
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def _main(function: str, arguments: str) -> None:
    offer_to_be_killed_first()
    # As an exception, so that the function can tidy up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    django.setup()
    import_string(function)(*json.loads(arguments))


if __name__ == "__main__":
    _main(*sys.argv[1:])
