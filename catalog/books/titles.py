"""Taking a printed title apart: the work's name, its subtitle, and its place in a series."""

import re
from functools import lru_cache
from typing import NamedTuple

from catalog.books.statements import split_statement, without_medium
from catalog.books.subtitles import adaptation, is_label, is_telling
from catalog.books.volumes import closing_number, marked_number
from catalog.core.text import words

_TRAILING_BRACKETS = re.compile(
    r"\(([^()]*+(?:\([^()]*+\)[^()]*+)*+)\)?[\s.]*$|\[([^\[\]]*+)\][\s.]*$"
)
# Most titles have nothing to take apart.
_PLAIN = re.compile(r"[^:：;,/=()\[\]<–—\x80-\x9f\u2000-\uffff-]*+(?<=[\w!?])")
# So have those that end as Goodreads ends them, in "(Series, #2)".
_IN_SERIES = re.compile(r"([\w' &]*\w) \(([\w' &.]+), #(\d{1,4})\)")
_WIDE_BRACKETS = str.maketrans("（）〈〉【】［］", "()()[][]")
_INNER_BRACKETS = re.compile(r"\s*\([^()]*\)")
_SUBTITLE = re.compile(
    r":(?!\d\d\b)|：|[;,] (?=(?i:or|ou|oder),? )|-(?<= -) (?=[Aa][Nn]? )|[–—] (?=[Aa][Nn]? )"
)
_SERIES_WORDS = {
    "series",
    "trilogy",
    "quartet",
    "saga",
    "chronicles",
    "cycle",
    "mysteries",
    "novels",
}
# A period, or words that carry the title on.
_ASIDE = re.compile(
    r"(?:[a-z]+ )?\d{3,4} ?[-–] ?\d{2,4}$|[\dIVX]+\S{1,12} (?:\S+ )?(?:siècles?|Jahrhundert)$"
    r"|(?:et|mais|ou|and|but|or) \w+ \w"
)
_BOOK_CLUB = re.compile(r"(?i)\bbook ?club\b")
# As in "No. 1 Ladies' Detective Agency".
_NUMBER_IN_A_NAME = re.compile(r"(?i)(the )?(no\.? ?|#)\d+ (?!of |in )(?=[a-z])")
_SERIES_FILLER = {"the", "a", "series", "trilogy", "novel", "novels", "mystery", "mysteries", "ser"}
_SERIES_FILLER |= {"of", "chronicles", "saga", "cycle", "quartet", "books", "sequence"}
_BUNDLE = re.compile(r"(?i)\b(box(ed)? set|omnibus|complete novels|books in one)\b")
_ADAPTED_AS = " as "
ARTICLES = ("the", "a", "an")
# Publishers number their lines into the thousands. An author's series is shorter.
_LONGEST_SERIES = 70


class Title(NamedTuple):
    # Without brackets, and without a subtitle that only labels the printing.
    full: str
    main: str
    key: str
    # A subtitle that may tell books apart ("Sandman: The Wake"), or "".
    subtitle: str = ""
    series: str = ""
    # The number as a label, since "1-3" and "1999" tell volumes apart too.
    number: str = ""
    # The main title is itself the series: "Maus: Volume 2".
    is_part: bool = False
    # The number stood in the subtitle, where the words before it may name the volume instead.
    is_in_subtitle: bool = False
    # Words in brackets that belong to the title, such as the years that a history covers.
    aside: str = ""

    @property
    def shown(self) -> str:
        return f"{self.full} ({self.aside})" if self.aside else self.full

    @property
    def adaptation(self) -> str:
        """Such as "graphic" or "play", or "" for the book itself."""
        return self.key.partition(_ADAPTED_AS)[2]

    @property
    def volume(self) -> int | None:
        is_volume = self.number.isdecimal() and int(self.number) <= _LONGEST_SERIES
        return int(self.number) if is_volume else None


class _Note(NamedTuple):
    """What stood between brackets."""

    series: str = ""
    number: str = ""
    is_part: bool = False
    adapted: re.Match[str] | None = None
    aside: str = ""


_NO_NOTE = _Note()


def title_key(text: str) -> str:
    parts = words(text.replace("&", " and ").replace("C#", "Csharp"))
    if len(parts) > 1 and parts[0] in ARTICLES:
        del parts[0]
    elif len(parts) > 1 and parts[-1] in ARTICLES and text.lower().endswith((", the", ", a")):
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
    text = without_medium(text)
    return _trim(split_statement(text, author)[0] if " /" in text else text)


