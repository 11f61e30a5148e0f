"""Taking an author cell apart into people, each in reading order and without dates or notes."""

import re
from collections.abc import Iterator
from itertools import batched, takewhile
from typing import NamedTuple

from catalog.books.given_names import is_given_name
from catalog.books.roles import AUTHOR, is_role, role_in

PARTICLES = {"da", "de", "del", "der", "di", "du", "la", "le", "mac", "mc", "st", "van", "von"}
# Words in small letters that are part of a name, unlike the "historien" after one.
_JOINING = PARTICLES | set(
    "af al am and ap auf av bin ben bint d das degli dei della delle dem den des do dos e el et "  # noqa: SIM905
    "i ibn las les los of op te ten ter the und vom with y zu zum zur и".split()
)
# Most cells have one of these two forms, which are quick to read.
_PLAIN = re.compile(r"(?:[A-Z][A-Za-zÀ-ž.'-]*+ ){0,3}[A-Z][A-Za-zÀ-ž'-]*+")
_PLAIN_HEADING = re.compile(r"([^\W\d][\w-]+), ([A-ZÉ][a-zà-ÿ]{3,})(?:,? \d\d[\d.]{2}-[\d.]*)?")
_NOT_IN_A_NAME = {"by", "and", "with", "al"}
_INVISIBLE = re.compile("[\x98\x9c\u200b\u200e\u200f\u202a-\u202e\ufeff]")
_QUOTED = re.compile(r"""(?:^\[|,)\s*u?(['"])(.*?)\1(?=\s*[,\]])""")
_BRACKETS = re.compile(r"\s*[(\[（]([^()\[\]（）]*)(?:[)\]）]|$)")
_OUTSIDE_BRACKETS = r"(?![^()\[\]]{0,80}[)\]])"
_BETWEEN_PEOPLE = re.compile(
    rf"(?:[;|/\n、；／]|,(?= *(?:\w+ed|[Bb]y)(?: by | \())){_OUTSIDE_BRACKETS}"
)
# The French national library puts a full stop between the dates and the role.
_COMMA = re.compile(rf"(?:[,，]|(?<=[\d.-]\))\.(?= )){_OUTSIDE_BRACKETS}")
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
    rf"|[.-]*\d{{4}}[?.\]]*|\d\d\.\.){_ERA}(?![^\s,])"
)
_SUFFIX = r"(?:jr|sr|ii|iii|iv|ph\.?\s?d|m\.\s?d|md|dr|sir|esq|inc|ltd)\b\.?"
# Book-Crossing has "Kurt, Jr. Vonnegut" and "Arthur Conan, Sir Doyle".
_SUFFIX_AFTER_COMMA = re.compile(rf"(?i),\s*{_SUFFIX}")
_AND_OTHERS = re.compile(
    r"(?i)[\s.,…]*\[?\b(?:et\.? al(?:ii)?|and others|et autres|u\. ?a)\b\.?\]?"
)
_LEAD_IN = re.compile(
    r"((?:\S+ ){0,6}?)(?:[Bb]y(?: \(\w+\))?|par|por|a cura di|direction de):? (?=\w)"
)
_ROLE_FIRST = re.compile(r"(\w{3,}[.:]?) (?:(?:de|von|di) )?(?!(?i:of) )(?=\w)")
_ROLE_LAST = re.compile(r"(?: [-–])? (\S+)$")
_ONE_NAME = re.compile(r"[A-Za-z]{1,2}/[A-Za-z]{1,2}")


class Credit(NamedTuple):
    name: str
    role: str


def is_plain_name(text: str) -> bool:
    """Whether it is one person's name, with nothing to take off."""
    return bool(_PLAIN.fullmatch(text)) and _NOT_IN_A_NAME.isdisjoint(text.lower().split())


def read_credits(text: str) -> list[Credit]:
    """The authors in their order, and then the rest in theirs."""
    if is_plain_name(text):
        return [Credit(text, AUTHOR)]
    if (heading := _PLAIN_HEADING.fullmatch(text)) and not is_role(heading[2]):
        return [Credit(f"{heading[2]} {heading[1]}", AUTHOR)]
    text = _AND_OTHERS.sub("", _INVISIBLE.sub("", text)).strip()
    if _ONE_NAME.fullmatch(text):
        return [Credit(text, AUTHOR)]
    entries = [found[2] for found in _QUOTED.finditer(text)] if text[:1] == "[" else []
    entries = entries or _BETWEEN_PEOPLE.split(text)
    # Where semicolons part the people, a comma is there to turn a name round.
    are_headings = ";" in text and all("," in entry for entry in entries)
    credited = [
        credit
        for entry in entries
        for credit in _read_entry(" ".join(entry.split()), are_headings)
        if credit.name
    ]
    return sorted(credited, key=lambda credit: credit.role != AUTHOR)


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
    # A heading's last words may be a calling, with an "et" in it.
    is_one_heading = "," in parts[0] and "," not in parts[1] and _DATES.search(parts[-1])
    return parts if are_names and has_capitals and not is_one_heading else [text]


