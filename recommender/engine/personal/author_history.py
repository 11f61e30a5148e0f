"""How a candidate stands to the books that the reader has by its author."""

import numba
import numpy as np

from recommender.engine.arrays import Floats, Ints

# The fields of the tags, as `tags.index_tags` lays them out.
TAG_FIELDS = 11
_OWN_COLUMNS = 10


@numba.njit(cache=True, nogil=True)
def author_history(
    candidates: Ints,
    first: Ints,
    last: Ints,
    books: Ints,
    scores: Ints,
    series: Ints,
    volumes: Ints,
    years: Ints,
    renown: Floats,
    indptr: Ints,
    indices: Ints,
    data: Floats,
    fields: Ints,
) -> Floats:
    """Candidate k shares its author with `books[first[k]:last[k]]`."""
    found = np.zeros((len(candidates), _OWN_COLUMNS + TAG_FIELDS), np.float32)
    matches = np.zeros(TAG_FIELDS, np.float32)
    for k, book in enumerate(candidates):
        count = last[k] - first[k]
        for at in range(first[k], last[k]):
            other = books[at]
            found[k, 0] = max(found[k, 0], scores[at] / 10)
            found[k, 1] += (renown[book] - renown[other]) / count
            if years[book] > 0 and years[other] > 0:
                gap = np.int64(years[book]) - years[other]
                found[k, 2] = max(found[k, 2], 1 / (1 + abs(gap)))
                found[k, 3] += min(max(gap, -10), 10) / count
                found[k, 4] += (gap > 0) / count
            if series[book] >= 0 and series[book] == series[other]:
                found[k, 5] += 1 / (1 + found[k, 5])
                if volumes[book] > 0 and volumes[other] > 0:
                    step = volumes[book] - volumes[other]
                    found[k, 6] = max(found[k, 6], step == 1)
                    found[k, 7] = max(found[k, 7], step == -1)
                    found[k, 8] = max(found[k, 8], step < 0)
            elif series[book] >= 0 and series[other] >= 0:
                found[k, 9] += 1 / count

            # Both rows of tags ascend, so one pass finds those that they share.
            matches[:] = 0
            ours, theirs = indptr[book], indptr[other]
            while ours < indptr[book + 1] and theirs < indptr[other + 1]:
                tag, other_tag = indices[ours], indices[theirs]
                if tag == other_tag:
                    matches[fields[tag]] += data[ours] * data[theirs]
                ours += tag <= other_tag
                theirs += other_tag <= tag
            for field in range(TAG_FIELDS):
                column = _OWN_COLUMNS + field
                found[k, column] = max(found[k, column], np.sqrt(matches[field]))
    return found
