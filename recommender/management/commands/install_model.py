from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from catalog.core.restore_lock import using_site
from catalog.jobs.queue import JobError
from catalog.site.models import record_change
from catalog.workflows.setup import migrate
from recommender.building.console import rebuild_and_describe
from recommender.text.choosing import DEFAULT_MODEL, remove_model
from recommender.text.installing import install


class Command(BaseCommand):
    help = "Set up the text model, which finds books that are alike by their descriptions."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        choice = parser.add_mutually_exclusive_group()
        choice.add_argument(
            "source",
            nargs="?",
            default=DEFAULT_MODEL,
            metavar="NAME_OR_FOLDER",
            help=f"A model on huggingface.co, or a folder. The default is {DEFAULT_MODEL}.",
        )
        choice.add_argument("--remove", action="store_true", help="Go without a text model.")

    @using_site()
    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        if options["remove"]:
            self.stdout.write(
                "Removed the text model." if remove_model() else "There is no text model."
            )
        else:
            try:
                model = install(options["source"])
            except JobError as error:
                raise CommandError(error) from None
            record_change()
            self.stdout.write(f"Installed {model.name}.")
        self.stdout.write(rebuild_and_describe(only_if_changed=True))
