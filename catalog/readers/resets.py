"""Tokens that set a password. One lasts a day, and ends when the password or the email changes."""

import re

from django.contrib.auth.tokens import default_token_generator

from catalog.readers.models import Reader


def reset_token(reader: Reader) -> str:
    return f"{reader.id}-{default_token_generator.make_token(reader)}"


def reader_to_reset(token: str) -> Reader | None:
    found = re.fullmatch(r"([0-9]{1,18})-([0-9a-z-]+)", token)
    if found is None:
        return None
    reader = Reader.objects.accounts().filter(id=found[1], is_active=True).first()
    return reader if default_token_generator.check_token(reader, found[2]) else None
