"""Rate limits, as an operator writes them: 1200/m, 30/h or 5/10s."""

import re
from typing import Any

from django.core.exceptions import ImproperlyConfigured

_RATE = re.compile(r"([1-9][0-9]*)/([1-9][0-9]*)?([smhd])")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def read(env: Any, name: str, default: str) -> str:
    text = re.sub(r"(?<=[smhd])(ec|econd|in|inute|our|ay)s?$", "", env.str(name, "").lower())
    if text and not _RATE.fullmatch(text):
        raise ImproperlyConfigured(f"{name} must be a rate such as {default}.")
    return text or default


def count_and_seconds(rates: str) -> list[tuple[int, int]]:
    return [
        (int(count), int(length or 1) * _SECONDS[unit])
        for count, length, unit in _RATE.findall(rates)
    ]
