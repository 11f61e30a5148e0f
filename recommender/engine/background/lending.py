"""What a background lends to a build: its digest, put into the numbering of the site's books."""

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import Arrays, Ints, SparseRows

# Volumes further apart than this say little of each other.
FURTHEST_VOLUME = 8
# The next volume counts so many times as much as the one before.
NEXT_VOLUME = 1.5


def lend(digest: Arrays, works: Ints, authors: Ints) -> Arrays:
    """For each of the site's books, its work's row and its author's row in the digest, or -1."""
    work_count, is_matched = len(digest["renown"]), works >= 0
    # An author's known books speak for the others.
    own_rows = np.where(is_matched, works, authors)
    used = np.unique(own_rows[own_rows >= 0])
    books = np.flatnonzero(is_matched)
    books_of_work = sp.csr_array(
        (np.ones(len(books), np.float32), (works[books], books)), (work_count, len(works))
    )
    neighbours = sp.csr_array(
        SparseRows.load(digest, "neighbours")[::-1], (len(digest["vectors"]), work_count)
    )
    volumes = np.where(is_matched, digest["volumes"][works], 0)
    series = np.where(volumes > 0, digest["series"][works], -1)
    return {
        "background.rows": np.where(own_rows >= 0, used.searchsorted(own_rows), -1).astype("i4"),
        "background.is_matched": is_matched,
        "background.renown": np.where(is_matched, digest["renown"][works], 0).astype(np.float32),
        "background.volumes": volumes.astype(np.int16),
        "background.vectors": digest["vectors"][used],
        **SparseRows.of(neighbours[used] @ books_of_work).named("background.alike"),
        **_nearby_volumes(series, volumes).named("background.series"),
    }


def _nearby_volumes(series: Ints, volumes: Ints) -> SparseRows:
    """Books by books."""
    books = np.flatnonzero(series >= 0)
    books = books[np.lexsort((volumes[books], series[books]))]
    rows, columns, weights = [], [], []
    for step in range(1, FURTHEST_VOLUME + 1):
        earlier, later = books[:-step], books[step:]
        gaps = volumes[later] - volumes[earlier]
        near = (series[earlier] == series[later]) & (gaps > 0) & (gaps <= FURTHEST_VOLUME)
        rows += [earlier[near], later[near]]
        columns += [later[near], earlier[near]]
        weights += [np.where(gaps[near] == 1, NEXT_VOLUME, 1) / gaps[near], 1 / gaps[near]]
    entries = np.concatenate(rows), np.concatenate(columns), np.concatenate(weights)
    return SparseRows.best_of(*entries, len(series), 2 * FURTHEST_VOLUME)
