from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from catalog.core.restore_lock import using_site
from catalog.imports.exporting import export_tables
from catalog.readers.sources import chosen_source
from catalog.workflows.setup import migrate


class Command(BaseCommand):
    help = "Write the catalog, and one source's readers and ratings, as Book-Crossing's CSV files."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")
        whose = parser.add_mutually_exclusive_group()
        whose.add_argument("--source", metavar="NAME", help="Needed if the site has several.")
        whose.add_argument(
            "--accounts", action="store_true", help="The site's own accounts, in place of a source."
        )

    @using_site()
    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        source = None if options["accounts"] else chosen_source(options["source"])
        try:
            options["folder"].mkdir(mode=0o700, parents=True, exist_ok=True)
            counts = export_tables(options["folder"], source, options["accounts"])
        except OSError as error:
            raise CommandError(f"Cannot write in {options['folder']}: {error.strerror}.") from None
        for name, count in counts.items():
            self.stdout.write(f"{name}: {count:,} rows.")
