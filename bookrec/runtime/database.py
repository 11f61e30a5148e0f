"""The database's settings, from DATABASE_URL."""

from pathlib import Path
from typing import Any

import environ
from django.db import connection

SQLITE_OPTIONS = {
    # A deferred transaction that starts to write fails at once instead of waiting its turn.
    "transaction_mode": "IMMEDIATE",
    "timeout": 30,
    "init_command": (
        "PRAGMA journal_mode=WAL; PRAGMA mmap_size=4294967296;"
        # Only a last resort: see catalog.core.bulk.checkpoint.
        "PRAGMA wal_autocheckpoint=150000; PRAGMA journal_size_limit=16000000"
    ),
}
# In seconds, but for the count. The address's query may give others.
POSTGRESQL_OPTIONS = {
    "connect_timeout": 4,
    "keepalives_idle": 30,
    "keepalives_interval": 5,
    "keepalives_count": 3,
}


def configure(url: str, data_dir: Path) -> dict[str, Any]:
    database: dict[str, Any] = (
        environ.Env.db_url_config(url)
        if url
        else {"ENGINE": "django.db.backends.sqlite3", "NAME": data_dir / "bookrec.sqlite3"}
    )
    if database["ENGINE"] == "django.db.backends.sqlite3":
        database["OPTIONS"] = SQLITE_OPTIONS
    elif database["ENGINE"] == "django.db.backends.postgresql":
        database["ENGINE"] = "bookrec.runtime.postgresql"
        database["OPTIONS"] = POSTGRESQL_OPTIONS | database.get("OPTIONS", {})
    return database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def pool_connections() -> None:
    """For a web process, whose threads come and go, and would each leave a connection behind.

    Other processes connect directly. They fork, which a pool's threads do not survive, and they
    hold locks that must end with their connection.
    """
    if connection.vendor == "postgresql":
        connection.start_pooling()  # type: ignore[attr-defined]
