"""One contender's cosine build on a site's votes. Prints the seconds that the build took."""

import os
import sqlite3
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse as sp

from recommender.engine.votes import INTEREST

NEIGHBOURS = 100
THREADS = os.cpu_count() or 1


def contender(name: str) -> Callable[[Any], object]:
    if name == "implicit":
        from implicit.nearest_neighbours import CosineRecommender

        model = CosineRecommender(K=NEIGHBOURS, num_threads=THREADS)
        return lambda matrix: model.fit(matrix, show_progress=False)

    from recommender.engine.similar.cosine import CosineOptions, cosine_neighbours

    plain = CosineOptions(NEIGHBOURS, shrinkage=0, damping=None, min_shared=1)
    options = plain if name == "plain" else CosineOptions(NEIGHBOURS)
    return lambda matrix: cosine_neighbours(matrix, options)


def votes_matrix(database: str) -> Any:
    query = "SELECT reader_id, book_id, coalesce(score, 0) FROM ratings_rating WHERE is_vote"
    readers, books, scores = np.array(sqlite3.connect(database).execute(query).fetchall()).T
    return sp.csr_matrix((INTEREST[scores], (np.unique(readers, return_inverse=True)[1], books)))


def main(name: str, database: str) -> None:
    matrix, fit = votes_matrix(database), contender(name)
    # Loads what is compiled or imported on first use.
    fit(matrix[:50])
    started = time.perf_counter()
    fit(matrix)
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
