from typing import Any

from django.core.management import BaseCommand

from catalog.workflows.setup import migrate
from recommender.building.console import rebuild_and_describe


class Command(BaseCommand):
    help = "Rebuild the recommendations now, and wait for it."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        self.stdout.write(rebuild_and_describe())
