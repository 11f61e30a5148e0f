"""What a book's subjects and genres say of it, in the engine's terms."""

from collections.abc import Sequence
from functools import lru_cache

from catalog.books.genres import AUDIENCE_GENRES, COMICS, STORIES
from catalog.books.subjects import Subject, parse_subject
from catalog.core.text import words
from recommender.engine.facts import Form

FORMS = {COMICS: Form.COMICS, "Poetry": Form.POETRY, "Plays": Form.PLAYS}
# Stories and other books both have these.
UNTELLING = {*AUDIENCE_GENRES.values(), "Classics", "Humour"}


def subject_terms(subjects: str, genres: Sequence[str]) -> tuple[str, ...]:
    """All that two books can share by their subjects, in a form that ignores case and accents."""
    found = [subject for text in subjects.split(";") if text and (subject := parse_subject(text))]
    topics = [
        each for each in found if each.heading not in (*each.forms, *each.places, *each.periods)
    ]
    is_nonfiction = form_of(genres) in (Form.NONFICTION, Form.UNKNOWN)
    terms = list(map(_folded, genres))
    for subject in found:
        if topics and is_nonfiction and subject.heading in subject.forms:
            # Two "Handbooks" are alike only if they are handbooks of the same thing.
            terms += [f"{_folded(topic.heading)}/{_folded(subject.heading)}" for topic in topics]
        else:
            terms += _terms_of(subject)
    return tuple(dict.fromkeys(terms))


def form_of(genres: Sequence[str]) -> Form:
    for genre, form in FORMS.items():
        if genre in genres:
            return form
    if not STORIES.isdisjoint(genres):
        return Form.STORY
    return Form.UNKNOWN if UNTELLING.issuperset(genres) else Form.NONFICTION


@lru_cache(maxsize=4096)
def _terms_of(subject: Subject) -> tuple[str, ...]:
    """A place, period or form counts only with its heading: much is of the 20th century."""
    heading = _folded(subject.heading)
    narrowed = (f"{heading}/{_folded(part)}" for part in subject.parts[1:])
    return heading, *map(_folded, subject.subdivisions), *narrowed


@lru_cache(maxsize=4096)
def _folded(text: str) -> str:
    return " ".join(words(text))
