"""Dates as exports write them, and as spreadsheets rewrite them."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from functools import cache

from babel.dates import get_month_names

from catalog.core.text import words

_YEAR_FIRST = re.compile(r"(\d{4})(?:[/.年-] ?(\d\d?)(?:[/.月-] ?(\d\d?)[.日]?)?)?")
_YEAR_LAST = re.compile(r"(\d\d?)([/. -]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d/])")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:T?\d{4}(?:\d\d)?Z?)?")
_NUMBER = re.compile(r"(\d+)(?:[.,]\d+)?")
_TIME = re.compile(
    r"(?i)(?:T|,? +(?:at |à )?)\d\d?[:h]\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[ap]\.?m\.?)?"
    r"(?: ?(?:Z|UTC|[A-Z]{2,3}T)(?![a-z]))?(?: ?[+-]\d\d(?::?\d\d)?)?"
)
_MONTHS_NAMED_IN = ("en", "fr", "de", "es", "it", "pt", "nl")
_RANGE = re.compile(r"(?<=\d) ?[-–] ?(?=\d{4}(?:/|$)|$)| [-–] ")
_SPREADSHEET_EPOCH = date(1899, 12, 30)


class AmbiguousDate(ValueError):
    pass


class DateReader:
    """03/04/2026 is read only if another date in the file shows which is the month."""

    def __init__(self, cells: Iterable[str]) -> None:
        found = [match for cell in cells if (match := _YEAR_LAST.match(cell.strip("[] ")))]
        day_first = any(int(match[1]) > 12 or match[2] == "." for match in found)
        month_first = any(int(match[3]) > 12 for match in found)
        self._day_first = None if day_first == month_first else day_first
        self._today = date.today()

    def one(self, cell: str) -> date | None:
        text = cell.strip("[] ")[:60]
        if not text:
            return None
        try:
            day = self._parse(text)
        except ValueError, OverflowError:
            raise ValueError(f"“{text}” is not a date") from None
        if day is None:
            raise AmbiguousDate(f"“{text}” does not show which is the day and which the month")
        if not date(1900, 1, 1) <= day <= self._today + timedelta(days=1):
            raise ValueError(f"“{text}” is not a likely date")
        return day

    def last_reading(self, cell: str) -> tuple[date | None, date | None]:
        """Of StoryGraph's "2024/01/05-2024/02/01, 2025/02/01": when it started and finished."""
        readings = []
        for each in cell[:2000].split(","):
            *start, end = _RANGE.split(each.strip(), maxsplit=1)
            readings.append((self.one(start[0]) if start else None, self.one(end)))
        return max(readings, key=lambda reading: reading[1] or date.min)

    def _parse(self, text: str) -> date | None:
        text = _TIME.sub("", text).strip()
        if found := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
            return date(*(int(part or 1) for part in found.groups()))
        if found := _YEAR_LAST.fullmatch(text):
            first, second, year = int(found[1]), int(found[3]), int(found[4])
            if len(found[4]) == 2:
                year = full_year(year, self._today.year)
            if self._day_first is None and first != second and max(first, second) <= 12:
                return None
            day_first = first > 12 or (self._day_first and second <= 12)
            return date(year, second, first) if day_first else date(year, first, second)
        if found := _NUMBER.fullmatch(text):
            return _from_number(found[1])
        return self._from_words(text)

    def _from_words(self, text: str) -> date:
        """As in "Tue, 3rd March 2026", "3-Mar-26", "3 mars 2026" and "March 2026"."""
        names = re.findall(r"[^\W\d]+", " ".join(words(text)))
        months = [_months()[name] for name in names if name in _months()]
        numbers = re.findall(r"\d+", text)
        if not months or len(numbers) not in (1, 2):
            raise ValueError
        if len(numbers[0]) == 4:
            numbers.reverse()
        *day, year = numbers
        if len(year) == 2 and day:
            year = str(full_year(int(year), self._today.year))
        # The last, since "mar" is also a Tuesday.
        return date(int(year), months[-1], int(day[0]) if day else 1)


def full_year(two_digits: int, latest: int) -> int:
    return two_digits + (2000 if 2000 + two_digits <= latest else 1900)


def from_serial(days: int) -> date:
    """A spreadsheet's number for a day."""
    return _SPREADSHEET_EPOCH + timedelta(days=days)


def _from_number(digits: str) -> date:
    if len(digits) == 5:
        return from_serial(int(digits))
    if len(digits) not in (9, 10, 12, 13):
        raise ValueError
    # Unix time, in seconds or in milliseconds.
    seconds = int(digits) if len(digits) <= 10 else int(digits) // 1000
    return datetime.fromtimestamp(seconds, UTC).date()


@cache
def _months() -> dict[str, int]:
    return {"sept": 9} | {
        "".join(words(name)): month
        for language in _MONTHS_NAMED_IN
        for width in ("abbreviated", "wide")
        for month, name in get_month_names(width, locale=language).items()
    }
