"""One spelling for each ISBN or Amazon id: the ISBN-10 wherever one exists."""

import hashlib
import re
from operator import mul

from stdnum import isbn

from catalog.core.text import words

# Sets apart the codes that we make up, so that rows with no ISBN can refer to a book.
STAND_IN_MARK = ":"
# Keeps barcode 900 apart from record 900.
COPY_MARK = "copy:"
EXPORT_PREFIX = "BOOKREC"
REMOVED_PREFIX = ":not-"

_CLEAN = re.compile(r"\d{9}[\dX]", re.ASCII)
_LONG = re.compile(r"97[89]\d{10}", re.ASCII)
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+")
_DECORATION = re.compile(r"^\W*ISBN(-?1[03](?=\D))?|\.0$|[\W_]")
_PLAUSIBLE = re.compile(r"(?=.*\d)[0-9A-Z]{6,32}", re.ASCII)
# A scanner may read the small barcode beside the ISBN too.
_WITH_PRICE = re.compile(r"97[89]\d{10}(\d{2}|\d{5})")
_DECIMAL = re.compile(r"[1-9]\d*\.\d+[1-9]")
_ASIN = re.compile(r"B0[0-9A-Z]{8}")
_SHORTENED = re.compile(r"\d{5,8}[\dX]")


def normalise_code(text: str) -> str:
    """Raises ValueError, with the cause. Real data has wrong check digits, so those pass."""
    if _CLEAN.fullmatch(text):
        return text
    if is_valid_isbn(text):
        return _short_form(text)
    text = text.encode("ascii", "ignore").decode().strip().upper()
    if not text:
        raise ValueError("no ISBN")
    if _ROUNDED.fullmatch(text):
        raise ValueError("a spreadsheet rounded the ISBN to scientific notation")
    code = _DECORATION.sub("", text)
    if not _PLAUSIBLE.fullmatch(code):
        raise ValueError("not an ISBN or Amazon id")
    if _SHORTENED.fullmatch(code):
        if _DECIMAL.fullmatch(text):
            raise ValueError("a spreadsheet took the ISBN for a decimal number")
        # Spreadsheets drop leading zeros.
        return code.zfill(10)
    if len(code) > 10 and code.isdecimal() and code.startswith("0"):
        code = code.lstrip("0").zfill(10)
    if _WITH_PRICE.fullmatch(code) and is_valid_isbn(code[:13]):
        code = code[:13]
    return _short_form(code) if is_valid_isbn(code) else code


def _short_form(code: str) -> str:
    """Of a valid ISBN. One that starts with 979 has none."""
    if len(code) == 10 or not code.startswith("978"):
        return code
    return code[3:12] + _check_digit(code[3:12])


def _check_digit(nine: str) -> str:
    # The bytes are 48 above the digits, which the weights make 48 * 45.
    return "0123456789X"[(sum(map(mul, nine.encode(), range(1, 10), strict=True)) - 48 * 45) % 11]


def code_or_none(text: str) -> str | None:
    try:
        return normalise_code(text)
    except ValueError:
        return None


def is_genuine(text: str) -> bool:
    """Whether it is surely an ISBN or an Amazon id, and not some other number."""
    code = code_or_none(text) if len(text.strip()) >= 7 else None
    return bool(code and (is_valid_isbn(code) or _ASIN.fullmatch(code)))


def is_valid_isbn(digits: str) -> bool:
    """Of ten or thirteen digits, with nothing between them. stdnum takes five times as long."""
    if _LONG.fullmatch(digits):
        return (sum(map(int, digits[::2])) + 3 * sum(map(int, digits[1::2]))) % 10 == 0
    return bool(_CLEAN.fullmatch(digits)) and digits[9] == _check_digit(digits[:9])


def long_form(code: str) -> str:
    """The ISBN-13, or "" if there is none."""
    try:
        return str(isbn.validate(code, convert=True))
    except ValueError:
        return ""


def record_code(source: str, record: str) -> str:
    return f"{source}{STAND_IN_MARK}{record}"


def copy_code(source: str, barcode: str) -> str:
    """Labels print a barcode in groups, and spreadsheets drop its leading zeros."""
    return record_code(source, COPY_MARK + (barcode.replace(" ", "").upper().lstrip("0") or "0"))


def is_copy(code: str) -> bool:
    return STAND_IN_MARK + COPY_MARK in code


def title_code(title: str, author: str) -> str:
    folded = f"{words(title) or title}{words(author)}".encode()
    return record_code("", hashlib.blake2b(folded, digest_size=12).hexdigest())


def removed_code(code: str) -> str:
    """For an ISBN that the staff took from a book, so that an import does not put it back."""
    return REMOVED_PREFIX + code


def is_stand_in(code: str) -> bool:
    return STAND_IN_MARK in code
