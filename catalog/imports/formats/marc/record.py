"""A MARC record, kept as text.

pymarc makes an object of every subfield, which takes longer than all that we do with a record.
"""

from collections.abc import Sequence
from dataclasses import dataclass

SUBFIELD = "\x1f"


@dataclass(slots=True)
class Record:
    leader: str
    # By tag. A data field is its two indicators, then SUBFIELD, a code and a value for each.
    fields: dict[str, list[str]]

    def all(self, *tags: str) -> Sequence[str]:
        fields, found = self.fields, []
        for tag in tags:
            if tag in fields:
                found += fields[tag]
        return found

    def first(self, tag: str) -> str:
        return self.fields[tag][0] if tag in self.fields else ""


def subfield(field: str, code: str) -> str:
    """The first with this code."""
    return field.partition(SUBFIELD + code)[2].partition(SUBFIELD)[0].strip()


def subfields(field: str, codes: str) -> list[str]:
    """All with any of these codes, in their order."""
    return [part[1:].strip() for part in field.split(SUBFIELD)[1:] if part and part[0] in codes]


def unpunctuated(text: str) -> str:
    """Without the mark that cataloguers put before the next part. An initial keeps its stop."""
    text = text.rstrip(" ,:;/=\u3000／：，؛،")
    if not text.endswith(".") or text.endswith(("...", " Jr.", " Sr.", " Inc.", " etc.", " Co.")):
        return text
    is_initial = text[-2:-1].isupper() and not text[-3:-2].isalnum()
    return text if is_initial else text[:-1].rstrip()
