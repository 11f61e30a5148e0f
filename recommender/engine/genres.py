"""The commonest subjects, each with its own popular lists."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender.engine import popularity
from recommender.engine.arrays import Ints, SparseRows

MOST_GENRES, FEWEST_BOOKS, LONGEST_NAME = 40, 5, 60


def index_genres(
    subjects: Sequence[str], histogram: Ints, threshold: int
) -> dict[str, NDArray[Any]]:
    members = defaultdict(list)
    for book, text in enumerate(subjects):
        if text:
            for name in {part.strip() for part in text.split(";")}:
                members[name].append(book)
    names = [
        name
        for name in members
        if 0 < len(name) <= LONGEST_NAME and len(members[name]) >= FEWEST_BOOKS
    ]
    names = sorted(sorted(names, key=lambda name: (-len(members[name]), name))[:MOST_GENRES])
    books = np.array([book for name in names for book in members[name]], np.int64)
    sizes = np.array([len(members[name]) for name in names], np.int64)
    genres = np.repeat(np.arange(len(names)), sizes)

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
        **best.named("genre_top"),
        **SparseRows.best_of(genres, books, readers[books], *size).named("genre_read"),
    }
