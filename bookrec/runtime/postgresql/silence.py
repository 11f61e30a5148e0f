"""Telling a slow statement from a server that has gone silent.

A time limit cannot tell them apart, and the server's own `statement_timeout` stops with the server.
So a connection that has heard nothing for a while asks the server, over a second connection,
whether it is still at work. While it is, a statement may take as long as it needs.
"""

import threading
import time
from dataclasses import dataclass, field
from typing import Any

import psycopg
from psycopg.abc import PQGen
from psycopg.conninfo import make_conninfo
from psycopg.errors import ConnectionTimeout
from psycopg.pq import PGconn, Ping

QUIET_SECONDS = 2.0
# For the second connection to be made, and then for its answer.
CONNECT_SECONDS, ANSWER_SECONDS = 4, 2
# Threads that ask at about the same time share one answer.
FRESH_SECONDS = 0.5


@dataclass
class ServerState:
    is_answering: bool
    # The server's processes that are running no statement.
    idle: set[int] = field(default_factory=set)
    seen_at: float = field(default_factory=time.monotonic)


_asking = threading.Lock()
_states: dict[str, ServerState] = {}


class WatchedConnection(psycopg.Connection[Any]):
    # With this, the class has all that Django asks of the psycopg module.
    Binary = psycopg.Binary

    def wait[T](self, gen: PQGen[T], *args: Any, **kwargs: Any) -> T:
        return super().wait(self._watched(gen), *args, **kwargs)

    def _watched[T](self, exchange: PQGen[T]) -> PQGen[T]:
        """psycopg resumes this when the socket is ready, and ten times a second when it is not."""
        heard_at, is_abandoned = time.monotonic(), False
        try:
            awaited = next(exchange)
            while True:
                ready = yield awaited
                if ready:
                    heard_at, is_abandoned = time.monotonic(), False
                elif is_abandoned:
                    # Only now, since the answer may have come while we were asking.
                    self.pgconn.finish()
                    raise psycopg.OperationalError("The database has stopped answering.")
                elif time.monotonic() - heard_at > QUIET_SECONDS:
                    is_abandoned = not self._is_being_served()
                    heard_at = time.monotonic()
                awaited = exchange.send(ready)
        except StopIteration as end:
            result: T = end.value
            return result

    def _is_being_served(self) -> bool:
        address = make_conninfo(
            self.info.dsn, password=self.info.password, connect_timeout=CONNECT_SECONDS
        )
        fresh_from = time.monotonic() - FRESH_SECONDS
        with _asking:
            if address not in _states or _states[address].seen_at < fresh_from:
                _states[address] = _ask(address)
            state = _states[address]
        return state.is_answering and self.info.backend_pid not in state.idle


class _BriefConnection(psycopg.Connection[Any]):
    def wait[T](self, gen: PQGen[T], *args: Any, **kwargs: Any) -> T:
        return super().wait(gen, timeout=ANSWER_SECONDS)


def _ask(address: str) -> ServerState:
    try:
        connection = _BriefConnection.connect(address, autocommit=True)
    except ConnectionTimeout:
        return ServerState(is_answering=False)
    except psycopg.OperationalError:
        # A server that has no room for another connection is still at work.
        return ServerState(is_answering=PGconn.ping(address.encode()) != Ping.NO_RESPONSE)
    try:
        rows = connection.execute("SELECT pid FROM pg_stat_activity WHERE state LIKE 'idle%'")
        return ServerState(is_answering=True, idle={pid for (pid,) in rows})
    except psycopg.Error as error:
        # Only an error that the server sent has a code.
        return ServerState(is_answering=error.sqlstate is not None)
    finally:
        connection.close()