def parse_title(text: str, author: str = "") -> Title:
    if _PLAIN.fullmatch(text):
        return Title(text, text, title_key(text))
    if found := _IN_SERIES.fullmatch(text):
        text, series, number = found.groups()
        return Title(text, text, title_key(text), "", _series_name(series), str(int(number)))
    text, note = _take_notes(display_title(text, author))
    title = _take_apart(text, note)
    return title._replace(aside=note.aside) if note.aside else title


def _take_apart(text: str, note: _Note) -> Title:
    if not note.adapted and _PLAIN.fullmatch(text):
        return Title(text, text, title_key(text), "", note.series, note.number, note.is_part)
    main, *rest = _SUBTITLE.split(text, maxsplit=1)
    main, subtitle = main.rstrip(), rest[0].strip(" []") if rest else ""
    if not main:
        return Title(text, text, title_key(text), "", note.series, note.number, note.is_part)
    key = title_key(main)
    if note.adapted:
        main, text = f"{main} ({note.adapted[0]})", f"{text} ({note.adapted[0]})"
    adapted = note.adapted
    if subtitle and not adapted and (adapted := adaptation(subtitle)):
        main, subtitle = f"{main}: {adapted[0]}", subtitle[adapted.end() :].strip(" ,:;")
    if adapted:
        key = f"{key}{_ADAPTED_AS}{adapted.lastgroup}"
    series, number, is_part = note.series, note.number, note.is_part
    if not subtitle:
        return Title(main, main, key, "", series, number, is_part)

    if marked := marked_number(subtitle):
        before, after = marked.before, marked.after
        number = number if "-" in number else marked.number
        if after[:3].lower() in ("of ", "in "):
            return Title(main, main, key, "", _series_name(after[3:]), number)
        if before and not after:
            return Title(text, main, key, "", _series_name(before), number, is_in_subtitle=True)
        return Title(text, main, key, "", main, number, is_part=True)
    if is_label(subtitle):
        return Title(main, main, key, "", series, number, is_part)
    return Title(text, main, key, subtitle if is_telling(subtitle) else "", series, number, is_part)


def numbered_title(title: str, series: str, volume: int | None) -> str:
    """A book's title, with its place in its series where `parse_title` will find it."""
    if volume and not parse_title(title).number:
        return f"{title} ({series}, #{volume})"
    return title


def _take_notes(text: str) -> tuple[str, _Note]:
    """The title without the brackets at its end, and what they said."""
    note = _NO_NOTE
    if not text.isascii():
        text = text.translate(_WIDE_BRACKETS)
    while ("(" in text or "[" in text) and (found := _TRAILING_BRACKETS.search(text)):
        before = text[: found.start()].rstrip()
        # Libraries bracket a subtitle that is only on the cover.
        if not before or before.endswith(" :"):
            break
        text, inside = before, found[1] or found[2] or ""
        read = _read_note(inside)
        if read.adapted:
            note = note._replace(adapted=read.adapted)
        if read.aside:
            note = note._replace(aside=read.aside)
        if read.number or (read.series and not note.number):
            note = read._replace(adapted=note.adapted) if note.adapted else read
    return _trim(text), note


# Many editions name the same publisher's line.
@lru_cache(maxsize=4096)
def _read_note(note: str) -> _Note:
    note = (_INNER_BRACKETS.sub("", note) if "(" in note else note).strip()
    adapted = adaptation(note)
    if "club" in note.lower() and _BOOK_CLUB.search(note):
        return _NO_NOTE
    aside = note if not adapted and _ASIDE.match(note) else ""
    opening = _NUMBER_IN_A_NAME.match(note)
    if found := marked_number(note, opening.end() if opening else 0) or closing_number(note):
        is_named_after = found.after[:3].lower() in ("of ", "in ")
        name = _series_name(found.after[3:] if is_named_after else found.before)
        is_part = found.is_part and not name
        return _Note(
            name, found.number, is_part, adapted, note if is_part and not adapted else aside
        )
    is_series = not _SERIES_WORDS.isdisjoint(words(note))
    return _Note(_series_name(note) if is_series else "", adapted=adapted, aside=aside)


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
