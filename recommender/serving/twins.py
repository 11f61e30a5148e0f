"""The books that are the same work as some others. See catalog/books/twins.py."""

from functools import lru_cache
from itertools import batched

import numpy as np

from catalog.books.models import IDS_A_QUERY, Book
from catalog.books.twins import work_keys
from recommender.engine import twins
from recommender.engine.arrays import Bools, Ints
from recommender.serving.current import CurrentBuild


def twins_in_build(build: CurrentBuild, book_ids: Ints) -> Ints:
    """Their numbers, which may include those of the books themselves."""
    return twins.books_with(build.arrays, _keys(build, book_ids))


def are_twins(build: CurrentBuild, candidate_ids: Ints, book_ids: Ints) -> Bools:
    """For each candidate, whether it is one work with any of the books."""
    keys, numbers = _keys(build, book_ids), build.numbers(candidate_ids)
    new_ids, new_keys = _new_keys(build, candidate_ids[numbers < 0])
    found = np.isin(candidate_ids, new_ids[np.isin(new_keys, keys)])
    return found | np.isin(numbers, twins.books_with(build.arrays, keys)) if build.arrays else found


def _keys(build: CurrentBuild, book_ids: Ints) -> Ints:
    numbers = build.numbers(book_ids)
    keys = _new_keys(build, book_ids[numbers < 0])[1]
    if not build.arrays:
        return keys
    return np.concatenate([keys, twins.keys_of(build.arrays, numbers[numbers >= 0])])


def _new_keys(build: CurrentBuild, book_ids: Ints) -> tuple[Ints, Ints]:
    """Of books that readers added, or that are newer than the build."""
    if not len(book_ids):
        return book_ids, book_ids
    return _read_keys(tuple(np.sort(book_ids).tolist()), build.books_version)


@lru_cache(maxsize=256)
def _read_keys(book_ids: tuple[int, ...], version: object) -> tuple[Ints, Ints]:
    """`version` is only part of the cache's key."""
    batches = batched(book_ids, IDS_A_QUERY, strict=False)
    rows = [row for ids in batches for row in work_keys(Book.objects.filter(id__in=ids))]
    table = np.array(rows, np.int64).reshape(-1, 2)
    return table[:, 0], table[:, 1]
