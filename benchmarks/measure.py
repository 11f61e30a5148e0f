"""Timing whole processes."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    peak_mb: float
    output: str
    cpu_seconds: float


def run_python(arguments: Sequence[str | Path], site: Path | None = None) -> Run:
    """Run Python in a process of its own, on the SQLite site in the given folder."""
    env = os.environ | {"BOOKREC_DATA_DIR": str(site or ""), "DATABASE_URL": "", "REDIS_URL": ""}
    # A child's peak memory starts from its parent's, so a small process stands between.
    launcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_maxrss, used.ru_utime + used.ru_stime)"
    )
    command = [sys.executable, "-c", launcher, sys.executable, *map(str, arguments)]
    started = time.perf_counter()
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - started
    if done.returncode:
        sys.exit(done.stderr)
    output, _, usage = done.stdout.rstrip().rpartition("\n")
    peak_kb, cpu_seconds = map(float, usage.split())
    return Run(seconds, peak_kb / 1000, output, cpu_seconds)


def median_run(runs: Sequence[Run]) -> Run:
    """The median by time, with the highest peak of any."""
    return sorted(runs)[len(runs) // 2]._replace(peak_mb=max(run.peak_mb for run in runs))
