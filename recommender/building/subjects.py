"""What a book's subjects and genres say of it, in the engine's terms."""

from collections.abc import Sequence
from functools import lru_cache

from catalog.books.genres import AUDIENCE_GENRES, COMICS, STORIES
from catalog.books.subjects import parse_subject
from catalog.core.text import words
from recommender.engine.facts import Form

FORMS = {COMICS: Form.COMICS, "Poetry": Form.POETRY, "Plays": Form.PLAYS}
# Stories and other books both have these.
UNTELLING = {*AUDIENCE_GENRES.values(), "Classics", "Humour"}


def subject_terms(subjects: str, genres: Sequence[str]) -> tuple[str, ...]:
    """All that two books can share by their subjects, in a form that ignores case and accents."""
    terms = [term for subject in subjects.split(";") if subject for term in _terms_of(subject)]
    return tuple(dict.fromkeys([*terms, *map(_folded, genres)]))


def form_of(genres: Sequence[str]) -> Form:
    for genre, form in FORMS.items():
        if genre in genres:
            return form
    if not STORIES.isdisjoint(genres):
        return Form.STORY
    return Form.UNKNOWN if UNTELLING.issuperset(genres) else Form.NONFICTION


@lru_cache(maxsize=4096)
def _terms_of(text: str) -> tuple[str, ...]:
    """A place, period or form counts only with its heading: much is of the 20th century."""
    subject = parse_subject(text)
    if subject is None:
        return ()
    heading = _folded(subject.heading)
    narrowed = (f"{heading}/{_folded(part)}" for part in subject.parts[1:])
    return heading, *map(_folded, subject.subdivisions), *narrowed


@lru_cache(maxsize=4096)
def _folded(text: str) -> str:
    return " ".join(words(text))
