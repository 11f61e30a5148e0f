"""Taking an author cell apart into people, each in reading order and without dates or notes."""

import re
from collections.abc import Iterator
from itertools import batched, takewhile
from typing import NamedTuple

from catalog.books.given_names import is_given_name
from catalog.books.roles import AUTHOR, is_role, role_in
from catalog.core.text import words

PARTICLES = {"da", "de", "del", "der", "di", "du", "la", "le", "mac", "mc", "st", "van", "von"}
# Words in small letters that are part of a name, unlike the "historien" after one.
_JOINING = PARTICLES | set(
    "af al am and ap auf av bin ben bint d das degli dei della delle dem den des do dos e el et "  # noqa: SIM905
    "i ibn las les los of op te ten ter the und vom with y zu zum zur и".split()
)
_PLAIN = re.compile(r"(?:[A-Z][A-Za-z.'-]* ){1,2}[A-Z][A-Za-z'-]*")
_INVISIBLE = re.compile("[\x98\x9c\u200b\u200e\u200f\u202a-\u202e\ufeff]")
_QUOTED = re.compile(r"""(?:^\[|,)\s*u?(['"])(.*?)\1(?=\s*[,\]])""")
_BRACKETS = re.compile(r"\s*[(\[（]([^()\[\]（）]*)(?:[)\]）]|$)")
_OUTSIDE_BRACKETS = r"(?![^()\[\]]{0,80}[)\]])"
_BETWEEN_PEOPLE = re.compile(rf"[;|/\n、；／]{_OUTSIDE_BRACKETS}")
_CONJUNCTION = re.compile(
    rf",? (?:(?i:&|and|with)|(?:et|und|avec|y|e|и)(?= [^\Wa-zà-ÿ]\S* \w)) {_OUTSIDE_BRACKETS}"
)
_ORGANISATION = re.compile(
    r"(?i)\b(department|ministry|office|institute?|society|soci[eé]t[eé]|association|council|museum"
    r"|mus[eé]e|universit\w+|cent(er|re)|committee|commission|foundation|fondation|academy|bureau"
    r"|company|editors of|staff of)\b"
)
_ABOUT = r"(?:(?:ca|c|b|d|fl|geb)\.? ?|(?:approximately|active|born|died|née? en) )"
_ERA = r"(?: ?(?:B\.? ?C\.?(?:E\.?)?|A\.D\.?|a[vp]r?\.? J\.?-C\.?|[vn]\. ?Chr\.?))?"
_DATES = re.compile(
    rf"(?<![^\s,]){_ABOUT}?(?:\d{{1,4}}[.?Xx]{{0,3}}{_ERA} ?[-–] ?{_ABOUT}?[\d.?…]*"
    rf"|-?\d{{4}}\??\.?){_ERA}(?![^\s,])"
)
_SUFFIX = r"(?:jr|sr|ii|iii|iv|ph\.?\s?d|m\.\s?d|md|dr|sir|esq|inc|ltd)\b\.?"
# Book-Crossing has "Kurt, Jr. Vonnegut" and "Arthur Conan, Sir Doyle".
_SUFFIX_AFTER_COMMA = re.compile(rf"(?i),\s*{_SUFFIX}")
_AND_OTHERS = re.compile(
    r"(?i)[\s.,…]*\[?\b(?:et\.? al(?:ii)?|and others|et autres|u\. ?a)\b\.?\]?"
)
_LEAD_IN = re.compile(r"((?:\S+ ){0,6}?)(?:[Bb]y|par|por|a cura di|direction de):? (?=\w)")
_ROLE_FIRST = re.compile(r"(\w{3,}[.:]?) (?:(?:de|von|di) )?(?=\w)")
_ROLE_LAST = re.compile(r"(?: [-–])? (\S+)$")
_ONE_NAME = re.compile(r"[A-Za-z]{1,2}/[A-Za-z]{1,2}")


class Credit(NamedTuple):
    name: str
    role: str


def read_credits(text: str) -> list[Credit]:
    if _PLAIN.fullmatch(text) and not text.startswith("By "):
        return [Credit(text, AUTHOR)]
    text = _AND_OTHERS.sub("", _INVISIBLE.sub("", text)).strip()
    if _ONE_NAME.fullmatch(text):
        return [Credit(text, AUTHOR)]
    entries = [found[2] for found in _QUOTED.finditer(text)] if text[:1] == "[" else []
    entries = entries or _BETWEEN_PEOPLE.split(text)
    # Where semicolons part the people, a comma is there to turn a name round.
    are_headings = ";" in text and all("," in entry for entry in entries)
    return [
        credit
        for entry in entries
        for credit in _read_entry(" ".join(entry.split()), are_headings)
        if credit.name
    ]


def _read_entry(text: str, is_heading: bool) -> Iterator[Credit]:
    role = AUTHOR
    for part in _split_at_conjunctions(text):
        led_by, part = _without_lead_in(part)
        role = led_by or role
        for name, stated in _read_people(part, is_heading):
            yield Credit(_without_closing_stop(name), stated or role)


