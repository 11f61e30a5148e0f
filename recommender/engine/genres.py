"""The popular lists of each genre, and of the commonest subjects."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender.engine import popularity
from recommender.engine.arrays import Ints, SparseRows
from recommender.engine.facts import Facts

MOST_SUBJECTS, FEWEST_BOOKS, LONGEST_NAME = 40, 5, 60
# Subjects stand in for genres unless this share of the books that have subjects have a genre.
LEAST_UNDERSTOOD = 0.25


def index_genres(facts: Facts, histogram: Ints, threshold: int) -> dict[str, NDArray[Any]]:
    withdrawn = set(facts.withdrawn.tolist())
    genres = _members(facts.genres, withdrawn)
    split = (map(str.strip, text.split(";")) if text else () for text in facts.subjects)
    subjects = _members(split, withdrawn)
    commonest = sorted(subjects, key=lambda name: (-len(subjects[name]), name))[:MOST_SUBJECTS]
    members = {name: subjects[name] for name in commonest} | genres
    is_understood = sum(map(bool, facts.genres)) >= LEAST_UNDERSTOOD * sum(
        map(bool, facts.subjects)
    )
    shown = genres if genres and is_understood else members
    names = sorted(members)
    books = np.array([book for name in names for book in members[name]], np.int64)
    sizes = np.array([len(members[name]) for name in names], np.int64)
    rows = np.repeat(np.arange(len(names)), sizes)

    top = popularity.top_rated(histogram, threshold, len(histogram))
    spare = popularity.best_so_far(histogram)
    lists = [
        popularity.filled(top.among(own), spare.among(own))
        for own in np.split(books, np.cumsum(sizes)[:-1])
    ]
    starts = np.cumsum([0, *(len(each.books) for each in lists)])
    best = SparseRows.frozen(starts, *map(np.concatenate, zip(*lists, strict=True)))
    readers = histogram.sum(axis=1).astype(np.float64)
    size = (len(names), popularity.TABLE_SIZE)
    return {
        "genre_names": np.array(names, str),
        "genre_sizes": sizes,
        "genre_is_shown": np.array([name in shown for name in names], bool),
        **best.named("genre_top"),
        **SparseRows.best_of(rows, books, readers[books], *size).named("genre_read"),
    }


def _members(names_by_book: Iterable[Iterable[str]], withdrawn: set[int]) -> dict[str, list[int]]:
    members = defaultdict(list)
    for book, names in enumerate(names_by_book):
        if names and book not in withdrawn:
            for name in set(names):
                members[name].append(book)
    return {
        name: books
        for name, books in members.items()
        if 0 < len(name) <= LONGEST_NAME and len(books) >= FEWEST_BOOKS
    }
