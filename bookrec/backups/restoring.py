"""Putting a backup in the place of a site's tables, on either kind of database."""

import zipfile
import zlib
from datetime import date, datetime
from typing import IO, Any

import msgspec
from django.contrib.contenttypes.models import ContentType
from django.core.cache import cache
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from bookrec.backups.archive import FOLDERS, MANIFEST, Manifest, member_of, tables_at
from catalog import bulk
from catalog.site.models import Revision, new_era
from catalog.site.setup import migrate

# JSON holds these as text or as itself, and each database wants them in its own way.
_TYPES = {"DateTimeField": datetime, "DateField": date, "BinaryField": bytes, "JSONField": Any}


def restore_backup(file: IO[bytes]) -> int:
    """Returns the number of rows. A file that is not sound changes nothing."""
    archive, manifest = _checked(file)
    executor = MigrationExecutor(connection)
    if not set(manifest.migrations) <= executor.loader.graph.nodes.keys():
        raise CommandError("This backup is from a later release of bookrec. Upgrade first.")
    # An older backup is loaded into the tables of its day, and then migrated as a site would be.
    apps = {app for app, _ in manifest.migrations}
    absent = [(app, None) for app in executor.loader.migrated_apps - apps]
    executor.migrate([*manifest.migrations, *absent])
    models = tables_at(executor.loader, manifest.migrations)
    with bulk.tuned_for_bulk(), transaction.atomic(), connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), [m._meta.db_table for m in models]):
            cursor.execute(statement)
        total = sum(_load(archive, model, manifest) for model in models)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        for path in archive.namelist():
            if path.partition("/")[0] in FOLDERS and not default_storage.exists(path):
                default_storage.save(path, File(archive.open(path)))
    ContentType.objects.clear_cache()
    migrate()
    Revision.objects.update(era=new_era())
    cache.clear()
    bulk.refresh_statistics()
    return total


def _checked(file: IO[bytes]) -> tuple[zipfile.ZipFile, Manifest]:
    try:
        archive = zipfile.ZipFile(file)
        manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
        members = {f"tables/{table}.jsonl" for table in manifest.columns}
        if archive.testzip() is None and members <= set(archive.namelist()):
            return archive, manifest
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, NotImplementedError):
        pass
    raise CommandError("That is not a bookrec backup, or it is damaged. Nothing was changed.")


def _load(archive: zipfile.ZipFile, model: type[Model], manifest: Manifest) -> int:
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields, count = [by_name[name] for name in manifest.columns[model._meta.db_table]], 0
    special = [(at, f) for at, f in enumerate(fields) if f.get_internal_type() in _TYPES]
    for line in archive.open(member_of(model)):
        rows = msgspec.json.decode(line)
        for at, field in special:
            kind = _TYPES[field.get_internal_type()]
            for row in rows:
                if row[at] is not None:
                    row[at] = field.get_db_prep_save(msgspec.convert(row[at], kind), connection)
        bulk.insert(model, [str(field.column) for field in fields], rows)
        count += len(rows)
    return count