def _split_at_conjunctions(text: str) -> list[str]:
    """ "Mary-Kate & Ashley Olsen" and "Better Homes and Gardens" stay whole."""
    parts = _CONJUNCTION.split(text)
    if len(parts) == 1 or _ORGANISATION.search(text):
        return [text]
    are_names = all(" " in part and not is_role(part) for part in parts[:2])
    has_capitals = text.islower() or not parts[1][:1].islower() or _LEAD_IN.match(parts[1])
    return parts if are_names and has_capitals else [text]


def _without_lead_in(text: str) -> tuple[str, str]:
    """The role in "translated by Ada Fenn", and the rest."""
    if (found := _LEAD_IN.match(text)) and "," not in found[1]:
        role = role_in(found[0])
        if role or not found[1] or found[1].islower():
            return role, text[found.end() :]
    if (found := _ROLE_FIRST.match(text)) and is_role(found[1]) and not text.istitle():
        if not text.startswith(("of ", "Of ", "OF "), len(found[1]) + 1):
            return role_in(found[1]), text[found.end() :]
    return "", text


def _read_people(text: str, is_heading: bool) -> Iterator[Credit]:
    """Those in a text whose commas may part people, or a surname from the rest."""
    if text.startswith("[") and text.endswith("]") and not role_in(text):
        text = text[1:-1]
    names, roles = [], []
    for piece in re.split(rf"[,，]{_OUTSIDE_BRACKETS}", _SUFFIX_AFTER_COMMA.sub("", text)):
        name, role, is_dated = _read_piece(piece.strip(), is_first=not names)
        if name:
            names.append(name)
            roles.append(role)
        elif names:
            roles[-1] = roles[-1] or role
        is_heading = is_heading or (is_dated and len(names) == 2)
    if len(names) < 2 or not (is_heading or _is_inverted(names)):
        yield from map(Credit, names, roles)
    elif (
        len(names) % 2 == 0
        and all(_is_inverted([*pair]) for pair in batched(names[2:], 2, strict=True))
        and all(len(name.split()) < 3 and name[0].isupper() for name in names[2::2])
    ):
        for at in range(0, len(names), 2):
            yield Credit(_turned_round(*names[at : at + 2]), roles[at] or roles[at + 1])
    else:
        # What follows the first names is a rank or a calling.
        yield Credit(_turned_round(*names[:2]), next(filter(None, roles), ""))


def _read_piece(text: str, is_first: bool) -> tuple[str, str, bool]:
    """What stands between two commas: its part of a name, its role, and whether it had dates."""
    role = role_in(" ".join(_BRACKETS.findall(text)))
    text = _BRACKETS.sub("", text).strip()
    before, *after = _DATES.split(text, maxsplit=1)
    rest = after[0].strip(" .") if after else ""
    if not is_first and is_role(before.strip()):
        return "", role_in(before), bool(after)
    if rest and is_role(rest):
        role, rest = role_in(rest), ""
    if after or not is_first:
        before = _without_calling(before, is_first)
    elif (last := _ROLE_LAST.search(before)) and is_role(last[1]):
        if last[1].islower() != before.islower() or last[0].startswith((" -", " –")):
            role, before = role_in(last[1]), before[: last.start()]
    # "Blaise 1978-.... Hofmann" is a heading that a program has turned round.
    name = f"{before.strip()} {rest if is_first else ''}".strip()
    return name or (text if is_first else ""), role, bool(after)


def _without_calling(text: str, is_first: bool) -> str:
    """Libraries tell namesakes apart as in "Ferro, Marc historien"."""
    parts = text.split()
    if not parts or (text.islower() and (is_first or len(parts) == 1)):
        return text
    kept = takewhile(lambda word: not word.islower() or word.strip("'’") in _JOINING, parts)
    return " ".join(kept)


def _is_inverted(names: list[str]) -> bool:
    """ "Hugo, Victor" and "Ruiz Ortega, Ana María" are one person. "Ada Fenn, Tom Lowe" are two."""
    surname, given, *others = (name.split() for name in names)
    if len([word for word in words(names[0]) if word not in _JOINING]) == 1:
        # "Homer, Ada Fenn, Tom Lowe" is a list.
        return not others or not all(len(name) > 1 for name in (given, *others))
    if len(given) == 1:
        return not others or not is_given_name(surname[0])
    if given[-1] in _JOINING or len(given[-1].rstrip(".")) == 1:
        return not others
    return not others and all(map(is_given_name, given)) and not is_given_name(surname[0])


def _turned_round(surname: str, given: str) -> str:
    given = _without_closing_stop(given)
    if given.startswith(("de ", "of ", "von ", "van ", "Da ")):
        # "Gerbert, de Montreuil" is filed under his first name.
        return f"{surname} {given}"
    if re.search(r"(?<![^ .])[A-Z]$", given):
        given += "."
    return f"{given}{surname}" if given.endswith((" d'", " d’")) else f"{given} {surname}"


def _without_closing_stop(name: str) -> str:
    """That of an initial or of "Jr." stays."""
    return (
        name[:-1] if re.search(r"\w{3}(?<!Inc)(?<!Ltd)\.$|\b(?:de|[A-Z][aeiou])\.$", name) else name
    )
