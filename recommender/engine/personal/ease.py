"""EASE (Steck, 2019): each item's ridge regression on all the others, from one inverse.

P = (XᵀX + ridge·I)⁻¹        weight(i → j) = -P[i, j] / P[j, j]
"""

from typing import Any

import numpy as np
import scipy.linalg
import scipy.sparse as sp
from numpy.typing import NDArray

from recommender.engine.arrays import Floats, Ints, SparseRows
from recommender.engine.votes import PUBLIC, Votes

FEWEST_READERS = 5
WEIGHTS_KEPT = 200
BLOCK = 500


def fit_ease(
    votes: Votes, values: Floats, most_items: int, ridge: float, min_hidden: int
) -> SparseRows:
    """Only the `most_items` most read take part, which bounds the dense matrix."""
    readers = np.bincount(votes.books, minlength=votes.shape[1])
    head = np.argsort(-readers, kind="stable")[: min(most_items, (readers >= FEWEST_READERS).sum())]
    if len(head) < 2:
        return SparseRows.of(sp.csr_array((votes.shape[1], votes.shape[1])))

    gram, links = _gram(votes, values, head, min_hidden)
    gram[np.diag_indices(len(head))] += ridge
    try:
        weights = scipy.linalg.inv(gram.T, overwrite_a=True, check_finite=False, assume_a="pos").T
    except scipy.linalg.LinAlgError:
        # With very many small groups left out, it takes a larger ridge to be positive definite.
        del gram
        return fit_ease(votes, values, most_items, 2 * ridge, min_hidden)
    weights /= -weights.diagonal().copy()
    np.fill_diagonal(weights, 0)

    kept = min(WEIGHTS_KEPT, len(head) - 1)
    columns = np.empty((len(head), kept), np.int64)
    for start in range(0, len(head), BLOCK):
        block = weights[start : start + BLOCK]
        is_linked = np.unpackbits(links[start : start + BLOCK], axis=1, count=len(head))
        block[(is_linked == 0) & (block > 0)] = 0
        columns[start : start + BLOCK] = np.argpartition(-np.abs(block), kept - 1, axis=1)[:, :kept]
    entries = np.take_along_axis(weights, columns, 1).ravel()
    shape = (votes.shape[1], votes.shape[1])
    return SparseRows.of(sp.csr_array((entries, (head.repeat(kept), head[columns.ravel()])), shape))


def _gram(
    votes: Votes, values: Floats, head: Ints, min_hidden: int
) -> tuple[Floats, NDArray[np.uint8]]:
    """XᵀX, and as packed bits the pairs that may have a positive weight.

    One public reader links a pair, and hidden readers only as a group of one cohort. A pair that
    others link leaves a smaller group out, or its weight would give them away.
    """
    tables: dict[int, Any] = {}
    for cohort in np.unique(votes.cohorts).tolist():
        own = votes.cohorts == cohort
        entries = values[own].astype(np.float32), (votes.readers[own], votes.books[own])
        matrix = sp.csr_array(entries, votes.shape)[:, head]
        tables[cohort] = matrix.T.tocsr(), matrix
    gram, links = np.zeros((len(head), len(head)), np.float32), []
    for start in range(0, len(head), BLOCK):
        rows = slice(start, start + BLOCK)
        block, too_few = gram[rows], np.zeros_like(gram[rows])
        for cohort, (by_item, matrix) in tables.items():
            products = (by_item[rows] @ matrix).toarray()
            if cohort != PUBLIC:
                is_small = (by_item[rows].sign() @ matrix.sign()).toarray() < min_hidden
                too_few += products * is_small
                products *= ~is_small
            block += products
        is_linked = block > 0
        block += too_few * ~is_linked
        links.append(np.packbits(is_linked, axis=1))
    return gram, np.concatenate(links)
