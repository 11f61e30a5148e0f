import pytest
import redis
from django.db import Error, connection, connections

from catalog.core.outages import is_passing
from tests.support.services import free_port


def failure_of(statement, database=connection):
    with pytest.raises(Error) as failure, database.cursor() as cursor:
        cursor.execute(statement)
    return failure.value


@pytest.mark.parametrize("statement", ["SELECT colour FROM books_book", "SELECT * FROM x", "SELEC"])
def test_a_wrong_statement_is_not_passing(site, statement):
    assert not is_passing(failure_of(statement))


@pytest.mark.sqlite_only
def test_a_busy_sqlite_is_passing(site):
    other = connections.create_connection("default")
    other.cursor().execute("PRAGMA busy_timeout=0")
    connection.cursor().execute("BEGIN IMMEDIATE")
    error = failure_of("BEGIN IMMEDIATE", other)
    connection.cursor().execute("ROLLBACK")
    other.close()
    assert is_passing(error)


@pytest.mark.services_only
@pytest.mark.parametrize(
    "name, expected",
    [
        ("deadlock_detected", True),
        ("too_many_connections", True),
        ("read_only_sql_transaction", True),
        ("cannot_connect_now", True),
        ("disk_full", False),
        ("program_limit_exceeded", False),
    ],
)
def test_postgresql_is_judged_by_its_codes(site, name, expected):
    assert is_passing(failure_of(f"DO $$ BEGIN RAISE {name}; END $$")) == expected


def test_a_redis_that_refuses_is_passing():
    with pytest.raises(redis.RedisError) as failure:
        redis.Redis("127.0.0.1", free_port(), retry=None).ping()
    assert is_passing(failure.value)
