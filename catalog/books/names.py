"""Reading authors' names as catalogs spell them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from catalog.books.credits import PARTICLES, read_credits
from catalog.core.text import words

_SUFFIX_WORDS = {"jr", "sr", "ii", "iii", "iv", "phd", "md", "esq"}
_HONORIFICS = {"sir", "dame", "dr", "prof", "professor", "rev", "reverend"}
_NOBODY = (["not", "applicable"], ["n", "a"])
_CAPITAL_INSIDE = re.compile(r"\bMc[a-z]")
_RUN_OF_INITIALS = re.compile(r"[B-DF-HJ-NP-TV-XZ]{2,3}(?= )")


class Name(NamedTuple):
    display: str
    # Equal for one author: "Dean R. Koontz" and "DEAN KOONTZ", but not the two Mary Clarks.
    key: str
    # The first initial and the surname, which all spellings of an author share.
    family: str
    # The first name, or "" where there are only initials.
    given: str


UNKNOWN = Name("", "", "", "")


def parse_name(text: str) -> Name:
    """The first author of those in the text, or else the first person."""
    credited = read_credits(text)
    return name_of_person(credited[0].name) if credited else UNKNOWN


def name_of_person(text: str) -> Name:
    """Of one person, in reading order."""
    initials = _RUN_OF_INITIALS.match(text)
    spaced = " ".join(initials[0]) + text[initials.end() :] if initials else text
    parts = words(spaced)
    if not parts or parts in _NOBODY:
        return UNKNOWN
    while len(parts) > 2 and parts[-1] in _SUFFIX_WORDS:
        parts.pop()
    while len(parts) > 2 and parts[0] in _HONORIFICS:
        del parts[0]
    surname = parts.pop()
    while len(parts) > 1 and parts[-1] in PARTICLES:
        surname = parts.pop() + surname
    if text.isupper() or text.islower():
        text = _CAPITAL_INSIDE.sub(lambda found: "Mc" + found[0][-1].upper(), spaced.title())
    if not parts:
        return Name(text, surname, surname, "")
    given = parts[0] if len(parts[0]) > 1 else ""
    kept = [part for part in parts if len(part) > 1] if given else parts
    return Name(text, " ".join([*kept, surname]), f"{parts[0][0]} {surname}", given)


def best_spelling(spellings: Iterable[str]) -> str:
    """The commonest that is not in capitals; of those, one that kept its accents."""
    spellings = list(spellings)
    if len(set(spellings)) == 1:
        return spellings[0]
    counts = Counter(spellings)
    return min(counts, key=lambda text: (text.isupper(), -counts[text], text.isascii(), text))


def usual_names(names: Sequence[Name], works: Iterable[Sequence[int]]) -> dict[str, Name]:
    """For each key that is a rarer form of an author's name, the usual form.

    Patricia Cornwell and Patricia Daniels Cornwell are known to be one by a work, given as
    positions in `names`, that has editions under both.
    """
    rivals: dict[str, set[str]] = defaultdict(set)
    for members in works:
        keys = {names[member].key for member in members}
        if len(keys) > 1:
            for key in keys:
                rivals[key] |= keys
    forms = defaultdict(list)
    for name in names:
        if name.key in rivals:
            forms[name.key].append(name)

    def usual(key: str) -> str:
        givens = [forms[rival][0].given for rival in rivals[key]]
        # "J. Wright" may share one work with James and another with Judith.
        if not all(max(givens, key=len).startswith(given) for given in givens):
            return key
        best = max(rivals[key], key=lambda rival: (len(forms[rival]), rival))
        return key if best == key else usual(best)

    found = {}
    for key in rivals:
        if (best := usual(key)) != key:
            display = best_spelling(name.display for name in forms[best])
            found[key] = forms[best][0]._replace(display=display)
    return found
