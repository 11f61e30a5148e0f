import getpass
from typing import Any

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser

from catalog.readers import writes
from catalog.readers.models import Reader
from catalog.workflows.setup import migrate

TRIES = 3


class Command(BaseCommand):
    """Takes the place of Django's own, which would leave the account's API tokens valid."""

    help = "Set an account's password, and log it out everywhere."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        migrate()
        reader = Reader.objects.accounts().filter(username=username.lower()).first()
        if reader is None:
            raise CommandError(f"No account is named {username}.")
        writes.set_password(reader, self._ask(reader))
        self.stdout.write(f"The password of {reader} is set. Their devices must log in again.")

    def _ask(self, reader: Reader) -> str:
        for _ in range(TRIES):
            password = getpass.getpass("Password: ")
            try:
                if password != getpass.getpass("Password (again): "):
                    raise ValidationError("The two passwords differ.")
                validate_password(password, reader)
                return password
            except ValidationError as refusal:
                self.stderr.write(" ".join(refusal.messages))
        raise CommandError("The password stays as it was.")
