"""Reading single cells. Each function raises ValueError, with the cause, to reject a row."""

import math
import re
import unicodedata
from datetime import date

from catalog.books.contributors import parse_contributors
from catalog.books.models import MAX_NAME, MAX_TITLE
from catalog.books.titles import display_title
from catalog.core.dates import from_serial, full_year
from catalog.core.text import inert, words
from catalog.imports.reading.limits import MAX_CELL
from catalog.ratings.models import MAX_SCORE

# What ftfy, which is slow, would leave as it is: no entity, and no two accents side by side, as
# misread UTF-8 has. The capitals that are missing can be misread UTF-8 even before a space.
_SOUND = re.compile(r"(?:[ -%'-~]++|&(?= )|[ÀÇÉà-öø-ÿß‘’“”–—…«»āčēěīłńōřśšūżž](?![^ -~]))*+")
# Book-Crossing encoded accents twice and lost a byte on the way, which ftfy cannot guess.
_LOST_BYTE = re.compile("Ã[\x83ƒ]?\\?(?:Ã[\x82‚])?Â")
_SHARP_S = re.compile(r"(?<=[a-z\x80-\xbf])Ã\?")
_YEAR = re.compile(r"(?<!\d)(?<!^-)\d{4}(?!\d)")
_COMPACT_DATE = re.compile(r"(\d{4})[01]\d(?:[0-3]\d)?")
_SHORT_YEAR = re.compile(r"\d\d?[-/. ](?:\d\d?|[^\W\d]{3,9})[-/. ](\d\d)")
# A spreadsheet's number for a day from 1954 on. Smaller ones are likelier to be slips.
_SERIAL = re.compile(r"[2-4]\d{4}(?:[.,]\d+)?")
# As a spreadsheet shows a number with thousands. A single point may be part of an id.
GROUPED_NUMBER = re.compile(r"[1-9]\d{0,2}(?:(?:[,']\d{3})+|(?:\.\d{3}){2,})")
_AMAZON_COVERS = "http://images.amazon.com/"
_MISSING = {"", "null", "nan", "n/a", "#n/a", "none", "-", "\\n", "#div/0!", "#ref!", "#value!"}


def text(cell: str, longest: int = MAX_CELL) -> str:
    _check_length(cell, longest)
    if not _SOUND.fullmatch(cell):
        cell = _fixed(_SHARP_S.sub("ÃŸ", _LOST_BYTE.sub("Ã", cell)))
    if cell.startswith("'") and inert(cell[1:]) == cell:
        cell = cell[1:]
    return " ".join(cell.split())


def _fixed(cell: str) -> str:
    # Imported here, to keep its tables out of the web processes.
    import ftfy

    return ftfy.fix_text(cell, unescape_html=True, uncurl_quotes=False)


def _requoted(cell: str) -> str:
    """Kaggle's copy turned `a \\"b\\" c` into `a \\b\\" c"`."""
    is_damaged = "\\" in cell and cell.endswith('"')
    return cell[:-1].replace('\\"', '"').replace("\\", '"') if is_damaged else cell


def title(cell: str) -> str:
    if found := _requoted(text(cell, MAX_TITLE)):
        return found
    raise ValueError("no title")


def name(cell: str) -> str:
    return _requoted(text(cell, MAX_NAME))


def people(cell: str) -> str:
    """The limit on a name holds for each of them."""
    found = _requoted(text(cell))
    if len(found) > MAX_NAME:
        for name in [each.name.display for each in parse_contributors(found)] or [found]:
            _check_length(name, MAX_NAME)
    return found


def with_subtitle(title: str, subtitle: str) -> str:
    """Some tables repeat the subtitle in the title."""
    ending = words(subtitle)
    if not title or is_missing(subtitle) or words(title)[1:][-len(ending) :] == ending:
        return title
    whole = f"{display_title(title)}: {subtitle}"
    return whole if len(whole) <= MAX_TITLE else title


def paragraphs(cell: str) -> str:
    _check_length(cell, MAX_CELL)
    return "\n".join(text(line) for line in cell.strip().splitlines())


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in _MISSING


def identifier(cell: str, what: str = "reader") -> str:
    if cell.isdecimal() and cell.isascii() and len(cell) <= 64:
        return cell
    cell = text(cell, 64)
    if GROUPED_NUMBER.fullmatch(cell):
        return re.sub(r"\D", "", cell)
    if is_missing(cell):
        raise ValueError(f"no {what} id")
    if re.fullmatch(r"(?i)\d[.,]\d+e\+\d+", cell):
        raise ValueError(f"a spreadsheet rounded the {what} id to scientific notation")
    return cell[:-2] if re.fullmatch(r"\d+[.,]0", cell) else cell


def number(cell: str) -> float | None:
    try:
        value = float(unicodedata.normalize("NFKC", cell).replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def score(cell: str, scale: int) -> int:
    """From 1 to 10, or 0 for "read, not scored"."""
    value = number(cell)
    if value is None:
        raise ValueError("the rating is not a number" if cell.strip() else "no rating")
    if not 0 <= value <= scale:
        raise ValueError(f"the rating is outside 0 to {scale}")
    return max(1, math.floor(value * MAX_SCORE / scale + 0.5)) if value else 0


def year(cell: str) -> int | None:
    cell = f"{number(cell)}" if "E+0" in cell.upper() else cell
    if compact := _COMPACT_DATE.fullmatch(cell.strip()):
        cell = compact[1]
    elif short := _SHORT_YEAR.fullmatch(cell.strip()):
        cell = str(full_year(int(short[1]), date.today().year + 1))
    elif _SERIAL.fullmatch(cell.strip()):
        cell = str(from_serial(int(cell.strip()[:5])).year)
    found = _YEAR.search(re.sub(r"^(\d)[, .\xa0](\d{3})\b", r"\1\2", cell.strip()))
    return int(found[0]) if found and 1000 <= int(found[0]) <= date.today().year + 1 else None


def age(cell: str) -> int | None:
    value = number(cell)
    return int(value) if value is not None and 5 <= value <= 100 else None


def volume(cell: str) -> int | None:
    value = number(cell)
    return int(value) if value is not None and value.is_integer() and 0 <= value < 10_000 else None


def cover_url(cell: str) -> str:
    cell = cell.strip()
    if cell.startswith(_AMAZON_COVERS):
        # That host has no valid certificate. This one serves the same paths.
        cell = "https://images-na.ssl-images-amazon.com/" + cell[len(_AMAZON_COVERS) :]
    elif cell.startswith("http://"):
        cell = "https" + cell[4:]
    return cell if cell.startswith("https://") and len(cell) < 1000 and cell.isprintable() else ""


def _check_length(cell: str, longest: int) -> None:
    if len(cell) > longest:
        raise ValueError(f"a cell is longer than {longest:,} characters")
