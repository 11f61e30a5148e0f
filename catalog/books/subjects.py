"""Taking a subject heading apart: "France -- History -- 1945- -- Fiction"."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from catalog.books.vocabulary import Terms, section

# A slash between two dates, as in "1939 / 1945" or "19e s. / 20e s.", divides nothing.
_DIVIDER = re.compile(r"\s*(?:--|—|>|»)\s*|(?<!\d)(?<!\bs\.) [-–/] | [-–/] (?!\d)")
_BRACKETED = re.compile(r"\[([^\[\]]*)\]")
_QUALIFIED = re.compile(r"(.*?)\s*\(([^()]*)\)")
# Addresses and machines' tags, such as "nyt:hardcover-fiction=2008-06-01".
_MACHINE_TAG = re.compile(r"\S+[:=]\S+|\(OCoLC\).*")
_PERIOD = re.compile(
    r"(?i)((ca?\.?|to|jusqu'à|avant|bis|hasta|geschichte|années) )?\d{3,4}s?(\s*[-–/]\s*[\d.]*)?"
    r"( ?(b\.? ?c|a\.? ?d|av\. j\.-c)\.?)?"
    r"|(\w+\.? / )?\d\d?(st|nd|rd|th|er?|ème|\.) ?(centur(y|ies)|siècles?|s|jahrhundert|jh)\b.*"
    r"|(siglos?|s\.) [ivx]+(-[ivx]+)?|[ivx]+e siècle"
)


class Subject(NamedTuple):
    # All that it says, in order. Each part after the heading is also in one of the fields below.
    parts: tuple[str, ...]
    # Those that narrow the topic.
    subdivisions: tuple[str, ...]
    # The heading is among these too, if it is one.
    places: tuple[str, ...]
    periods: tuple[str, ...]
    # What the book is, and not what it is about: "Fiction", "Bandes dessinées", "Dictionaries".
    forms: tuple[str, ...]

    @property
    def heading(self) -> str:
        return self.parts[0]

    def __str__(self) -> str:
        return " — ".join(self.parts)


def parse_subjects(text: str) -> list[Subject]:
    """A book's subjects, each once and without the noise. Semicolons separate them."""
    found = filter(None, map(parse_subject, text.split(";")))
    distinct: dict[str, Subject] = {}
    for subject in found:
        distinct.setdefault(str(subject).casefold(), subject)
    return list(distinct.values())


@lru_cache(maxsize=4096)
def parse_subject(text: str) -> Subject | None:
    """None if it says nothing of the book."""
    parts = tuple(filter(None, map(_cleaned, _DIVIDER.split(" ".join(text.split())))))
    if not parts:
        return None
    kinds = [_kind(part) for part in parts]

    def of_kind(wanted: str, first: int = 0) -> tuple[str, ...]:
        return tuple(parts[at] for at in range(first, len(parts)) if kinds[at] == wanted)

    return Subject(parts, of_kind("topic", 1), of_kind("place"), of_kind("period"), of_kind("form"))


@lru_cache(maxsize=4096)
def _cleaned(part: str) -> str:
    part = part.strip(" *,:/")
    if "[" in part:
        # Some catalogs bracket their forms. Anything else in brackets is a local note.
        whole = _BRACKETED.fullmatch(part.rstrip("."))
        is_form = whole and _kind(whole[1]) == "form"
        part = whole[1] if whole and is_form else _BRACKETED.sub("", part).strip(" .")
    # The full stop of "etc." and "N.Y." stays.
    if part.endswith(".") and part[-5:-1].isalnum():
        part = part[:-1]
    if _MACHINE_TAG.fullmatch(part) or _kind(part) == "noise":
        return ""
    return part if any(map(str.isalnum, part)) else ""


@lru_cache(maxsize=4096)
def _kind(part: str) -> str:
    if _PERIOD.fullmatch(part):
        return "period"
    if kind := _kinds().find(part):
        return kind
    # "Lausanne (Suisse, VD)", but not "Discworld (Imaginary place)".
    qualified = _QUALIFIED.fullmatch(part)
    if qualified and _kinds().find(re.split("[,:]", qualified[2])[0]) == "place":
        return "place"
    return "topic"


@cache
def _kinds() -> Terms:
    forms = [section("parts")["form"], *section("forms").values(), *section("audiences").values()]
    return Terms(section("parts") | {"form": ", ".join(forms)})
