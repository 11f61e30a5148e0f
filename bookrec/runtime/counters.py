"""Counting what a caller does, with one counter in the cache for each window of time."""

import time

from django.core.cache import cache


def wait_after(name: str, cost: int, allowed: int, seconds: int) -> float:
    """Counts the cost. Returns the seconds to wait, which are 0 if any allowance was left."""
    window, elapsed = divmod(time.time(), seconds)
    key = f"{name}:{window}"
    try:
        spent = cache.incr(key, cost) - cost
    except ValueError:
        spent = 0
        cache.set(key, cost, seconds)
    return seconds - elapsed if spent >= allowed else 0
