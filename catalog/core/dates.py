"""Dates as exports write them, and as spreadsheets rewrite them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta

_YEAR_FIRST = re.compile(r"(\d{4})(?:[/.-](\d\d?)(?:[/.-](\d\d?))?)?(?:[T ]\d\d?:.*)?")
_YEAR_LAST = re.compile(r"(?<![\d/.])(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)(?![\d/.])(?: \d\d?:.*)?")
_IN_WORDS = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d %b %y", "%B %Y", "%b %Y")
_RANGE = re.compile(r"(?<=\d) ?[-–] ?(?=\d{4}(?:/|$)|$)| [-–] ")
_SPREADSHEET_EPOCH = date(1899, 12, 30)


class DateReader:
    """03/04/2026 is read only if another date in the file shows which is the month."""

    def __init__(self, cells: Iterable[str]) -> None:
        found = [match for cell in cells if (match := _YEAR_LAST.match(cell.strip("[] ")))]
        day_first = any(int(match[1]) > 12 or match[2] == "." for match in found)
        month_first = any(int(match[3]) > 12 for match in found)
        self._day_first = None if day_first == month_first else day_first

    def one(self, cell: str) -> date | None:
        text = cell.strip("[] ")[:40]
        if not text:
            return None
        try:
            day = self._parse(text)
        except ValueError, OverflowError:
            raise ValueError(f"“{text}” is not a date") from None
        if day is None:
            raise ValueError(f"“{text}” does not show which is the day and which the month")
        if not date(1900, 1, 1) <= day <= date.today() + timedelta(days=1):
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
        if found := _YEAR_FIRST.fullmatch(text):
            return date(*(int(part or 1) for part in found.groups()))
        if found := _YEAR_LAST.fullmatch(text):
            first, second, year = int(found[1]), int(found[3]), int(found[4])
            if len(found[4]) == 2:
                year += 2000 if 2000 + year <= date.today().year else 1900
            if self._day_first is None and first != second and max(first, second) <= 12:
                return None
            day_first = first > 12 or (self._day_first and second <= 12)
            return date(year, second, first) if day_first else date(year, first, second)
        if re.fullmatch(r"\d{5}", text):
            return _SPREADSHEET_EPOCH + timedelta(days=int(text))
        for form in _IN_WORDS:
            with suppress(ValueError):
                return datetime.strptime(" ".join(re.findall(r"\w+", text)), form).date()
        raise ValueError
