"""Keeping a restore apart from all else that uses the database, on any host.

Servers and commands share a lock, and a restore takes it alone. It ends with its process.
"""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from django.core.management import CommandError
from django.db import DEFAULT_DB_ALIAS, Error, connection, connections
from filelock import ReadWriteLock, Timeout

RESTORING = "This site is being restored. Try again when that has ended."
IN_USE = (
    "This site is in use, and nothing was changed. Stop `bookrec serve` on every machine, "
    "and let any other bookrec command end."
)
# A server that was just stopped may take a moment to let go.
PATIENCE_SECONDS = 3


class SqliteLock:
    """Beside the SQLite file, which sites with different data folders may share."""

    def __init__(self, alone: bool) -> None:
        path = f"{Path(connection.settings_dict['NAME']).resolve()}.lock"
        self._lock = ReadWriteLock(path, is_singleton=False)
        self._acquire = self._lock.acquire_write if alone else self._lock.acquire_read

    def take(self) -> bool:
        try:
            self._acquire(blocking=False)
        except Timeout:
            return False
        return True

    def is_held(self) -> bool:
        return True

    def close(self) -> None:
        self._lock.close()


class AdvisoryLock:
    """PostgreSQL's, on a connection of its own, since Django closes the usual one at will."""

    def __init__(self, alone: bool) -> None:
        self._function = "pg_try_advisory_lock" if alone else "pg_try_advisory_lock_shared"
        self._connection = connections.create_connection(DEFAULT_DB_ALIAS)

    def take(self) -> bool:
        with self._connection.cursor() as cursor:
            # Or a host that lost power would keep its lock for hours.
            cursor.execute("SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 5")
            cursor.execute(f"SELECT {self._function}(hashtext('bookrec in use'))")
            return bool(cursor.fetchone()[0])

    def is_held(self) -> bool:
        return self._connection.connection is not None and self._connection.is_usable()

    def close(self) -> None:
        self._connection.close()


Lock = SqliteLock | AdvisoryLock


@contextmanager
def using_site() -> Iterator[Lock]:
    with _locked(alone=False, seconds=0, refusal=RESTORING) as lock:
        yield lock


@contextmanager
def having_site_alone() -> Iterator[None]:
    with _locked(alone=True, seconds=PATIENCE_SECONDS, refusal=IN_USE):
        yield


def renew(lock: Lock) -> None:
    """A restart of PostgreSQL drops its locks. While it is down, nothing can restore either."""
    if lock.is_held():
        return
    lock.close()
    with suppress(Error):
        if not lock.take():
            raise CommandError(RESTORING)


@contextmanager
def _locked(alone: bool, seconds: float, refusal: str) -> Iterator[Lock]:
    deadline = time.monotonic() + seconds
    try:
        lock: Lock = AdvisoryLock(alone) if connection.vendor == "postgresql" else SqliteLock(alone)
    except OSError as error:
        raise CommandError(f"Cannot open the database: {error}") from None
    with closing(lock):
        try:
            while not lock.take():
                if time.monotonic() >= deadline:
                    raise CommandError(refusal)
                time.sleep(0.1)
        except Error as error:
            raise CommandError(f"Cannot open the database: {error}") from None
        yield lock
