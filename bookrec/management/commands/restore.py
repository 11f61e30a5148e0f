from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from bookrec.backups.restoring import open_backup, restore_backup, set_damaged_database_aside
from catalog.core.restore_lock import having_site_alone
from catalog.workflows.setup import is_empty


class Command(BaseCommand):
    help = "Fill this site from a backup. Stop the site first."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--replace", action="store_true", help="Discard what the site holds.")

    @having_site_alone()
    def handle(self, *args: Any, **options: Any) -> None:
        if not options["replace"] and not is_empty():
            raise CommandError("This site holds data. To discard that, add --replace.")
        try:
            with options["file"].open("rb") as file:
                archive, manifest = open_backup(file)
                if aside := set_damaged_database_aside():
                    self.stderr.write(f"The database was damaged, and has been moved to {aside}.")
                count = restore_backup(archive, manifest)
        except OSError as error:
            raise CommandError(f"Cannot restore {options['file']}: {error.strerror}.") from None
        self.stdout.write(f"Restored {count:,} rows. The site rebuilds its lists when it starts.")
