"""Whether a reader may mean a book that the catalog words in another way.

These rules are looser than those for merging editions. They serve where only one book fits, and
the reader can correct the match.
"""

from rapidfuzz.fuzz import ratio

from catalog.books.names import UNKNOWN
from catalog.books.printings import Printing
from catalog.books.subtitles import LONGEST_NAME, keywords
from catalog.books.titles import Title, series_key
from catalog.books.works import partition

# Out of 100: enough for Dostoevsky and Dostoyevsky, and not for Marsh and March.
_SIMILAR_SURNAMES = 85
_SURNAME_START = 4


def surname_start(key: str) -> str:
    """Of an author's key. Names that may be one person's share it."""
    return key.rpartition(" ")[2][:_SURNAME_START]


def turned_round(key: str) -> str:
    """Liu Cixin is also Cixin Liu."""
    return " ".join(reversed(key.split()))


def may_be_one_person(key: str, other: str) -> bool:
    """Their keys agree but for a spelling, a missing first name, or a title such as "Don"."""
    if key == turned_round(other):
        return True
    (*given, surname), (*others, other_surname) = key.split(), other.split()
    if ratio(surname, other_surname) < _SIMILAR_SURNAMES:
        return False
    if not given or not others:
        return surname == other_surname
    shorter, longer = sorted([given[0], others[0]], key=len)
    return longer.startswith(shorter) or given == others[1:] or others == given[1:]


def wordings(title: Title) -> set[str]:
    """Titles that may be one book's share one of these."""
    parts = (title.full, title.main, title.subtitle)
    return {title.key, *map(_wording, parts)} - {""}


def may_be_one_title(one: Title, other: Title) -> bool:
    if one.adaptation != other.adaptation:
        return False
    if len(list(partition([Printing(one, UNKNOWN, ""), Printing(other, UNKNOWN, "")]))) == 1:
        return True
    if _is_named_as_volume(one, other) or _is_named_as_volume(other, one):
        return True
    if one.number != other.number and not (_has_own_title(one) and _has_own_title(other)):
        return False
    short, long = sorted([one, other], key=lambda title: len(title.full))
    if len(keywords(short.subtitle)) >= LONGEST_NAME:
        # Catalogs cut long subtitles short.
        return _wording(long.full).startswith(_wording(short.full))
    return _wording(short.full) == _wording(long.full)


def _wording(text: str) -> str:
    return "".join(keywords(text))


def _has_own_title(title: Title) -> bool:
    """So that its number does not matter. Publishers and readers count a series differently."""
    if not title.number:
        return True
    series = series_key(title.series)
    is_series = series in series_key(title.full) or series_key(title.main) in series
    return title.volume is not None and not is_series and not title.is_part


def _is_named_as_volume(short: Title, long: Title) -> bool:
    """As "The Sum of All Ships (Orn Lords, #1)" is in "The Orn Lords: The Sum of All Ships"."""
    if not long.subtitle or _wording(long.subtitle) != _wording(short.full):
        return False
    return series_key(long.main) in (series_key(short.series), series_key(long.series))
