"""Where a book stands in a series that the reader has begun."""

import numba
import numpy as np

from recommender.engine.arrays import Floats, Ints
from recommender.engine.personal.signals.interface import Candidates, Columns, Signal


class SeriesProgress(Signal):
    name = "series"
    features = ("is_series", "volume", "read", "is_next", "is_previous", "is_earlier", "others")

    def describe(self, candidates: Candidates) -> Columns:
        books = candidates.books
        series, volumes = self.model.arrays["series_of"], self.model.arrays["volumes"]
        read, is_next, is_previous, is_earlier, others = _compare(
            books, candidates.own_starts, candidates.own_ends, candidates.own_books, series, volumes
        )
        return {
            "is_series": series[books] >= 0,
            "volume": np.log1p(volumes[books]),
            "read": read,
            "is_next": is_next,
            "is_previous": is_previous,
            "is_earlier": is_earlier,
            "others": others,
        }


@numba.njit(cache=True, nogil=True)
def _compare(
    books: Ints, starts: Ints, ends: Ints, own_books: Ints, series: Ints, volumes: Ints
) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    read, is_next, is_previous, is_earlier, others = np.zeros((5, len(books)), np.float32)
    for k, book in enumerate(books):
        for own in own_books[starts[k] : ends[k]]:
            if series[book] < 0 or series[own] < 0:
                continue
            if series[book] != series[own]:
                others[k] += 1 / (ends[k] - starts[k])
                continue
            read[k] += 1 / (1 + read[k])
            if volumes[book] > 0 and volumes[own] > 0:
                step = volumes[book] - volumes[own]
                is_next[k] = max(is_next[k], step == 1)
                is_previous[k] = max(is_previous[k], step == -1)
                is_earlier[k] = max(is_earlier[k], step < 0)
    return read, is_next, is_previous, is_earlier, others
