"""Factors, which place each book and each author by the company that it keeps.

They are fitted to the cosine's neighbours and not to the votes. So they know nothing of a pair
that too few hidden readers share, and their cost does not grow with the number of readers.
"""

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from recommender.engine.arrays import Floats, SparseRows
from recommender.engine.similar.als import fit_als

NEAREST = 50
# The confidence of an average link, where a pair with no link has 1.
CONFIDENCE, RIDGE = 2, 10
# With fewer linked items than this for each factor, factors would only repeat the links.
FEWEST_PER_FACTOR = 10


def fit_factors(neighbours: SparseRows, size: int) -> NDArray[np.int8]:
    """A row of length 127 for each item, or of zeros if it has no neighbours.

    On a site with too few links to learn from, the rows are empty.
    """
    count = neighbours.row_count
    owners = np.repeat(np.arange(count), np.diff(neighbours.indptr))
    nearest = SparseRows.best_of(owners, neighbours.indices, neighbours.data, count, NEAREST)
    links = sp.csr_array((nearest.data, nearest.indices, nearest.indptr), (count, count))
    links = links.maximum(links.T).tocsr()
    linked = np.flatnonzero(np.diff(links.indptr))
    if len(linked) < FEWEST_PER_FACTOR * size:
        return np.zeros((count, 0), np.int8)
    links = links[linked][:, linked]
    # Otherwise the best-known items, which are near everything, would place all the others.
    scale = sp.diags_array(links.sum(axis=1) ** -0.5)
    links = scale @ links @ scale
    rows, columns = fit_als(links * (CONFIDENCE / links.data.mean()), size, RIDGE)
    directions = _unit(rows + columns)
    factors = np.zeros((count, size), np.int8)
    # What all items have in common is only that they are read.
    factors[linked] = np.rint(127 * _unit(directions - directions.mean(axis=0)))
    return factors


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-30))
