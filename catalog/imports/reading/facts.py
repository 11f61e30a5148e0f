"""Reading the cells that describe a book. One that makes no sense counts as blank."""

import re

from catalog.books.models import MAX_NAME, MAX_PAGES, MAX_TITLE, Audience, Format
from catalog.core.text import words
from catalog.imports.reading import cells

# The first that fits wins, so that a "large print hardcover" is in large print.
_FORMATS = {
    Format.AUDIO: r"audio\w*|audible|mp3|m4b|cd|cassette|spoken|sound recording|horbuch",
    Format.BRAILLE: r"braille",
    Format.LARGE_PRINT: r"large ?(print|type)|gros caracteres|grossdruck",
    Format.COMIC: r"comics?|graphic novels?|manga|bandes? dessinees?|bd",
    Format.EBOOK: r"e ?books?|electronic|digital|kindle|nook|epub|pdf|mobi|azw3?|numerique",
    Format.PRINT: r"print(ed)?|(paper|hard|soft) ?(back|cover|bound)|books?|binding|bound|pbk|hbk"
    r"|bk|broche|relie|poche|livre|buch|taschenbuch|gebunden",
}
_AUDIENCES = {
    Audience.TEENS: r"teen\w*|young adults?|ya|adolescents?|ados?|jugend\w*",
    Audience.CHILDREN: r"child\w*|juvenile|junior|kids?|preschool|primary|pre adolescent"
    r"|middle grade|enfants?|jeunesse|kinder\w*",
    Audience.ADULTS: r"adult(e?s)?|adulte|erwachsene",
}
_FIRST_TEEN_AGE, _FIRST_ADULT_AGE = 12, 18
_NO = re.compile(
    r"no?|non|nein|f|false|faux|falsch|(not|un|in) ?(available|disponible)|not .*|no .*"
    r"|(out ?of ?stock|sold out|checked out|on loan|on hold|in transit|on order|due)\b.*"
    r"|out|lost|missing|withdrawn|(on ?)?back ?order(ed)?"
)
_YES = re.compile(
    r"y(es)?|oui|ja|si|t|true|vrai|wahr|x|(available|disponible|in ?stock|on shelf|checked in)\b.*"
    r"|in|low stock"
)
_PAGES = re.compile(r"(?i)(\d+) ?(?:p\b|pp\b|pages?\b|s\.|seiten\b)")
_THOUSANDS = re.compile(r"(?<=\d)[,. \xa0](?=\d{3}\b)")
_BETWEEN_TITLES = re.compile(r"\s*\|\s*|;\s*(?!\s|or\b)")
_SUBDIVISION = re.compile(r" ?-- ?")


def pages(cell: str) -> int | None:
    """Also from a catalog's "xii, 312 p. : ill."."""
    cell = _THOUSANDS.sub("", cell[:200])
    count = cells.number(cell) or max(map(int, _PAGES.findall(cell)), default=0)
    return int(count) if 1 <= count <= MAX_PAGES else None


def book_format(cell: str) -> str:
    return _first_named(cell, _FORMATS)


def audience(cell: str) -> str:
    """By name, or by the youngest age of a range such as "8-12"."""
    if named := _first_named(cell.lower().replace("pre-adolescent", "child"), _AUDIENCES):
        return named
    youngest = re.match(r"(?i)\s*(?:ages? )?(\d\d?) ?(?:[-–+]|to|and|years)", cell)
    if youngest is None:
        return ""
    if int(youngest[1]) < _FIRST_TEEN_AGE:
        return Audience.CHILDREN.value
    return (Audience.TEENS if int(youngest[1]) < _FIRST_ADULT_AGE else Audience.ADULTS).value


def yes_or_no(cell: str) -> bool | None:
    """A count is a yes if it is above 0, as is the 2 of "2 of 3"."""
    cell = cells.text(cell)
    count = cells.number(cell)
    if count is None and (leading := re.match(r"\d{1,9}\b", cell)):
        count = int(leading[0])
    if count is not None:
        return count > 0
    answer = " ".join(words(cell))
    if _NO.fullmatch(answer):
        return False
    return True if _YES.fullmatch(answer) else None


def call_number(cell: str) -> str:
    return "" if cells.is_missing(cell) else cells.text(cell)[:MAX_NAME]


def other_titles(cell: str) -> str:
    """One on each line. A cell that has lines may have semicolons inside a title."""
    titles = cell.splitlines() if "\n" in cell else _BETWEEN_TITLES.split(cells.text(cell))
    titles = [cells.text(title) for title in titles if not cells.is_missing(title)]
    return "\n".join(dict.fromkeys(title for title in titles if len(title) <= MAX_TITLE))


def values(cell: str, or_commas: bool = False) -> str:
    """Subjects or class numbers, each once, separated by semicolons."""
    text = cells.text(cell.strip().replace("\n", ";")).replace("|", ";")
    if text.startswith(("['", '["')) and text.endswith("]"):
        # A list, as Python or JSON writes it.
        text = re.sub(r"""['"], ?['"]""", ";", text[2:-2])
    elif or_commas and ";" not in text:
        text = text.replace(",", ";")
    if text.count("--") != text.count(" -- "):
        text = _SUBDIVISION.sub(" -- ", text)
    found = dict.fromkeys(map(str.strip, text.split(";")))
    return "; ".join([value for value in found if value != "[]" and not cells.is_missing(value)])


def _first_named[Choice: (Format, Audience)](cell: str, patterns: dict[Choice, str]) -> str:
    text = " ".join(words(cell))
    for choice, pattern in patterns.items():
        if re.search(rf"\b({pattern})\b", text):
            return str(choice.value)
    return ""
