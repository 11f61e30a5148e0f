"""What would let a backup's reader into the site. Passwords and API tokens are only hashes."""

from collections.abc import Collection
from typing import Any

from django.db.models import Field

# No row of these is written, nor read from an earlier release's backup.
SECRET_TABLES = {"django_session"}
# A backup has the field's default in place of each value, and a restore makes or asks for another.
SECRET_COLUMNS = {
    "imports_schedule": ["secret_address"],
    "readers_invitation": ["code"],
    "site_site": ["setup_token_hash"],
}


def replace_secrets(
    rows: list[list[Any]], fields: list[Field[Any, Any]], secret: Collection[str]
) -> None:
    for at, field in enumerate(fields):
        if field.attname in secret:
            for row in rows:
                row[at] = field.get_default()
