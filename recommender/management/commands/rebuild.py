from typing import Any

from django.core.management import BaseCommand, CommandParser

from catalog.workflows.setup import migrate
from recommender.building.console import rebuild_and_describe


class Command(BaseCommand):
    help = "Rebuild the recommendations now, and wait for it."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--quick", action="store_true", help="Refresh the lists, and keep the trained ranker."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        self.stdout.write(rebuild_and_describe(quick=options["quick"]))
