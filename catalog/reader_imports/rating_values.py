"""A rating's values as a dictionary: joining them, and putting them into words."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from typing import Any

from django.utils.text import Truncator

from catalog.ratings.models import OWN_FIELDS, Shelf

RATING_FIELDS = ("score", "shelf", *OWN_FIELDS)
TEXTS = ("review", "note")
QUOTED_CHARACTERS = 80

Values = dict[str, Any]

_PROGRESS = [Shelf.TO_READ, Shelf.UNFINISHED, Shelf.READ, Shelf.READING]
_LABELS = {
    "score": "rating",
    "started_on": "date started",
    "finished_on": "date finished",
    "has_spoilers": "spoiler warning",
    "is_private": "choice to keep it private",
    "is_ignored": "choice to leave it out of your recommendations",
}


def combine(rows: Iterable[Values]) -> Values:
    """Several editions of a book make one rating: the highest score, the last date, every text."""
    given = defaultdict(list)
    for values in rows:
        for name, value in values.items():
            given[name].append(value)
    combined = {}
    for name, each in given.items():
        if name in TEXTS:
            combined[name] = "\n\n".join(dict.fromkeys(each))
        else:
            combined[name] = max(each, key=_PROGRESS.index) if name == "shelf" else max(each)
    return combined


def with_dates(values: Values) -> Values:
    """JSON holds dates as text."""
    return {
        name: date.fromisoformat(value)
        if name.endswith("_on") and isinstance(value, str)
        else value
        for name, value in values.items()
    }


def holds(rating: Values, name: str, value: Any) -> bool:
    """Whether it has this value, or this text among others."""
    if name in TEXTS and rating.get(name):
        return _paragraphs(value) <= _paragraphs(rating[name])
    return bool(rating.get(name) == value)


def rewritten(text: str, old: str, new: str) -> str:
    """With the paragraphs `new` in place of `old`, or at the end if it has no such paragraphs."""
    before, found, after = f"\n\n{text}\n\n".partition(f"\n\n{old}\n\n")
    parts = [before[2:], new, after[:-2]] if old and found else [text, new]
    return "\n\n".join(filter(None, parts))


def not_applied(name: str, value: Any, reason: str) -> str:
    label = _LABELS.get(name, name)
    if name == "score":
        label += f" ({value / 2:g} {'star' if value == 2 else 'stars'})"
    elif name == "shelf":
        label += f" ({Shelf(value).label})"
    elif name in TEXTS:
        label += f" (“{Truncator(value).chars(QUOTED_CHARACTERS)}”)"
    elif isinstance(value, date):
        label += f" ({value})"
    return f"the {label} was not applied. {reason}"


# Each row of a book is compared with the same joined texts.
@lru_cache(maxsize=8)
def _paragraphs(text: str) -> set[str]:
    """Spacing does not count, since a CSV does not keep it."""
    return {" ".join(each.split()) for each in re.split(r"\n\s*\n", text)} - {""}
