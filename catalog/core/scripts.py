"""The words of a text in any script, as searches compare them.

`text.words` also makes stored keys, and so cannot fold as much.
"""

import re
import unicodedata

from catalog.core.text import words

# Thai, Lao, Myanmar, Khmer, Korean, kana and Chinese characters. A word may start anywhere.
_UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\U00020000-\U000323af]"
)
_UNSPACED_RUN = re.compile(f"({_UNSPACED}+)")
_SPACED_RUNS = re.compile(f"{_UNSPACED}+(?: {_UNSPACED}+)*")
_APOSTROPHE = re.compile("[’‘ʼʻ´`]")
# From Hebrew on, but for Latin and Greek letters with accents, and punctuation.
_OTHER_SCRIPT = re.compile("[\u0590-\u1dff\u2e80-\U0010ffff]")
# "L'île" and "dell'amore", but not "wizard's" or "we'll".
_ELISION = re.compile(r"(?i)\b([^\W\d]{1,6})'(?!(?:s|t|d|m|n|ll|re|ve)\b)([^\W\d]+)")
_ARABIC_PREFIX = re.compile("(?:[وف]?(?:[بك]?ال|لل)|[وبل](?=...))(..+)")
_HEBREW_PREFIXES = "והבכלמש"
_FOLDING = {
    # Hebrew's vowel points and accents, and the marks of its abbreviations.
    **dict.fromkeys([*range(0x591, 0x5BE), 0x5BF, 0x5C1, 0x5C2, 0x5C4, 0x5C5, 0x5C7, 0x5F3, 0x5F4]),
    # Arabic's vowel marks and hamzas, and the line that stretches a word.
    **dict.fromkeys([*range(0x610, 0x61B), 0x640, *range(0x64B, 0x660), 0x670]),
    **dict.fromkeys(range(0x6D6, 0x6EE)),
    # Letters that people write for one another, and Hebrew's final forms.
    **str.maketrans("ٱىیکةךםןףץ", "اييكهכמנפצ"),
    **{zero + digit: ord("0") + digit for zero in (0x660, 0x6F0) for digit in range(10)},
    # Katakana, as hiragana.
    **{point: point - 0x60 for point in range(0x30A1, 0x30F7)},
}


def has_other_script(text: str) -> bool:
    """Than Latin, Greek and Cyrillic, which need far less work."""
    return not text.isascii() and bool(_OTHER_SCRIPT.search(text))


def search_words(text: str) -> list[str]:
    """As `words`, without vowel marks, and divided where a script without spaces begins."""
    if text.isascii():
        return words(text)
    text = _APOSTROPHE.sub("'", text)
    if not has_other_script(text):
        return words(text)
    text = unicodedata.normalize("NFKD", text).translate(_FOLDING)
    return words(_UNSPACED_RUN.sub(r" \1 ", text))


def search_text(text: str) -> str:
    """A text to look for search words in. Korean's spaces are left out, as people's vary."""
    return _SPACED_RUNS.sub(lambda run: run[0].replace(" ", ""), " ".join(search_words(text)))


def elided_words(text: str) -> list[str]:
    """The two halves of each word such as "l'île", which `search_words` keeps whole."""
    if not text.isascii():
        text = _APOSTROPHE.sub("'", unicodedata.normalize("NFC", text))
    if "'" not in text:
        return []
    return [word for halves in _ELISION.findall(text) for word in search_words(" ".join(halves))]


def without_prefixes(word: str) -> list[str]:
    """What a search word may be without the article or particle that Arabic and Hebrew join on."""
    if found := _ARABIC_PREFIX.fullmatch(word):
        return [found[1]]
    joined = len(word) - len(word.lstrip(_HEBREW_PREFIXES))
    return [word[at:] for at in range(1, min(joined, 2, len(word) - 2) + 1)]


def unspaced_runs(parts: list[str]) -> list[str]:
    """Each stretch of these search words that is in a script without spaces, as one text."""
    found = _SPACED_RUNS.findall(" ".join(parts))
    return [unicodedata.normalize("NFC", run.replace(" ", "")) for run in found]
