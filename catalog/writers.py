"""A queue for SQLite's one lock. Its own writers poll, so that under load some wait for seconds."""

import fcntl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import connection

_thread = threading.local()


@contextmanager
def in_line() -> Iterator[None]:
    """Around a transaction."""
    is_through = connection.in_atomic_block or getattr(_thread, "is_at_front", False)
    if connection.vendor != "sqlite" or is_through:
        yield
        return
    with Path(f"{connection.settings_dict['NAME']}-queue").open("a") as queue:
        fcntl.flock(queue, fcntl.LOCK_EX)
        _thread.is_at_front = True
        try:
            yield
        finally:
            _thread.is_at_front = False
