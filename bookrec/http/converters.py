"""What an address may hold. One that holds anything else does not exist."""

from django.db.models import BigIntegerField
from django.urls.converters import IntConverter, StringConverter


class IdConverter(IntConverter):
    def to_python(self, value: str) -> int:
        if int(value) > BigIntegerField.MAX_BIGINT:
            raise ValueError("No database holds such an id.")
        return int(value)


class UsernameConverter(StringConverter):
    regex = "[A-Za-z0-9_.-]{1,40}"

    def to_python(self, value: str) -> str:
        return value.lower()
