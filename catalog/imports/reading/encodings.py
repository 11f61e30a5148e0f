"""Telling a file's encoding, as a browser does."""

from typing import IO

import chardetng_py

from catalog.imports.reading.limits import MAX_BYTES

_BLOCK_BYTES = 2**20
_ENOUGH_EVIDENCE = 2**22
# ISO-2022-JP is ASCII with escapes.
_ESCAPE = b"\x1b"


def encoding_of(file: IO[bytes]) -> str:
    """The detector is spared the plain ASCII lines, which tell it nothing and take most time."""
    evidence = bytearray()
    while len(evidence) < _ENOUGH_EVIDENCE and file.tell() < MAX_BYTES:
        block = file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES)
        if not block:
            break
        if not _is_plain(block):
            evidence += b"".join(each for each in block.splitlines(True) if not _is_plain(each))
    # A block may have ended inside a character, which would rule its encoding out.
    if len(evidence) >= _ENOUGH_EVIDENCE:
        del evidence[1 + max(evidence.rfind(b"\n"), evidence.rfind(b"\r")) :]
    if _is_utf8(evidence):
        return "UTF-8"
    name = chardetng_py.detect(bytes(evidence), allow_utf8=True)
    # The detector gives Python's name for Thai, and webencodings knows only the web's.
    return "windows-874" if name == "cp874" else name


def _is_plain(data: bytes) -> bool:
    return data.isascii() and _ESCAPE not in data


def _is_utf8(data: bytearray) -> bool:
    """The detector would say so too, after trying every other encoding."""
    try:
        return not data.decode().isascii()
    except UnicodeDecodeError:
        return False
