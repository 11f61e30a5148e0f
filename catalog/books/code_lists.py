"""Finding the ISBNs in a cell that may hold several, with notes among them."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from catalog.books.codes import code_or_none, is_genuine, is_valid_isbn, normalise_code

ROUNDED = "a spreadsheet rounded the ISBN to scientific notation"
DAMAGED = "an ISBN has too few or too many digits"

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+")
_LABEL = re.compile(r"ISBN[- ]?1[03](?!\d)|(?<=\d{8})[.,]0(?![\d-])")
_ASIN = re.compile(r"\bB0[0-9A-Z]{8}\b")
# Digits, with what may stand inside one ISBN.
_RUN = re.compile(r"\d(?:[-. ]{0,3}\d|[- ]?X(?![A-Z]))*", re.ASCII)
_GROUP = re.compile(r"[\dX]+")
_DASHES = re.compile("[\u2010-\u2015\u2212]")
# Fewer digits are a volume's number, a year or a price.
_FEWEST_DIGITS = 7
# An ISBN-13 has five parts, and a scanner may set its first digit apart.
_MOST_GROUPS = 13


class CodeList(NamedTuple):
    # Each in its one spelling, and those with a right check digit first.
    codes: tuple[str, ...]
    # Why something in the cell was left out, or "".
    problem: str = ""


def read_codes(text: str) -> CodeList:
    """Two ISBNs are never joined. A cell's only code is kept even if it is no valid ISBN."""
    parts = text.split("; ")
    if all(map(is_valid_isbn, parts)):
        return CodeList(tuple(dict.fromkeys(map(normalise_code, parts))))
    try:
        whole, cause = normalise_code(text), ""
    except ValueError as error:
        whole, cause = "", str(error)
    if whole and (len(whole) == 10 == len(text) or is_genuine(whole)):
        return CodeList((whole,))
    text = _DASHES.sub("-", unicodedata.normalize("NFKC", text)).upper()
    text, rounded = _ROUNDED.subn(";", text)
    text = _LABEL.sub(";", text)
    numbers = [number for run in _RUN.findall(_ASIN.sub(";", text)) for number in _numbers(run)]
    sound = [number for number in numbers if _is_code(number)]
    codes = [code for each in sound + _ASIN.findall(text) if (code := code_or_none(each))]
    if not codes and not rounded and len(numbers) < 2:
        return CodeList((whole,) if whole else (), cause)
    problem = ""
    if rounded:
        problem = ROUNDED
    elif len(sound) < len(numbers):
        problem = DAMAGED
    ordered = sorted(dict.fromkeys(codes), key=lambda code: not is_genuine(code))
    return CodeList(tuple(ordered), problem)


def _numbers(run: str) -> Iterator[str]:
    """Spaces and hyphens stand inside ISBNs and between them, so the check digit decides."""
    groups = [part for group in _GROUP.findall(run) for part in _unjoined(group)]
    at, rest = 0, ""
    while at < len(groups):
        count = _groups_of_isbn(groups[at : at + _MOST_GROUPS])
        if count or len(groups[at]) >= 9 or (len(rest) in (10, 13) and _is_code(rest)):
            if len(rest) >= _FEWEST_DIGITS:
                yield rest
            rest = ""
        if count:
            yield "".join(groups[at : at + count])
        elif len(groups[at]) >= 10:
            yield groups[at]
        else:
            rest += groups[at]
        at += count or 1
    if len(rest) >= _FEWEST_DIGITS:
        yield rest


def _groups_of_isbn(groups: list[str]) -> int:
    """How many of the first groups make a valid ISBN, or 0."""
    number, count = "", 0
    for taken, group in enumerate(groups, 1):
        number += group
        if len(number) > 13:
            break
        # The first ten digits of an ISBN-13 may pass for an ISBN-10, so the longer one wins.
        if is_valid_isbn(number):
            count = taken
    return count


def _unjoined(digits: str) -> list[str]:
    """Valid ISBNs that were written with nothing between them."""
    found, at = [], 0
    while len(digits) >= 20 and at < len(digits):
        parts = (digits[at : at + length] for length in (13, 10))
        if not (part := next(filter(is_valid_isbn, parts), "")):
            return [digits]
        found.append(part)
        at += len(part)
    return found or [digits]


def _is_code(number: str) -> bool:
    """Real data has wrong check digits, so the right length will do."""
    if len(number) < 10:
        return len(number) == 9 and is_valid_isbn(number.zfill(10))
    if len(number) == 10:
        return "X" not in number[:9]
    return (len(number) == 13 and number.isdecimal()) or is_genuine(number)
