"""What the engine knows of books and readers, apart from their votes."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Arrays, Bools, Ints

CONTENT_FIELDS = ("author", "series", "title", "subjects", "description")


class Editions(NamedTuple):
    books: Ints
    codes: Sequence[str]
    # Numbered from 0, with -1 for none.
    publishers: Ints
    years: Ints


class Form(IntEnum):
    """Books of two forms are seldom alike, whatever they are about."""

    UNKNOWN = 0
    STORY = 1
    NONFICTION = 2
    COMICS = 3
    POETRY = 4
    PLAYS = 5


class TextVectors(NamedTuple):
    """What the text model made of the books that it has read."""

    books: Ints = np.zeros(0, np.int64)
    # For each of those, its row in the table, which stays on disk.
    rows: Ints = np.zeros(0, np.int64)
    table: Ints = np.zeros((0, 0), np.int8)
    # How many more it has yet to read.
    missing: int = 0


class Facts(NamedTuple):
    """One value for each book. Years and volumes are 0 where unknown."""

    # Numbered from 0, with -1 for none.
    authors: Ints
    series: Ints
    # Equal for books that may be one work, under the same title and the same surname or none.
    title_groups: Ints
    # Boxed sets and omnibuses.
    is_bundle: Bools
    volumes: Ints
    years: Ints
    titles: Sequence[str]
    subjects: Sequence[str]
    descriptions: Sequence[str]
    editions: Editions
    # Their names. It is empty where nothing is known of any book's.
    genres: Sequence[Sequence[str]] = ()
    # Not one for each book: the numbers of those that no list may offer.
    withdrawn: Ints = np.zeros(0, np.int64)
    # As `Book.audience` has them. It is empty where nothing is known of any book's.
    audiences: Sequence[str] = ()
    # What the site's background lends, if it has one. `Borrowed` reads it.
    background: Arrays = {}
    # What books can share by their subjects, and each one's Form and pages. These too may be empty.
    subject_terms: Sequence[Sequence[str]] = ()
    forms: Ints = np.zeros(0, np.int8)
    pages: Ints = np.zeros(0, np.int16)
    text_vectors: TextVectors = TextVectors()

    @classmethod
    def blank(cls, count: int) -> Facts:
        none, zeros, texts = np.full(count, -1), np.zeros(count, np.int32), [""] * count
        editions = Editions(none[:0], [], none[:0], none[:0])
        return cls(
            none, none, np.arange(count), zeros > 0, zeros, zeros, texts, texts, texts, editions
        )


class Demographics(NamedTuple):
    """One value for each reader: small numbers, with 0 for unknown."""

    age_bands: Ints
    countries: Ints
