"""Reading a volume's number, as titles give it in many languages."""

import re
from typing import NamedTuple

from catalog.core.text import words

# In each line, the words for 1, 2, 3 and so on.
_COUNTING = """
    one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
        sixteen seventeen eighteen nineteen twenty
    i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx
    un deux trois quatre cinq
    eins zwei drei vier fünf
    uno dos tres cuatro cinco
    一 二 三 四 五 六 七 八 九 十
"""
# The same for first, second and third, without their endings.
_ORDINAL_STEMS = """
    first second third fourth fifth sixth seventh eighth ninth tenth
    premi deuxi troisi quatri cinqui sixi
    erste zweite dritte vierte fünfte sechste
    prim segund tercer cuart quint sext
    eerste tweede terz quart
    перв втор трет четв пят шест
    pierwsz drug trzeci czwart
    birinci ikinci üçüncü
"""


def _numbered(lines: str) -> dict[str, str]:
    return {
        word: str(value)
        for line in lines.splitlines()
        for value, word in enumerate(line.split(), 1)
    }


NUMBER_WORDS, _ORDINALS = _numbered(_COUNTING), _numbered(_ORDINAL_STEMS)
# These count the books of a series, each of which may have its own title.
_IN_SERIES = "book|books|bk|no|number|episode|level|livre|libro|livro|buch|boek|épisode|folge|nr|n°"
# These count the parts of one work.
_OF_WORK = (
    "vol|vols|volume|volumes|part|pt|tome|band|bd|teil|tomo|volumen|parte|partie|deel|tom|część|díl|kötet"
    "|osa|bind|cilt|kitap|tập|jilid|season|saison|том|книга|кн|часть|частина|выпуск|τόμος|μέρος"
    "|الجزء|جزء|المجلد|جلد|חלק|כרך|เล่ม|भाग|खंड"
)
_MARKER = rf"(?:{_IN_SERIES}|(?P<part>{_OF_WORK}|t(?=\. ?\d)))"
_DIGITS = r"\d{1,4}(?:[-.]\d{1,4})?"
_ORDINAL = rf"(?:{'|'.join(_ORDINALS)})\w{{0,5}}"
_MARKER_FIRST = re.compile(
    rf"(?i)(?:\b{_MARKER}(?![^\W\d])[. ]*#?|#) ?(?P<number>{_DIGITS}|{'|'.join(NUMBER_WORDS)})\b"
)
# Looking for these words first is much quicker than the patterns are.
_MARKER_WORDS = {"t", *f"{_IN_SERIES}|{_OF_WORK}".split("|")}
_LETTERS = re.compile(r"[^\s\d.,:;#()\[\]/-]+")
# "Second Part", "Книга первая" and "2. Band".
_WORDED = [
    re.compile(rf"(?i)\b{_MARKER} (?:the )?(?P<number>{_ORDINAL})(?=$|[.,:;]| of )"),
    re.compile(
        rf"(?i)\b(?P<number>{_ORDINAL}|\d{{1,2}}(?:\.|[^\W\d]{{1,3}})) {_MARKER}(?=$|[.,:;])"
    ),
    # With a number that is spelled in a language that is not listed.
    re.compile(rf"(?i)^(?!band|tom |part )(?P<part>{_OF_WORK}) (?P<number>\S+)$"),
    re.compile(r"(?i)^(?P<number>\S+) (?P<part>kötet|díl|osa|cilt|kitap|deel|том|часть|книга)$"),
]
_EAST_ASIAN = re.compile(
    r"[第제卷巻]? ?(?P<number>\d{1,3}|[一二三四五六七八九十]{1,3}) ?(?P<part>[巻卷部冊册集話권부])"
    r"|^(?P<half>[上中下前後后상중하])[巻卷冊册編篇권]?$"
)
_BARE = re.compile(
    rf"(?:^|(?<=[ ,;]))(?P<number>{_DIGITS}|[IVX]{{1,4}}|[一二三四五六七八九十])\.?$"
)


class Numbering(NamedTuple):
    before: str
    # A label, since "1-3" and "上" tell volumes apart too.
    number: str
    after: str
    # It says "volume" or "part", rather than "book" or "no.".
    is_part: bool


def marked_number(text: str, start: int = 0) -> Numbering | None:
    """A number with a word or sign that says what it counts."""
    found = None
    has_marker = not _MARKER_WORDS.isdisjoint(_LETTERS.findall(text.lower()))
    if has_marker or "#" in text:
        found = _MARKER_FIRST.search(text, start)
    if has_marker and not found:
        found = next(filter(None, (pattern.search(text) for pattern in _WORDED)), None)
    if not found and not text.isascii():
        found = _EAST_ASIAN.search(text)
    return _numbering(text, found) if found else None


def closing_number(text: str) -> Numbering | None:
    # No number is longer than this.
    found = _BARE.search(text, max(0, len(text) - 10))
    return _numbering(text, found) if found else None


def _numbering(text: str, found: re.Match[str]) -> Numbering:
    parts = found.groupdict()
    number = _as_number(parts["number"] or parts["half"])
    is_part = bool(parts.get("part") or parts.get("half"))
    return Numbering(text[: found.start()], number, text[found.end() :].strip(), is_part)


def _as_number(text: str) -> str:
    if text.isdecimal():
        return str(int(text))
    text = text.lower()
    if digits := re.fullmatch(r"(\d+)\D*", text):
        return str(int(digits[1]))
    if text in NUMBER_WORDS or text[0].isdecimal():
        return NUMBER_WORDS.get(text, text)
    stem = next(filter(text.startswith, _ORDINALS), None)
    return _ORDINALS[stem] if stem else "".join(words(text)) or text