def _without_lead_in(text: str) -> tuple[str, str]:
    """The role in "translated by Ada Fenn", and the rest."""
    if (found := _LEAD_IN.match(text)) and "," not in found[1]:
        role = role_in(found[0])
        if role or not found[1] or found[1].islower():
            return role, text[found.end() :]
    if (found := _ROLE_FIRST.match(text)) and is_role(found[1]) and not text.istitle():
        return role_in(found[1]), text[found.end() :]
    return "", text


def _read_people(text: str, is_heading: bool) -> Iterator[Credit]:
    """Those in a text whose commas may part people, or a surname from the rest."""
    if text.startswith("[") and text.endswith("]") and not role_in(text):
        text = text[1:-1]
    names: list[str] = []
    roles: list[str] = []
    for piece in _COMMA.split(_SUFFIX_AFTER_COMMA.sub("", text)):
        name, role, is_qualified = _read_piece(piece.strip(), not names, text.islower())
        if name:
            names.append(name)
            roles.append(role)
        elif names:
            roles[-1] = roles[-1] or role
        is_heading = is_heading or (is_qualified and len(names) == 2)
    if len(names) < 2 or not (is_heading or _is_inverted(names)):
        yield from map(Credit, names, roles, strict=True)
    elif _are_headings(names):
        for at in range(0, len(names), 2):
            yield Credit(turned_round(*names[at : at + 2]), roles[at] or roles[at + 1])
    else:
        # What follows the first names is a rank or a calling.
        yield Credit(turned_round(*names[:2]), next(filter(None, roles), ""))


def _read_piece(text: str, is_first: bool, is_lower_case: bool) -> tuple[str, str, bool]:
    """What stands between two commas: the name, the role, and whether it had dates or a calling."""
    role = role_in(" ".join(_BRACKETS.findall(text)))
    text = _BRACKETS.sub("", text).strip()
    before, *after = _DATES.split(text, maxsplit=1)
    rest = after[0].strip(" .") if after else ""
    if not is_first and is_role(before.strip()):
        return "", role_in(before), bool(after)
    if rest and is_role(rest):
        role, rest = role_in(rest), ""
    if not is_lower_case and (last := _ROLE_LAST.search(before.strip())) and is_role(last[1]):
        # "Ada Reader" may be a name, unlike "Ada Fenn - Reader" and "Fenn, Ada Reader".
        is_set_off = last[1].islower() or not is_first or last[0].startswith((" -", " –"))
        if is_set_off:
            role, before = role_in(last[1]), before[: last.start()]
    name = before = before.strip()
    if not is_lower_case and (after or not is_first):
        name = _without_calling(before)
    is_qualified = bool(after) or name != before
    if is_first:
        # "Blaise 1978-.... Hofmann" is a heading that a program has turned round.
        name = f"{name or before} {rest}".strip() or text
    return name, role, is_qualified


def _without_calling(text: str) -> str:
    """Libraries tell namesakes apart as in "Ferro, Marc historien"."""

    def is_in_name(word: str) -> bool:
        return not word.islower() or word.strip("'’") in _JOINING or is_given_name(word)

    return " ".join(takewhile(is_in_name, text.split()))


def _is_inverted(names: list[str]) -> bool:
    """ "Hugo, Victor" and "Ruiz Ortega, Ana María" are one person. "Ada Fenn, Tom Lowe" are two."""
    surname, given, *others = (name.split() for name in names)
    if len([word for word in surname if word.lower().rstrip(".") not in _JOINING]) <= 1:
        # "Homer, Ada Fenn, Tom Lowe" is a list.
        return not others or not all(len(name) > 1 for name in (given, *others))
    if len(given) == 1:
        return not others or not is_given_name(surname[0])
    if given[-1] in _JOINING or len(given[-1].rstrip(".")) == 1:
        return not others
    return not others and all(map(is_given_name, given)) and not is_given_name(surname[0])


def _are_headings(names: list[str]) -> bool:
    """As in "Quill, Nora, Marsh, Ivo"."""
    if len(names) % 2:
        return False
    further = batched(names[2:], 2, strict=True)
    return all(
        _is_inverted([*pair]) and pair[0][0].isupper() and len(pair[1].split()) < 3
        for pair in further
    )


def turned_round(surname: str, given: str) -> str:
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
