"""The transactions that writes run in, and what each waits for.

On PostgreSQL a reader's write waits only for that reader's other writes, and for the rare write
that concerns everyone, such as a merge. SQLite has one writer at a time, so there all writes queue.
Do slow work before taking a lock.
"""

import fcntl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import Concatenate

from django.db import connection, transaction
from django.db.models import Model

# The first halves of the keys of PostgreSQL's advisory locks.
_SITE, _READER = 1, 2
_EVERYONE = -1
# The reader whose lock this transaction holds, or _EVERYONE.
_held: ContextVar[int | None] = ContextVar("held", default=None)
_is_at_front = ContextVar("is_at_front", default=False)


@contextmanager
def lock_reader(reader_id: int) -> Iterator[None]:
    """A transaction in which this reader writes nothing else, and no book is merged or deleted."""
    both = "SELECT pg_advisory_xact_lock_shared(%s, 0), pg_advisory_xact_lock(%s, %s)"
    with _locked(reader_id, both, [_SITE, _READER, reader_id % 2**31]):
        yield


@contextmanager
def lock_site() -> Iterator[None]:
    """A transaction that no reader's write overlaps."""
    with _locked(_EVERYONE, "SELECT pg_advisory_xact_lock(%s, 0)", [_SITE]):
        yield


def reader_write[M: Model, **P, T](
    write: Callable[Concatenate[M, P], T],
) -> Callable[Concatenate[M, P], T]:
    """Run a function in the lock of its first argument, which is a reader."""

    @wraps(write)
    def locked(reader: M, /, *args: P.args, **kwargs: P.kwargs) -> T:
        with lock_reader(reader.pk):
            return write(reader, *args, **kwargs)

    return locked


@contextmanager
def write_transaction() -> Iterator[None]:
    """For a write that needs no lock of ours."""
    with sqlite_queue(), transaction.atomic():
        yield


@contextmanager
def sqlite_queue() -> Iterator[None]:
    """Wait in the kernel's queue. SQLite and filelock both poll, so under load some starve."""
    if connection.vendor != "sqlite" or connection.in_atomic_block or _is_at_front.get():
        yield
        return
    with Path(f"{connection.settings_dict['NAME']}-queue").open("a") as queue:
        fcntl.flock(queue, fcntl.LOCK_EX)
        token = _is_at_front.set(True)
        try:
            yield
        finally:
            _is_at_front.reset(token)


@contextmanager
def _locked(holder: int, statement: str, keys: list[int]) -> Iterator[None]:
    if _held.get() in (holder, _EVERYONE):
        with transaction.atomic():
            yield
        return
    if _held.get() is not None:
        raise RuntimeError(
            "A transaction takes one lock, or two of them could wait for each other."
        )
    with write_transaction():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute(statement, keys)
        token = _held.set(holder)
        try:
            yield
        finally:
            _held.reset(token)
