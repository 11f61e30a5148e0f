"""Writing many rows at once, without keeping other writers waiting."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from django.db import connection, transaction
from django.db.models import Model

from catalog.core.locks import sqlite_queue

CHUNK_ROWS = 10_000
# Writers that are not in `sqlite_queue` poll, and need a gap to find.
PAUSE_SECONDS = 0.015

# Many rows to a statement halves the time on SQLite, which allows 32,766 values in one.
ROWS_A_STATEMENT = 500

# In bytes. A checkpoint after each step would copy the same index pages again and again.
LONGEST_LOG = 200 * 2**20

Values = Sequence[Any]

_pacing = threading.local()


@contextmanager
def pause() -> Iterator[None]:
    """Around each transaction of a long job, to give other writers a turn between them."""
    if connection.vendor == "sqlite":
        time.sleep(max(0, getattr(_pacing, "next", 0) - time.monotonic()))
    with sqlite_queue():
        started = time.monotonic()
        yield
    ended = time.monotonic()
    _pacing.next = ended + min(PAUSE_SECONDS, ended - started)
    _trim_log()


def checkpoint() -> None:
    """Copy SQLite's log into the database. Jobs and the schedule do it, so no request has to."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(PASSIVE)")


def _trim_log() -> None:
    """Among other writers the log is never found finished, and so would grow for ever."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    log = Path(f"{connection.settings_dict['NAME']}-wal")
    if log.exists() and log.stat().st_size > LONGEST_LOG:
        checkpoint()
        with sqlite_queue(), connection.cursor() as cursor:
            # Writers wait while this waits for readers.
            cursor.execute("PRAGMA busy_timeout=100")
            cursor.execute("PRAGMA wal_checkpoint(RESTART)")
            cursor.execute(
                f"PRAGMA busy_timeout={1000 * connection.settings_dict['OPTIONS']['timeout']}"
            )


@contextmanager
def tuned_for_bulk(cache_kb: int = 200_000) -> Iterator[None]:
    if connection.vendor != "sqlite":
        yield
        return
    tuning = {
        # Keep the indexes that are being written to in memory.
        "cache_size": -cache_kb,
        "temp_store": 2,
        # Mapped pages would count as the job's memory.
        "mmap_size": 0,
        # Steps need not wait for the disk. The commit that ends the job does, for all of them.
        "synchronous": 1,
    }
    with connection.cursor() as cursor:
        usual = {}
        for name, value in tuning.items():
            cursor.execute(f"PRAGMA {name}")
            usual[name] = cursor.fetchone()[0]
            cursor.execute(f"PRAGMA {name}={value}")
        try:
            yield
        finally:
            for name, value in usual.items():
                cursor.execute(f"PRAGMA {name}={value}")


def insert(model: type[Model], columns: Sequence[str], rows: Iterable[Values]) -> None:
    target = f"{_quote(model._meta.db_table)} ({', '.join(map(_quote, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            remaining = iter(rows)
            while group := list(islice(remaining, ROWS_A_STATEMENT)):
                statement = _insert_statement(target, len(columns), len(group))
                # Past Django's wrapper, which would rewrite every placeholder on every call.
                connection.connection.execute(statement, list(chain.from_iterable(group)))


@lru_cache(maxsize=16)
def _insert_statement(target: str, width: int, row_count: int) -> str:
    return f"INSERT INTO {target} VALUES " + ",".join([f"({','.join('?' * width)})"] * row_count)


def update(model: type[Model], columns: Sequence[str], rows: Iterable[Values]) -> None:
    """Each row holds the new values, and then the id."""
    assignments = ", ".join(f"{_quote(column)} = %s" for column in columns)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {_quote(model._meta.db_table)} SET {assignments} WHERE id = %s", list(rows)
        )


def reserve_ids(model: type[Model], count: int) -> Sequence[int]:
    """Ids that nobody else will be given, so that rows can refer to each other unwritten."""
    table = model._meta.db_table
    if not count:
        return []
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT nextval((SELECT pg_get_serial_sequence(%s, 'id')::regclass))"
                " FROM generate_series(1, %s)",
                [table, count],
            )
            return [row[0] for row in cursor.fetchall()]
        cursor.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = %s", [table])
        last: int = cursor.fetchone()[0]
        cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
        cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last + count])
        return range(last + 1, last + count + 1)


def refresh_statistics() -> None:
    """Without this, the query planner takes tables that were just filled to be empty."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE")


def _quote(name: str) -> str:
    return connection.ops.quote_name(name)
