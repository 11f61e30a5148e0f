"""What a subtitle says: a volume's name, what the book is about, or only what sort it is."""

import re

from rapidfuzz.fuzz import ratio

from catalog.books.volumes import NUMBER_WORDS
from catalog.core.text import words

# More words than this describe a book, and do not name a sequel.
LONGEST_NAME = 3
_LONGEST_LABEL = 6
# Out of 100. "Eastern" and "Western" have 86.
_SIMILAR_WORDS = 88
_SMALL_WORDS = {"the", "a", "an", "and", "of", "le", "la", "les", "de", "du", "des", "et", "und"}
_SPELLED_OUT = {"mt": "mount", "st": "saint", "dr": "doctor", "vol": "volume", "vs": "versus"}
_SPELLED_OUT |= {
    word: number for word, number in NUMBER_WORDS.items() if len(word) > 1 and word.isascii()
}
# Those that say what sort of book or printing this is, and nothing of its content.
_LABEL = re.compile(
    r"\b([eé]ditions?|ed|novels?|novela|romanzo|unabridged|abridged|revised|tie-in|large print"
    r"|paperback|hardcover|bestseller|book club|ausgabe|auflage|edici[oó]n|edizione)\b"
    r"|\b(roman|роман|illustrated|audio|anniversary)$|(?<!^the)(?<!^more) classics?\b"
)
_LONG_LABEL = re.compile(
    r"(an? |the )?(complete,? |and )*"
    r"((authoritative|corrected|complete|original|\d{4}) text|uncut)\b"
    r"|(text|backgrounds)\b.*\bcriticism\b"
)
_SORTS = (
    r"stor(y|ies)|tales?|myster(y|ies)|thriller|memoirs?|romance|fable|(auto)?biogra(ph|f)(y|ie)"
    r"|play|comedy|tragedy|poems|essays?|life|history|adventure|novell(as?|e)|fiction|screenplay"
    r"|r[eé]cits?|essais?|nouvelles?|po[eè]mes|th[eé][aâ]tre|t[eé]moignage|texte intégral"
    r"|erz[aä]hlung(en)?|gedichte|(kriminal)?roman( policier)?|krimi|cuentos|relatos|racconti"
    r"|повесть|рассказы"
)
_SORT = re.compile(
    r"(?i)(or|ou|oder|by|with|being|and other)\b"
    rf"|(an? ([\w.'-]+ ){{0,4}}|(short|true|eine?|une?) )?({_SORTS})$"
)
_DESCRIPTION = re.compile(
    r"(?i)(an?|how|what|why|eine?|une?|una|and)\b"
    rf"|.*\b({_SORTS}|guide|handbook|introduction|account|letters|reflections)\b"
)
# These make it another work, under the name of the original.
_ADAPTATION = re.compile(
    r"(?i)(?:(?:the|an?|la|le|el|der|die|en) )?(?:(?:official|authorized|original) )?"
    r"(?:(?P<graphic>graphic (?:novel|adaptation|edition|history|novel adaptation)"
    r"|comics?(?: book)?"
    r"|(?:adaptation en )?bande dessinée(?: originale)?|bd|roman graphique|novela gráfica|cómic"
    r"|fumetto|графический роман|комикс|コミック版?|漫画版?)|(?P<manga>manga(?: edition)?)"
    r"|(?<=the )(?P<play>play)|(?<=the )(?P<screenplay>screenplay))(?=$|[,:;]| \W| vol)"
)


def is_label(subtitle: str) -> bool:
    text = subtitle.lower()
    if text.count(" ") < _LONGEST_LABEL and _LABEL.search(text):
        return True
    return ":" not in text and (text.endswith(" edition") or bool(_LONG_LABEL.match(text)))


def is_telling(subtitle: str) -> bool:
    """Whether it could tell two books apart, as "A Memoir" and "or, The Whale" cannot."""
    return not _SORT.match(subtitle)


def is_name(subtitle: str) -> bool:
    """Whether it is like "The Finale", which the title without it may not mean."""
    return len(keywords(subtitle)) <= LONGEST_NAME and not _DESCRIPTION.match(subtitle)


def adaptation(text: str) -> re.Match[str] | None:
    """Its `lastgroup` is the kind."""
    return _ADAPTATION.match(text)


def keywords(text: str) -> list[str]:
    return [_SPELLED_OUT.get(word, word) for word in words(text) if word not in _SMALL_WORDS]


def says_no_more(short: str, long: str) -> bool:
    """Whether one subtitle is the other, misspelled or cut short."""
    few, many = keywords(short), keywords(long)
    if "".join(few) == "".join(many):
        return True
    if short.count(":") != long.count(":") or (is_name(short) and len(few) < len(many)):
        return False
    if "".join(many).startswith("".join(few)) and not few[-1].isdecimal():
        return True
    return all(word in many or _is_misspelling(word, many) for word in few)


def _is_misspelling(word: str, others: list[str]) -> bool:
    return word.isalpha() and any(ratio(word, other) >= _SIMILAR_WORDS for other in others)
