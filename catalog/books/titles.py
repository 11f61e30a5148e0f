"""Taking a printed title apart: the work's name, its subtitle, and its place in a series."""

import re
from typing import NamedTuple

from catalog.books.statements import split_statement, without_medium
from catalog.core.text import words

_NUMBER_NAMES = {
    name: str(value)
    for names in (
        "one two three four five six seven eight nine ten eleven twelve thirteen fourteen",
        "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx",
    )
    for value, name in enumerate(names.split(), 1)
}
_MARKERS = "books?|bk|vols?|volumes?|part|pt|no|number|tome|band|bd|episode|level"
_DIGITS = r"\d{1,4}(?:[-.]\d{1,4})?"
_MARKED_NUMBER = re.compile(
    rf"(?i)(?:\b(?:{_MARKERS})\b[. ]*#?|#)"
    rf" ?({_DIGITS}|{'|'.join(_NUMBER_NAMES)})\b"
)
_BARE_NUMBER = re.compile(rf"(?:^|(?<=[ ,;]))({_DIGITS}|[IVX]{{1,4}})\.?$")
_TRAILING_BRACKETS = re.compile(r"\s*(?:\(((?:[^()]|\([^()]*\))*)\)?|\[([^\[\]]*)\])[\s.]*$")
_INNER_BRACKETS = re.compile(r"\s*\([^()]*\)")
_SUBTITLE = re.compile(r"(?i)\s*:(?!\d\d\b)\s*|[;,] (?=or,? )| [-–—] (?=an? )")
_SERIES_WORD = re.compile(
    r"(?i)\b(series|trilogy|quartet|saga|chronicles|cycle|mysteries|novels)\b"
)
_BOOK_CLUB = re.compile(r"(?i)\bbook ?club\b")
# As in "No. 1 Ladies' Detective Agency".
_NUMBER_IN_A_NAME = re.compile(r"(?i)(the )?(no\.? ?|#)\d+ (?!of |in )(?=[a-z])")
_SERIES_FILLER = {"the", "a", "series", "trilogy", "novel", "novels", "mystery", "mysteries", "ser"}
_SERIES_FILLER |= {"of", "chronicles", "saga", "cycle", "quartet", "books", "sequence"}
# Subtitles that say what sort of book or printing this is, and nothing of its content.
_LABEL = re.compile(
    r"(?i)\b(editions?|ed|classics?|novels?|roman$|novela|romanzo|unabridged|abridged|illustrated"
    r"|revised|tie-in|anniversary|large print|paperback|hardcover|audio|bestseller|book club)\b"
)
_DESCRIPTION = re.compile(
    r"(?i)(or|by|with|being|how|what|why|eine?|une?|una|and other)\b"
    r"|(an?|and) .*\b(story|stories|tale|mystery|thriller|memoir|romance|fable|guide|history|life"
    r"|(auto)?biography|play|comedy|tragedy|adventure|journey|account|study|collection)\b"
    r"|(\w+ )?(stories|poems|essays|tales|memoirs?|autobiography|thriller|screenplay)$"
)
# Subtitles that make it another work, under the name of the original.
_ADAPTATION = re.compile(
    r"(?i)((the )?(graphic novel|comic book)|the (manga|play|screenplay))(?=$|[,:])"
)
_LONGEST_VOLUME_NAME = 6
_BUNDLE = re.compile(r"(?i)\b(box(ed)? set|omnibus|complete novels|books in one)\b")
ARTICLES = ("the", "a", "an")
# Publishers number their lines into the thousands. An author's series is shorter.
_LONGEST_SERIES = 70


class Title(NamedTuple):
    # Without brackets, and without a subtitle that only labels the printing.
    full: str
    main: str
    key: str
    # A subtitle that may name a volume ("Sandman: The Wake"), or "".
    subtitle: str = ""
    series: str = ""
    # The number as a label, since "1-3" and "1999" tell volumes apart too.
    number: str = ""
    # The main title is itself the series: "Maus: Volume 2".
    is_part: bool = False
    # The number stood in the subtitle, where the words before it may name the volume instead.
    is_in_subtitle: bool = False

    @property
    def volume(self) -> int | None:
        is_volume = self.number.isdecimal() and int(self.number) <= _LONGEST_SERIES
        return int(self.number) if is_volume else None


