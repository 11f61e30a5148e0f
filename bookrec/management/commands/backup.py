import os
import tempfile
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from bookrec.backups.writing import write_backup
from catalog.site.setup import migrate


class Command(BaseCommand):
    help = "Write the whole site to one file. It can go on serving meanwhile."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        migrate()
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
