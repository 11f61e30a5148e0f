"""The people whom a record credits, and what each of them did."""

from typing import NamedTuple

from catalog.books.credits import read_credits
from catalog.books.names import Name, name_of_person


class Contributor(NamedTuple):
    name: Name
    # A value of `Role`.
    role: str


def parse_contributors(text: str) -> list[Contributor]:
    """Each person once: the authors in their order, and then the rest in theirs."""
    found: dict[str, Contributor] = {}
    for credit in read_credits(text):
        name = name_of_person(credit.name)
        if name.key:
            found.setdefault(name.key, Contributor(name, credit.role))
    return list(found.values())
