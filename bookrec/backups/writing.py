"""Backing a site up as it is at one moment, while it goes on serving."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import IO

import msgspec
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from bookrec.backups.archive import (
    MANIFEST,
    ROWS_A_LINE,
    Manifest,
    Migration,
    member_of,
    stored_files,
    tables_at,
)
from bookrec.backups.secrets import SECRET_COLUMNS, SECRET_TABLES, replace_secrets


def _applied_migrations(loader: MigrationLoader) -> list[Migration]:
    """The last of each app's. A backup taken before an upgrade must not begin the upgrade."""
    known = loader.graph.nodes.keys()
    if any(
        key not in known and key[0] in loader.migrated_apps for key in loader.applied_migrations
    ):
        raise CommandError(
            "This site was made by a later release of bookrec. Back it up with that."
        )
    return list(dict(sorted(known & loader.applied_migrations.keys())).items())


def write_backup(file: IO[bytes]) -> int:
    """Returns the number of rows."""
    loader, total = MigrationLoader(connection), 0
    manifest = Manifest(1, _applied_migrations(loader), {}, SECRET_COLUMNS)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with _one_moment():
            # First, since a file goes as soon as the job that needs it ends.
            _write_files(archive)
            for model in tables_at(loader, manifest.migrations):
                total += _write_table(archive, model, manifest)
        archive.writestr(MANIFEST, msgspec.json.encode(manifest))
    return total


def _write_table(archive: zipfile.ZipFile, model: type[Model], manifest: Manifest) -> int:
    table, fields, count = model._meta.db_table, list(model._meta.concrete_fields), 0
    manifest.columns[table] = [field.attname for field in fields]
    stored = model._base_manager.none() if table in SECRET_TABLES else model._base_manager.all()
    rows = stored.order_by("pk").values_list(*manifest.columns[table]).iterator(ROWS_A_LINE)
    with archive.open(member_of(model), "w", force_zip64=True) as member:
        while chunk := list(islice(rows, ROWS_A_LINE)):
            if table in manifest.withheld:
                chunk = [list(row) for row in chunk]
                replace_secrets(chunk, fields, manifest.withheld[table])
            member.write(msgspec.json.encode(chunk) + b"\n")
            count += len(chunk)
    return count


@contextmanager
def _one_moment() -> Iterator[None]:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                cursor.execute("SELECT 1")
                yield
            return
        # Django's own transactions take SQLite's lock for writing.
        cursor.execute("BEGIN DEFERRED")
        try:
            cursor.execute("SELECT count(*) FROM sqlite_master")
            yield
        finally:
            cursor.execute("ROLLBACK")


def _write_files(archive: zipfile.ZipFile) -> None:
    for path in sorted(stored_files()):
        with (
            suppress(FileNotFoundError),
            default_storage.open(path) as stored,
            archive.open(path, "w", force_zip64=True) as member,
        ):
            shutil.copyfileobj(stored, member)
