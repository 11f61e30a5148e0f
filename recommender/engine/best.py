"""Picking the best few of many, inside compiled code."""

import numba
import numpy as np

from recommender.engine.arrays import Floats, Ints


@numba.njit(cache=True, nogil=True)
def keep_best(keys: Ints, scores: Floats, count: int, wanted: int) -> np.float32:
    """Quickselect: move the best `wanted` to the front, and return the lowest of them."""
    low, high = 0, count - 1
    while low < high:
        pivot, left, right = scores[(low + high) // 2], low, high
        while left <= right:
            while scores[left] > pivot:
                left += 1
            while scores[right] < pivot:
                right -= 1
            if left <= right:
                scores[left], scores[right] = scores[right], scores[left]
                keys[left], keys[right] = keys[right], keys[left]
                left, right = left + 1, right - 1
        if wanted - 1 <= right:
            high = right
        elif wanted - 1 >= left:
            low = left
        else:
            break
    return np.float32(scores[wanted - 1])
