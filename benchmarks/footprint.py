"""The memory and processor time of a process and all that it has started. For Linux."""

import os
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# A mapping's offset and file, its resident size, and the part that no file backs.
_MAPPING = re.compile(
    r"^\w+-\w+ \S+ (\w+) \S+ \d+ *(.*)\n(?:.*\n)*?Rss: *(\d+)(?:.*\n)*?Anonymous: *(\d+)", re.M
)


class Footprint(NamedTuple):
    processes: int
    pss_mb: float
    # PSS divides a library's pages with any other program that has it open. This does not.
    alone_mb: float


def family(pid: int) -> list[int]:
    found = [pid]
    for file in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            found += [each for child in file.read_text().split() for each in family(int(child))]
    return found


def footprint(pids: list[int]) -> Footprint:
    pss = anonymous = 0
    files: Counter[tuple[str, str]] = Counter()
    for pid in pids:
        # It may have just ended.
        with suppress(OSError, KeyError):
            totals = dict(re.findall(r"(\w+): *(\d+) kB", _read(pid, "smaps_rollup")))
            pss, anonymous = pss + int(totals["Pss"]), anonymous + int(totals["Pss_Anon"])
            for offset, name, resident, own in _MAPPING.findall(_read(pid, "smaps")):
                files[name, offset] = max(files[name, offset], int(resident) - int(own))
    return Footprint(len(pids), pss * 1024 / 1e6, (anonymous + files.total()) * 1024 / 1e6)


def processor_seconds(pids: list[int]) -> float:
    """With that of the children that have ended."""
    ticks = (_read(pid, "stat").rpartition(")")[2].split()[11:15] for pid in pids)
    return sum(int(each) for four in ticks for each in four) / os.sysconf("SC_CLK_TCK")


def command_of(pid: int) -> str:
    return _read(pid, "cmdline").replace("\0", " ").partition(" ")[2]


def _read(pid: int, name: str) -> str:
    return Path(f"/proc/{pid}/{name}").read_text()
