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

from bookrec.backups.archive import (
    MANIFEST,
    ROWS_A_LINE,
    Manifest,
    Migration,
    member_of,
    stored_files,
    tables_at,
)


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
    manifest = Manifest(1, _applied_migrations(loader), {})
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with _one_moment():
            # First, since a file goes as soon as the job that needs it ends.
            _write_files(archive)
            for model in tables_at(loader, manifest.migrations):
                names = [field.attname for field in model._meta.concrete_fields]
                manifest.columns[model._meta.db_table] = names
                rows = model._base_manager.order_by("pk").values_list(*names).iterator(ROWS_A_LINE)
                with archive.open(member_of(model), "w", force_zip64=True) as member:
                    while chunk := list(islice(rows, ROWS_A_LINE)):
                        member.write(msgspec.json.encode(chunk) + b"\n")
                        total += len(chunk)
        archive.writestr(MANIFEST, msgspec.json.encode(manifest))
    return total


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
    for path in stored_files():
        with (
            suppress(FileNotFoundError),
            default_storage.open(path) as stored,
            archive.open(path, "w", force_zip64=True) as member,
        ):
            shutil.copyfileobj(stored, member)
