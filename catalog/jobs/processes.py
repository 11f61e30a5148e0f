"""Calling a function in a process of its own, which takes its imports and memory away with it."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import django
from django.utils.module_loading import import_string

STOP_SECONDS = 4
# Pages come first.
NICENESS = 8

_running: set[subprocess.Popen[bytes]] = set()
stopping = threading.Event()


def call(function: str, *arguments: int | str) -> int:
    """Wait for it, and give its exit status, which is negative if a signal ended it."""
    # -P: a folder in the working directory must not stand in for one of our packages.
    command = [sys.executable, "-P", "-m", __name__, function, json.dumps(arguments)]
    # In a group of its own, so that Ctrl-C reaches only this process, which stops it in turn.
    with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as process:
        _running.add(process)
        try:
            if stopping.is_set():
                process.terminate()
            return process.wait()
        finally:
            _running.discard(process)


def any_running() -> bool:
    return bool(_running)


def stop_all() -> None:
    stopping.set()
    running, deadline = _running.copy(), time.monotonic() + STOP_SECONDS
    for process in running:
        process.terminate()
    for process in running:
        # Deep in compiled code, it does not hear.
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(0, deadline - time.monotonic()))
        process.kill()


def offer_to_be_killed_first() -> None:
    """When memory runs out, Linux should end this process rather than the web server."""
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def _end_with_parent() -> None:
    """The input closes when the parent ends, even if that is killed."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(STOP_SECONDS)
    os._exit(1)


def _main(function: str, arguments: str) -> None:
    offer_to_be_killed_first()
    os.nice(NICENESS)
    # As an exception, so that the function can tidy up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    threading.Thread(target=_end_with_parent, daemon=True).start()
    django.setup()
    import_string(function)(*json.loads(arguments))


if __name__ == "__main__":
    _main(*sys.argv[1:])
