"""Putting a backup in the place of a site's tables, on either kind of database."""

import tempfile
import zipfile
import zlib
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import IO, Any

import msgspec
from django.contrib.contenttypes.models import ContentType
from django.core.cache import cache
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.core.management.color import no_style
from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from bookrec.backups.archive import MANIFEST, Manifest, member_of, stored_files, tables_at
from bookrec.backups.secrets import SECRET_TABLES, replace_secrets
from catalog.core import bulk
from catalog.core.outages import is_damaged
from catalog.imports import rejected
from catalog.imports.models import undiscarded_uploads
from catalog.site.models import Revision, Site, new_era
from catalog.workflows.setup import migrate

# JSON holds these as text or as itself, and each database wants them in its own way.
_TYPES = {"DateTimeField": datetime, "DateField": date, "BinaryField": bytes, "JSONField": Any}


DAMAGED = "That is not a bookrec backup, or it is damaged. Nothing was changed."


def open_backup(file: IO[bytes]) -> tuple[zipfile.ZipFile, Manifest]:
    loader = MigrationLoader(None)
    # The last is for an unknown compression, and for a password.
    faults = zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError
    try:
        archive = zipfile.ZipFile(file)
        manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
        is_sound = archive.testzip() is None
    except faults:
        raise CommandError(DAMAGED) from None
    if not set(manifest.migrations) <= loader.graph.nodes.keys():
        raise CommandError("This backup is from a later release of bookrec. Upgrade first.")
    models = tables_at(loader, manifest.migrations)
    is_whole = set(map(member_of, models)) <= set(archive.namelist())
    if not (is_sound and is_whole and Revision._meta.db_table in manifest.columns):
        raise CommandError(DAMAGED)
    return archive, manifest


def restore_backup(archive: zipfile.ZipFile, manifest: Manifest) -> int:
    """Returns the number of rows."""
    migrate()
    earlier_files = stored_files()
    try:
        # SQLite can alter tables within a transaction only if its checks were off before.
        with bulk.tuned_for_bulk(), connection.constraint_checks_disabled(), transaction.atomic():
            total = _replace_tables(archive, manifest)
            connection.check_constraints()
    except msgspec.MsgspecError, IntegrityError, KeyError:
        raise CommandError(DAMAGED) from None
    ContentType.objects.clear_cache()
    cache.clear()
    migrate()
    # An earlier release's backup would bring an old set-up link back to life.
    Site.objects.update(setup_token_hash="")
    _replace_files(archive, earlier_files)
    bulk.refresh_statistics()
    return total


def set_damaged_database_aside() -> Path | None:
    """Nothing can be restored into a broken SQLite file. Returns where it was put."""
    if connection.vendor != "sqlite":
        return None
    try:
        with connection.cursor() as cursor:
            if cursor.execute("PRAGMA quick_check(1)").fetchone() == ("ok",):
                return None
    except DatabaseError as error:
        if not is_damaged(error):
            raise
    connection.close()
    database = Path(connection.settings_dict["NAME"])
    aside = Path(tempfile.mkdtemp(prefix="damaged-", dir=database.parent))
    for ending in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            Path(f"{database}{ending}").rename(aside / f"{database.name}{ending}")
    return aside


def _replace_tables(archive: zipfile.ZipFile, manifest: Manifest) -> int:
    executor = MigrationExecutor(connection)
    tables = connection.introspection.django_table_names(only_existing=True, include_views=False)
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables))
    # An older backup is loaded into the tables of its day, and then migrated as a site would be.
    apps = {app for app, _ in manifest.migrations}
    absent = [(app, None) for app in executor.loader.migrated_apps - apps]
    executor.migrate([*manifest.migrations, *absent])
    models = tables_at(executor.loader, manifest.migrations)
    wanted = [model for model in models if model._meta.db_table not in SECRET_TABLES]
    total = sum(_load(archive, model, manifest) for model in wanted)
    connection.ops.execute_sql_flush(connection.ops.sequence_reset_sql(no_style(), models))
    Revision.objects.update(era=new_era())
    return total


def _replace_files(archive: zipfile.ZipFile, earlier_files: set[str]) -> None:
    for path in earlier_files:
        default_storage.delete(path)
    # An earlier release's backup may hold strangers' files too.
    waiting = undiscarded_uploads()
    for path in archive.namelist():
        if path in waiting or rejected.is_own(path):
            default_storage.delete(path)
            default_storage.save(path, File(archive.open(path)))


def _load(archive: zipfile.ZipFile, model: type[Model], manifest: Manifest) -> int:
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields, count = [by_name[name] for name in manifest.columns[model._meta.db_table]], 0
    special = [(at, f) for at, f in enumerate(fields) if f.get_internal_type() in _TYPES]
    for line in archive.open(member_of(model)):
        rows = msgspec.json.decode(line)
        replace_secrets(rows, fields, manifest.withheld.get(model._meta.db_table, ()))
        for at, field in special:
            kind = _TYPES[field.get_internal_type()]
            for row in rows:
                if row[at] is not None:
                    row[at] = field.get_db_prep_save(msgspec.convert(row[at], kind), connection)
        bulk.insert(model, [str(field.column) for field in fields], rows)
        count += len(rows)
    return count
