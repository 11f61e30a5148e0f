"""How much memory this machine, container or service has."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MEMBERSHIPS = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")


def total_bytes() -> int:
    """The physical memory, or the lowest limit that Docker, systemd or the like has set."""
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    limits = [physical]
    for file in _limit_files():
        # A group with no limit has no such file, or says "max".
        with suppress(OSError, ValueError):
            limits.append(int(file.read_text()))
    return min(limits)


def _limit_files() -> Iterator[Path]:
    """Those of our control group and of each above it, whose limits hold for us too."""
    if not MEMBERSHIPS.exists():
        return
    for line in MEMBERSHIPS.read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        group = Path(path.lstrip("/"))
        for each in (group, *group.parents):
            if not controllers:  # cgroup v2
                yield CGROUPS / each / "memory.max"
            elif "memory" in controllers.split(","):  # cgroup v1
                yield CGROUPS / "memory" / each / "memory.limit_in_bytes"
