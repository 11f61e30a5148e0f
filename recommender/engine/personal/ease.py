"""EASE (Steck, 2019): each item's ridge regression on all the others, from one inverse.

P = (XᵀX + ridge·I)⁻¹        weight(i → j) = -P[i, j] / P[j, j]
"""

from typing import Any

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from recommender.engine.arrays import Floats, Rows
from recommender.engine.votes import Votes

FEWEST_READERS = 5
WEIGHTS_KEPT = 200
BLOCK = 500


def fit_ease(votes: Votes, values: Floats, most_items: int, ridge: float, min_hidden: int) -> Rows:
    """Only the `most_items` most read take part, which bounds the dense matrix."""
    readers = np.bincount(votes.books, minlength=votes.shape[1])
    head = np.argsort(-readers, kind="stable")[: min(most_items, (readers >= FEWEST_READERS).sum())]
    if len(head) < 2:
        return Rows.of(sp.csr_array((votes.shape[1], votes.shape[1])))

    def in_head(of: Votes, entries: Floats) -> Any:
        return sp.csr_array((entries.astype(np.float32), (of.readers, of.books)), of.shape)[:, head]

    matrix = in_head(votes, values)
    gram = np.empty((len(head), len(head)), np.float32)
    by_item = matrix.T.tocsr()
    for start in range(0, len(head), BLOCK):
        gram[start : start + BLOCK] = (by_item[start : start + BLOCK] @ matrix).toarray()
    gram[np.diag_indices(len(head))] += ridge
    weights = scipy.linalg.inv(gram.T, overwrite_a=True, check_finite=False, assume_a="pos").T
    weights /= -weights.diagonal().copy()
    np.fill_diagonal(weights, 0)

    # A public reader vouches for a pair alone; hidden readers only together.
    vouching = in_head(votes, np.where(votes.is_public, float(min_hidden), 1))
    present = (vouching > 0).T.tocsr().astype(np.float32)
    kept = min(WEIGHTS_KEPT, len(head) - 1)
    columns = np.empty((len(head), kept), np.int64)
    for start in range(0, len(head), BLOCK):
        block = weights[start : start + BLOCK]
        if not votes.is_public.all():
            support = (present[start : start + BLOCK] @ vouching).toarray()
            block[(support < min_hidden) & (block > 0)] = 0
        columns[start : start + BLOCK] = np.argpartition(-np.abs(block), kept - 1, axis=1)[:, :kept]
    entries = np.take_along_axis(weights, columns, 1).ravel()
    shape = (votes.shape[1], votes.shape[1])
    return Rows.of(sp.csr_array((entries, (head.repeat(kept), head[columns.ravel()])), shape))