def title_key(text: str) -> str:
    parts = words(text.replace("&", " and ").replace("C#", "Csharp"))
    if len(parts) > 1 and parts[0] in ARTICLES:
        del parts[0]
    elif len(parts) > 1 and text.lower().endswith((", the", ", a")):
        del parts[-1]
    return "".join(parts) or text


def series_key(series: str) -> str:
    return "".join(word for word in words(series) if word not in _SERIES_FILLER)


def is_bundle(title: str) -> bool:
    return bool(_BUNDLE.search(title))


def display_title(text: str, author: str = "") -> str:
    """Without " / by ...", "[sound recording]" and a catalog's closing punctuation.

    The author, if known, tells a name after a slash from a second title.
    """
    return _trim(split_statement(without_medium(text), author)[0])


def parse_title(text: str, author: str = "") -> Title:
    text = display_title(text, author)
    series = number = ""
    while ("(" in text or "[" in text) and (found := _TRAILING_BRACKETS.search(text)):
        if not found.start():
            break
        text = text[: found.start()]
        note_series, note_number = _read_note(found[1] or found[2] or "")
        if note_number or (note_series and not number):
            series, number = note_series, note_number
    text = _trim(text)
    main, *rest = _SUBTITLE.split(text, maxsplit=1)
    if rest and (adapted := _ADAPTATION.match(rest[0])):
        main, rest = f"{main}: {adapted[0]}", [rest[0][adapted.end() :].strip(" ,:")]
    if not rest or not main or not rest[0]:
        return Title(text, text, title_key(text), "", series, number)

    subtitle, key = rest[0], title_key(main)
    if marked := _MARKED_NUMBER.search(subtitle):
        before, after = subtitle[: marked.start()], subtitle[marked.end() :].strip()
        number = number if "-" in number else _as_number(marked[1])
        if after[:3].lower() in ("of ", "in "):
            return Title(main, main, key, "", _series_name(after[3:]), number)
        if before and not after:
            return Title(text, main, key, "", _series_name(before), number, is_in_subtitle=True)
        return Title(text, main, key, "", main, number, is_part=True)
    if _LABEL.search(subtitle) and len(subtitle.split()) <= _LONGEST_VOLUME_NAME:
        return Title(main, main, key, "", series, number)
    describes = _DESCRIPTION.match(subtitle) or (
        len(subtitle.split()) > _LONGEST_VOLUME_NAME and ":" not in subtitle
    )
    return Title(text, main, key, "" if describes else subtitle, series, number)


def _read_note(note: str) -> tuple[str, str]:
    """The series and number in what stood between brackets."""
    note = _INNER_BRACKETS.sub("", note).strip()
    if _BOOK_CLUB.search(note):
        return "", ""
    opening = _NUMBER_IN_A_NAME.match(note)
    start = opening.end() if opening else 0
    if found := _MARKED_NUMBER.search(note, start) or _BARE_NUMBER.search(note):
        after = note[found.end() :].strip()
        name = after[3:] if after[:3].lower() in ("of ", "in ") else note[: found.start()]
        return _series_name(name), _as_number(found[1])
    return (_series_name(note) if _SERIES_WORD.search(note) else ""), ""


def _as_number(text: str) -> str:
    return _NUMBER_NAMES.get(text.lower()) or text.lstrip("0") or "0"


def _series_name(text: str) -> str:
    return text.strip(" ,;:./-'\"")


def _trim(text: str) -> str:
    """Drop the full stop that some catalogs end a title with, but not that of "N.Y."."""
    if text[-1:] not in ".,:;/= ":
        return text
    trimmed = text.rstrip(" ,:;/=")
    if trimmed.endswith(".") and trimmed[-5:-1].isalpha():
        trimmed = trimmed[:-1]
    return trimmed or text
