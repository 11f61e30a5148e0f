"""Reading authors' names as catalogs spell them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from catalog.core.text import words

_SUFFIX = r"(?:jr|sr|ii|iii|iv|ph\.?\s?d|m\.\s?d|md|dr|sir|esq)\b\.?"
# Book-Crossing has "Kurt, Jr. Vonnegut" and "Arthur Conan, Sir Doyle".
_SUFFIX_AFTER_COMMA = re.compile(rf"(?i),\s*{_SUFFIX}")
_SUFFIX_WORDS = {"jr", "sr", "ii", "iii", "iv", "phd", "md", "esq"}
_ROLE_OR_DATES = re.compile(r"\s*\([^()]*\)|,\s*(?:[bd]\. )?\d{4}\??(?:-(?:\d{4})?)?\.?")
_BETWEEN_AUTHORS = re.compile(r" (?:&|and) | ?[/;] ?")
_PARTICLES = {"da", "de", "del", "der", "di", "du", "la", "le", "mac", "mc", "st", "van", "von"}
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
    if "," in text or "(" in text:
        text = _SUFFIX_AFTER_COMMA.sub("", _ROLE_OR_DATES.sub("", text))
    first, *others = _BETWEEN_AUTHORS.split(text)
    # "Mary-Kate & Ashley Olsen" and "Better Homes and Gardens" stay whole.
    if others and " " in first and " " in others[0]:
        text = first
    text = _in_reading_order(text).strip()
    initials = _RUN_OF_INITIALS.match(text)
    spaced = " ".join(initials[0]) + text[initials.end() :] if initials else text
    parts = words(spaced)
    if not parts or parts == ["not", "applicable"]:
        return UNKNOWN
    while len(parts) > 2 and parts[-1] in _SUFFIX_WORDS:
        parts.pop()
    surname = parts.pop()
    while len(parts) > 1 and parts[-1] in _PARTICLES:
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


def _in_reading_order(text: str) -> str:
    """ "Hugo, Victor" is turned round; "Neil Gaiman, Terry Pratchett" gives the first of them."""
    first, comma, rest = text.partition(",")
    if not comma:
        return text
    surname = [word for word in words(first) if word not in _PARTICLES]
    given = rest.partition(",")[0].strip()
    is_inverted = len(surname) == 1 or (len(given.split()) == 1 and "," not in rest)
    return f"{given} {first}" if is_inverted else first
