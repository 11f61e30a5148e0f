"""Boiling a background down, once, to what the lists need of it.

Works and authors get vectors in one space, from how they were shelved and who read them. A *row*
is a work that is kept or, after all of those, an author.
"""

from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from recommender.engine.arrays import Arrays, Floats, Ints, SparseRows
from recommender.engine.similar.cosine import CosineOptions, cosine_neighbours
from recommender.engine.votes import INTEREST

MOST_WORKS, MOST_RATINGS = 20_000, 3_000_000
SHELF_FACTORS, READER_FACTORS = 64, 32
# Shelves say what a book is. Its readers also say when it was in fashion.
READERS_WEIGHT = 0.5
NEIGHBOURS = 60
# The least cosine between the vectors of two that are called alike.
LEAST_LIKENESS = 0.6
# What a pair counts for that has no readers in common, beside the cosine of those that have.
WITHOUT_READERS = 0.1
ROWS_A_BLOCK = 250

type Matrix = sp.csr_array[Any, Any]


def digest(scores: Matrix, shelves: Matrix, authors: Ints, smallest_group: int) -> Arrays:
    """`scores` is (readers, works), each plus 1, and `shelves` is (works, shelves).

    The readers may be private, so nothing rests on fewer than `smallest_group` of them.
    """
    readers = np.bincount(scores.indices, minlength=len(authors))
    readers = readers // smallest_group * smallest_group
    shelf_counts = np.diff(shelves.indptr)
    # Some data sets sample as many ratings of each book, and then only the shelves tell.
    shelvers = np.expm1(shelves.log1p().sum(axis=1) / np.maximum(shelf_counts, 1))
    popularity = (1 + readers) * np.maximum(shelvers, 1)
    known = np.flatnonzero((readers > 0) | (shelf_counts > 0))
    works = known[np.argsort(-popularity[known], kind="stable")][:MOST_WORKS]
    if not len(works):
        return {"works": works}

    # A sample of the readers bounds the memory that the cosine takes.
    scores = scores[:: 1 + scores.nnz // MOST_RATINGS]
    interest = sp.csr_array(
        (INTEREST[scores.data - 1], scores.indices, scores.indptr), scores.shape
    )
    found = cosine_neighbours(interest, CosineOptions(min_shared=smallest_group))
    cosine = sp.csr_array(found[::-1], (len(authors),) * 2)[works][:, works]
    by_shelves = _factors(_by_rarity(shelves[works]), SHELF_FACTORS)
    # A work is as close to itself as to its nearest neighbour.
    links = cosine + cosine.T
    by_readers = _factors(links + sp.diags_array(links.max(axis=1).toarray()), READER_FACTORS)
    vectors = normalize(np.hstack([by_shelves, READERS_WEIGHT * by_readers]))

    has_author = np.flatnonzero(authors[works] >= 0)
    kept_authors, author_of = np.unique(authors[works[has_author]], return_inverse=True)
    author_vectors = np.zeros((len(kept_authors), vectors.shape[1]))
    np.add.at(author_vectors, author_of, vectors[has_author])
    vectors = normalize(np.vstack([vectors, author_vectors])).astype(np.float32)
    # By rank, which means the same in any data set. Works that tie share the last of their places.
    ranks = np.searchsorted(-popularity[works], -popularity[works], side="right")
    return {
        "works": works,
        "authors": kept_authors,
        "renown": np.log(len(works) / ranks).astype(np.float32),
        "vectors": vectors.astype(np.float16),
        **_neighbours(vectors, cosine).named("neighbours"),
    }


def _by_rarity(shelves: Matrix) -> Matrix:
    holders = np.bincount(shelves.indices, minlength=shelves.shape[1])
    shared = np.flatnonzero(holders > 1)
    rarity = np.log(shelves.shape[0] / holders[shared]).astype(np.float32)
    return sp.csr_array(shelves[:, shared].sqrt() * rarity)


def _factors(matrix: Any, most: int) -> Floats:
    """A vector of length 1 for each row that has entries, less what all rows have in common."""
    is_known = matrix.sum(axis=1) > 0
    if not is_known.any():
        return np.zeros((matrix.shape[0], 1), np.float32)
    rows = normalize(sp.csr_array(matrix)[is_known])
    left, sizes, _ = randomized_svd(rows, min(most, *rows.shape), n_iter=4, random_state=0)
    known = normalize(left * sizes)
    factors = np.zeros((len(is_known), known.shape[1]), np.float32)
    # Rounded, or what is left of rows that are all equal would be blown up to length 1.
    factors[is_known] = normalize((known - known.mean(axis=0)).round(4))
    return factors


def _neighbours(vectors: Floats, cosine: Matrix) -> SparseRows:
    """For each row, the works that are most like it."""
    work_count, found = cosine.shape[0], []
    most = min(NEIGHBOURS, work_count)
    for start in range(0, len(vectors), ROWS_A_BLOCK):
        likeness = vectors[start : start + ROWS_A_BLOCK] @ vectors[:work_count].T
        rows, works = np.nonzero(likeness >= LEAST_LIKENESS)
        shared = np.zeros_like(likeness)
        of_works = cosine[start : start + ROWS_A_BLOCK].toarray()
        shared[: len(of_works)] = of_works
        strengths = likeness[rows, works] ** 4 * (WITHOUT_READERS + shared[rows, works])
        other = rows + start != works
        best = SparseRows.best_of(rows[other], works[other], strengths[other], len(likeness), most)
        found.append(sp.csr_array(best[::-1], likeness.shape))
    return SparseRows.of(sp.vstack(found))
