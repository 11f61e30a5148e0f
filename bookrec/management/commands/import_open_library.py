from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from catalog.core.restore_lock import using_site
from catalog.jobs.console import progress_bar
from catalog.jobs.progress import Progress
from catalog.lookup.dumps import DumpReader, DumpRefused
from catalog.workflows.setup import migrate


class Command(BaseCommand):
    help = "Fill in the facts that books lack from Open Library's dumps of editions and works."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="FILE")

    @using_site()
    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        reader = DumpReader()
        try:
            with progress_bar() as show:
                reader.read(options["paths"], Progress(show))
        except DumpRefused as refusal:
            raise CommandError(str(refusal)) from None
        finally:
            self.stdout.write(f"Books that gained facts: {len(reader.filled):,}.")
        if reader.damaged_lines:
            self.stdout.write(f"Damaged lines that were passed over: {reader.damaged_lines:,}.")
        if not reader.filled:
            self.stdout.write("Books are found by ISBN, which only the dump of editions has.")
