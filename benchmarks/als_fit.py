"""The yardstick's ALS fit on a site's votes. Prints the seconds that it took."""

import sys
import time

from implicit.als import AlternatingLeastSquares
from threadpoolctl import threadpool_limits

from benchmarks.cosine_fit import votes_matrix


def main(database: str) -> None:
    matrix = votes_matrix(database)
    started = time.perf_counter()
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(512, 100, alpha=30, iterations=10, random_state=0)
        model.fit(matrix, show_progress=False)
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main(sys.argv[1])
