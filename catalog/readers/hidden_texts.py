"""The staff hide words, not rows, so deleting a review and posting it again does not show it."""

from collections.abc import Iterable

from catalog.core.text import words
from catalog.readers.models import HiddenText

# A text of fewer words could be part of an innocent one.
FEWEST_WORDS_TO_QUOTE = 5


def hidden_texts_of(reader_id: int) -> list[str]:
    return list(HiddenText.objects.filter(reader=reader_id).values_list("text", flat=True))


def repeats_any(text: str, hidden_texts: Iterable[str]) -> bool:
    """Whether it is one of them, or holds one, whatever the letter case and the punctuation."""
    return bool(text) and any(_repeats(_fold(text), _fold(each)) for each in hidden_texts)


def _repeats(text: str, hidden: str) -> bool:
    if len(hidden.split()) < FEWEST_WORDS_TO_QUOTE:
        return text == hidden
    return hidden in text


def _fold(text: str) -> str:
    return " ".join(words(text)) or text.strip()
