import os
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import connection

from bookrec.backups.writing import write_backup
from catalog.core.restore_lock import using_site
from catalog.workflows.setup import is_empty


class Command(BaseCommand):
    help = "Write the whole site to one file. It can go on serving meanwhile."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    @using_site()
    def handle(self, *args: Any, **options: Any) -> None:
        path, name = options["file"].resolve(), connection.settings_dict["NAME"]
        is_own = path == Path(name).resolve() or path.parent == settings.DATA_DIR.resolve()
        if path.exists() and (not path.is_file() or (is_own and not zipfile.is_zipfile(path))):
            raise CommandError(f"{path} is not a backup, and cannot be replaced. Name a new file.")
        if is_empty():
            # It is probably the wrong folder, and the file may be a good backup.
            raise CommandError(f"{name} holds nothing. Check BOOKREC_DATA_DIR and DATABASE_URL.")
        try:
            # An earlier backup of that name stays until this one is whole.
            with tempfile.TemporaryDirectory(prefix=".bookrec-", dir=path.parent) as folder:
                draft = Path(folder) / "backup"
                draft.touch(0o600)
                with draft.open("wb") as file:
                    count = write_backup(file)
                    file.flush()
                    os.fsync(file)
                draft.replace(path)
        except OSError as error:
            raise CommandError(f"Cannot write {path}: {error.strerror}.") from None
        self.stdout.write(f"{path} holds {count:,} rows.")
