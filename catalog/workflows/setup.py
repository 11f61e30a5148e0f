"""Bringing a new site to life: its tables, and its first administrator."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from catalog.books.models import Book
from catalog.readers.models import Reader
from catalog.site.models import Site


def migrate() -> None:
    try:
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            with _alone():
                call_command("migrate", verbosity=0, interactive=False)
    except OperationalError as error:
        raise CommandError(f"Cannot open the database: {error}") from None


@contextmanager
def _alone() -> Iterator[None]:
    """Roles that start together migrate in turn."""
    if connection.vendor != "postgresql":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('bookrec migrate'))")
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock_all()")


def is_empty() -> bool:
    tables = connection.introspection.table_names()
    return not any(m._meta.db_table in tables and m._base_manager.exists() for m in (Reader, Book))


def issue_setup_token() -> str | None:
    """A token that creates the first administrator, or None if there is one."""
    if Reader.objects.administrators().exists():
        return None
    token = secrets.token_urlsafe(24)
    Site.objects.update_or_create(id=1, defaults={"setup_token_hash": _hash(token)})
    return token


def is_setup_token(token: str) -> bool:
    return (
        Site.objects.filter(setup_token_hash=_hash(token)).exists()
        and not Reader.objects.administrators().exists()
    )


@transaction.atomic
def create_first_administrator(
    token: str, username: str, password: str, use_open_library: bool = False
) -> Reader | None:
    """None if the token has been spent."""
    site = Site.objects.filter(setup_token_hash=_hash(token))
    if not site.update(setup_token_hash="", use_open_library=use_open_library):
        return None
    return Reader.objects.create_superuser(username, password)


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
