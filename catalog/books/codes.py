"""One spelling for each ISBN or Amazon id: the ISBN-10 wherever one exists."""

import re

from stdnum import isbn

_CLEAN = re.compile(r"\d{9}[\dX]", re.ASCII)
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+")
_DECORATION = re.compile(r"^\W*ISBN(-?1[03](?=\D))?|\.0$|[\W_]")
_PLAUSIBLE = re.compile(r"(?=.*\d)[0-9A-Z]{6,32}", re.ASCII)
# A scanner may read the small barcode beside the ISBN too.
_WITH_PRICE = re.compile(r"97[89]\d{10}(\d{2}|\d{5})")
_SHORTENED = re.compile(r"\d{5,8}[\dX]")


def normalise_code(text: str) -> str:
    """Raises ValueError, with the cause. Real data has wrong check digits, so those pass."""
    if _CLEAN.fullmatch(text):
        return text
    text = text.strip().upper()
    if not text:
        raise ValueError("no ISBN")
    if _ROUNDED.fullmatch(text):
        raise ValueError("a spreadsheet rounded the ISBN to scientific notation")
    code = _DECORATION.sub("", text)
    if not _PLAUSIBLE.fullmatch(code):
        raise ValueError("not an ISBN or Amazon id")
    if _SHORTENED.fullmatch(code):
        # Spreadsheets drop leading zeros.
        return code.zfill(10)
    if _WITH_PRICE.fullmatch(code) and isbn.is_valid(code[:13]):
        code = code[:13]
    if len(code) == 13 and code.startswith("978") and isbn.is_valid(code):
        return str(isbn.to_isbn10(code))
    return code


def code_or_none(text: str) -> str | None:
    try:
        return normalise_code(text)
    except ValueError:
        return None
