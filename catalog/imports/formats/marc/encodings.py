"""A record's text. Its bytes tell the encoding, since leaders often name the wrong one."""

import re
import unicodedata

_ESCAPE = b"\x1b"
# They set off an article that sorting skips, or set the direction of writing.
_MARKS = "\x98\x9c\u200e\u200f\u202a\u202b\u202c"
_UTF8_CHARACTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}")
# MARC-8 puts an accent before its letter, where Latin-1 has a letter with its accent.
_LIKE_MARC8 = re.compile(
    rb"[\xe1-\xe6\xe8\xf1][aeiouAEIOU]|\xe4n|\xf0[cC]|\xeb.\xec|\xf2[dhstDHST]|\xc3 ?\d"
)
_UNLIKE_MARC8 = re.compile(
    rb"[\x80-\x87\x8f-\xa0\xc9-\xdf\xfc\xfd\xff]|[\xe0-\xea][\x1e-\x40]|\xa9 ?\d{4}"
    rb"|[\xe0\xe1\xe8\xea][b-df-hj-np-tvxz]|\xe9[bfmpqtvx]|[\xed\xf1\xf3][b-df-hj-np-tv-z]"
)
_MARC8_SUBFIELD = re.compile(rb"(?<![^\x1e\x1f])[^\x1e\x1f\x1b\x80-\xff]*+[^\x1e\x1f]++")


def decode(data: bytes) -> str:
    if data.isascii():
        return _from_marc8(data) if _ESCAPE in data else data.decode()
    try:
        return tidy(data.decode())
    except UnicodeDecodeError:
        pass
    text = data.decode(errors="replace")
    if len(_UTF8_CHARACTER.findall(data)) > text.count("\ufffd"):
        return tidy(text)
    if _ESCAPE in data or len(_LIKE_MARC8.findall(data)) >= len(_UNLIKE_MARC8.findall(data)):
        return _from_marc8(data)
    return data.decode("cp1252", "replace")


def tidy(text: str) -> str:
    for mark in _MARKS:
        text = text.replace(mark, "")
    return unicodedata.normalize("NFC", text)


def _from_marc8(data: bytes) -> str:
    # Imported here, since its tables are large and the web process seldom needs them.
    from pymarc import marc8_to_unicode

    def convert(found: re.Match[bytes]) -> bytes:
        try:
            return marc8_to_unicode(found[0], hide_utf8_warnings=True).encode()
        except UnicodeDecodeError:
            return found[0].partition(_ESCAPE)[0].decode("ascii", "ignore").encode()

    # pymarc drops the separators, so it is given one subfield at a time, and no plain one.
    return _MARC8_SUBFIELD.sub(convert, data).decode()
