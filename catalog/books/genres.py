"""A book's genres and audience, from its subjects, tags and class numbers."""

import re
from collections import Counter
from functools import cache, lru_cache
from typing import NamedTuple

from catalog.books.class_numbers import read_class_number
from catalog.books.subjects import parse_subject
from catalog.books.vocabulary import Terms, section, term_key

MOST_GENRES = 4
FICTION, CRITICISM, COMICS = "Fiction", "Literature and essays", "Comics and graphic novels"
AUDIENCE_GENRES = {"children": "Children’s", "teens": "Young adult"}
# A book of one of these is a story, whatever it is about.
STORIES = frozenset(
    {FICTION, "Adventure", "Contemporary", "Crime and mystery", "Dystopian", "Fantasy", "Horror"}
    | {"Historical fiction", "Literary fiction", "Paranormal", "Romance", "Science fiction"}
    | {"Short stories", "Thriller"}
)
_IGNORED = "ignored"
# Every term for an audience has one of these. An import is spared reading other subjects.
_AUDIENCE_HINT = re.compile(
    r"juven|child|kid|picture|board|grade|early|jeun|enfant|image|anim|lecture|kinder|bilder"
    r"|infantil|para ni|adult|teen|\bya\b|ado|jugend|rotic|rótic|rotique|rieur|miques|hochschul"
)


class _Clues(NamedTuple):
    """What one subject or class number says. The first three hold genres."""

    forms: tuple[str, ...] = ()
    # These count unless the book is a story, and the themes count if it is.
    topics: tuple[str, ...] = ()
    themes: tuple[str, ...] = ()
    audiences: tuple[str, ...] = ()


def genre_names(language: str = "en") -> dict[str, str]:
    """By its English name, each genre's name in English, French, German or Spanish."""
    at = ["en", "fr", "de", "es"].index(language)
    return {name: [name, *others][at] for name, others in section("genres").items()}


def genres_of(subjects: str, class_numbers: str = "", audience: str = "") -> list[str]:
    """English names, the best supported first. The arguments are a book's fields."""
    named = [each.strip() for each in subjects.split(";")]
    clues = _clues(subjects, class_numbers)
    if FICTION not in named and all(each in section("genres") for each in named):
        # Somebody chose these from the list.
        genres = list(dict.fromkeys(named))
    else:
        genres = _best_supported(clues)
    shelf = AUDIENCE_GENRES.get(audience or _audience(clues))
    return [*genres, shelf] if shelf and shelf not in genres else genres


def audience_of(subjects: str, class_numbers: str = "") -> str:
    """One of "children", "teens" and "adults", or "" unless it is clear."""
    if not subjects and not class_numbers:
        return ""
    telling = []
    for subject in subjects.split(";"):
        if hint := _AUDIENCE_HINT.search(subject.lower()):
            # The parts before it are left off, since the rest recurs and is read only once.
            telling.append(
                subject[subject.rfind(" -- ", 0, hint.start()) + 1 :].removeprefix("-- ")
            )
    return _audience(_clues(";".join(telling), class_numbers))


def genres_of_tag(tag: str) -> list[str]:
    """For one of readers' tags, or a genre as somebody typed it, in any of the languages."""
    if term_key(tag) in _tags():
        return list(_tags()[term_key(tag)])
    clues = _read_subject(tag)
    shelves = [AUDIENCE_GENRES[each] for each in clues.audiences if each in AUDIENCE_GENRES]
    return list(dict.fromkeys([*(clues.forms or clues.topics or clues.themes), *shelves]))


def _best_supported(clues: list[_Clues]) -> list[str]:
    votes = Counter(genre for each in clues for genre in each.forms)
    if not STORIES.isdisjoint(votes):
        votes.update(genre for each in clues for genre in each.themes)
    elif COMICS not in votes:
        votes.update(genre for each in clues for genre in each.topics)
    # A single stray subject among many is no genre.
    most = max((count for genre, count in votes.items() if genre != FICTION), default=0)
    genres = [genre for genre, count in votes.most_common() if 4 * count > most or genre == COMICS]
    return sorted(genres, key=lambda genre: genre == FICTION)[:MOST_GENRES]


def _audience(clues: list[_Clues]) -> str:
    found = {audience for each in clues for audience in each.audiences}
    # Libraries call books for teenagers juvenile too, and shops add adults' codes to them.
    return next((each for each in ("teens", "children", "adults") if each in found), "")


def _clues(subjects: str, class_numbers: str) -> list[_Clues]:
    clues = [_read_subject(each.strip()) for each in subjects.split(";") if each]
    for genre, audience in map(read_class_number, filter(None, class_numbers.split(";"))):
        clues.append(_Clues(forms=(genre,) if genre else (), audiences=(audience,)))
    return clues


@lru_cache(maxsize=4096)
def _read_subject(text: str) -> _Clues:
    subject = parse_subject(text)
    if subject is None:
        return _Clues()
    heading, *rest = parts = [_read_part(part) for part in subject.parts]
    topics = _all("topics", [heading])
    if _all("criticism", parts):
        return _Clues(topics=topics or (CRITICISM,))
    # In BISAC the first part decides: "GAMES / Role Playing / Fantasy" is no story.
    forms = () if topics and " / " in text else _all("forms", parts)
    # "Philosophy -- History" is philosophy, and "France -- History" is history.
    if not topics and "forms" not in heading:
        topics = _all("topics", rest)[:1]
    return _Clues(forms, topics, _all("themes", parts), _all("audiences", parts))


def _all(kind: str, parts: list[dict[str, str]]) -> tuple[str, ...]:
    return tuple({part[kind]: None for part in parts if kind in part})


@lru_cache(maxsize=8192)
def _read_part(part: str) -> dict[str, str]:
    """By kind, its label as it stands, or else without a qualifier: "Thrillers (Fiction)"."""
    main = part.partition("(")[0].partition(",")[0]
    labels = {}
    for kind in ("forms", "topics", "themes", "audiences", "criticism"):
        found = _terms(kind).find(part)
        if main != part and found in (None, FICTION):
            found = _terms(kind).find(main) or found
        if found and found != _IGNORED:
            labels[kind] = found
    return labels


@cache
def _tags() -> dict[str, list[str]]:
    return {term_key(tag): genres for tag, genres in section("tags").items()}


@cache
def _terms(kind: str) -> Terms:
    """A genre's own names are among its terms."""
    lists = dict(section(kind))
    for label in lists:
        genre = AUDIENCE_GENRES.get(label, label)
        is_its_list = kind in ("audiences", "topics" if genre in section("topics") else "forms")
        if genre in section("genres") and is_its_list:
            lists[label] += ", ".join(["", genre, *section("genres")[genre]])
    return Terms(lists | {_IGNORED: section("ignored")["terms"]})
