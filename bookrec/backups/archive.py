"""What a backup is: a zip of a manifest, each table as lines of JSON, and the operator's files."""

from collections.abc import Iterable
from typing import Any, Literal

from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from msgspec import Struct

from catalog.imports import rejected, uploads
from catalog.imports.models import undiscarded_uploads

MANIFEST = "manifest.json"
ROWS_A_LINE = 5000

Migration = tuple[str, str]


class Manifest(Struct):
    bookrec_backup: Literal[1]
    # The last of each app's. They say what shape the tables have.
    migrations: list[Migration]
    columns: dict[str, list[str]]
    # By table, the secret columns, which hold only stand-ins.
    withheld: dict[str, list[str]] = {}


def tables_at(loader: MigrationLoader, migrations: Iterable[Migration]) -> list[type[Model]]:
    apps: Any = loader.project_state(list(migrations)).apps
    return [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]


def member_of(model: type[Model]) -> str:
    return f"tables/{model._meta.db_table}.jsonl"


def stored_files() -> set[str]:
    """The site's own. Builds and the search index are derived, and are made again."""
    return {*uploads.stored_paths(), *undiscarded_uploads(), *rejected.stored_paths()}
