"""Languages, by ISO 639 code or by name."""

import re
from functools import cache

from babel import Locale
from babel.core import get_global
from django.conf.locale import LANG_INFO

from catalog.core.text import words

# The languages in which a catalog may name any other. The earlier one wins.
_NAMED_IN = ("en", "fr", "de", "es", "it", "pt", "nl")
# Undetermined, several, no words at all, and uncoded. "nan" is far more often a blank than Min Nan.
_NO_LANGUAGE = {"und", "mul", "zxx", "mis", "nan"}
_AFTER_THE_FIRST = re.compile(r"[,;|/(]|\s(?:and|&)\s")
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")


def language_code(text: str) -> str:
    """ "fre", "fr-CA", "French" and "français" give "fr". Of several, the first. "" if unknown."""
    first = _AFTER_THE_FIRST.split(text[:200])[0].strip(" []'\"").lower()
    if tag := _TAG.fullmatch(first):
        code = _shortest(tag[1])
        if code in _NO_LANGUAGE:
            return ""
        if code in Locale("en").languages:
            return code
    code = _codes_by_name().get(" ".join(words(first)), "")
    return "" if code in _NO_LANGUAGE else code


def _shortest(code: str) -> str:
    if code in ("nor", "tgl"):
        # Babel would give Bokmål and Filipino.
        return {"nor": "no", "tgl": "tl"}[code]
    aliases = get_global("language_aliases")
    return str(aliases.get(code, code)).partition("_")[0] if len(code) == 3 else code


@cache
def _codes_by_name() -> dict[str, str]:
    names = [(code, name) for each in _NAMED_IN for code, name in Locale(each).languages.items()]
    names += [(code, str(info.get("name_local", ""))) for code, info in LANG_INFO.items()]
    return {
        " ".join(words(name)): re.split("[-_]", code)[0] for code, name in reversed(names) if name
    }


def language_name(code: str) -> str:
    """In English, or the code itself if it names no language."""
    return str(Locale("en").languages.get(code, code))
