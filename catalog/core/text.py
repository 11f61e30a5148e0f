"""Making text fit to compare, and fit to export."""

import unicodedata

_SPELLED_OUT = {"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "þ": "th", "+": "+"}


class _Folding(dict[int, str | None]):
    """A table for `str.translate` that fills itself as characters are met."""

    def __missing__(self, point: int) -> str | None:
        character = chr(point)
        folded: str | None = character
        if character in _SPELLED_OUT:
            folded = _SPELLED_OUT[character]
        elif character in "'’`" or 0x300 <= point <= 0x36F:
            folded = None
        elif unicodedata.category(character)[0] not in "LNM":
            folded = " "
        elif 0x3400 <= point <= 0x9FFF:
            # Chinese and Japanese put no spaces between words.
            folded = f" {character} "
        self[point] = folded
        return folded


_FOLDING = _Folding()
# The same table for bytes, which translate several times faster.
_ASCII_FOLDING = bytes(ord((_FOLDING[point % 128] or " ").lower()) for point in range(256))


def words(text: str) -> list[str]:
    """`"L'Étranger, 1942"` gives `["letranger", "1942"]`."""
    if text.isascii():
        return text.encode().translate(_ASCII_FOLDING, b"'`").decode().split()
    return unicodedata.normalize("NFKD", text).casefold().translate(_FOLDING).split()


def inert(cell: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
