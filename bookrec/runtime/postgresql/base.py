"""Django finds a backend by the names of this module and its class."""

from typing import Any

import psycopg
from django.db import connection
from django.db.backends.postgresql import base
from psycopg_pool import ConnectionPool, PoolTimeout

from bookrec.runtime.postgresql.silence import WatchedConnection

# One for each of the threads in bookrec.http.gateway.
POOL_SIZE = 16
WAIT_SECONDS = 4.0
# Once a request has waited in vain, those queued behind it must not each wait as long.
WAIT_SECONDS_IN_OUTAGE = 0.2


class DatabaseWrapper(base.DatabaseWrapper):
    Database = WatchedConnection  # type: ignore[assignment]

    def start_pooling(self) -> None:
        """For every thread of this process, which must not fork afterwards."""
        self.close()
        self.settings_dict["CONN_MAX_AGE"] = 0
        self.settings_dict["OPTIONS"]["pool"] = {
            "connection_class": WatchedConnection,
            "check": _check,
            "min_size": 1,
            "max_size": POOL_SIZE,
            "timeout": WAIT_SECONDS,
            # Each connection is a process of the server's, which holds memory.
            "max_idle": 10,
            # Its own tries come ever further apart. The next request starts a new one at once.
            "reconnect_timeout": 1,
        }

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if not self.pool:
            return super().get_new_connection(conn_params)
        try:
            taken = super().get_new_connection(conn_params)
        except PoolTimeout:
            self.pool.timeout = WAIT_SECONDS_IN_OUTAGE
            raise
        self.pool.timeout = WAIT_SECONDS
        return taken


def _check(pooled: WatchedConnection) -> None:
    try:
        ConnectionPool.check_connection(pooled)
    except psycopg.OperationalError:
        # The others are as dead after a restart, and the pool would pause after trying each.
        connection.pool.drain()  # type: ignore[attr-defined]
        raise
