"""A cache whose failure, when Redis is down or the disk is full, stops no request."""

import logging
import sqlite3
import time
from typing import Any

from django.core.cache.backends.base import BaseCache
from django.core.cache.backends.locmem import LocMemCache
from django.utils.module_loading import import_string

RETRY_SECONDS = 5

logger = logging.getLogger(__name__)


def _forgiving(name: str) -> Any:
    def method(self: ForgivingCache, *arguments: Any, **options: Any) -> Any:
        if time.monotonic() >= ForgivingCache.retry_at:
            try:
                return getattr(self.shared, name)(*arguments, **options)
            except (self.failure, sqlite3.Error, OSError) as error:
                logger.warning(
                    "The shared cache has failed, so this process uses its own: %s", error
                )
                ForgivingCache.retry_at = time.monotonic() + RETRY_SECONDS
        return getattr(self.own, name)(*arguments, **options)

    return method


class ForgivingCache(BaseCache):
    """Falls back on this process's memory, so that rate limits still hold, if more loosely."""

    retry_at = 0.0
    # Django makes a cache for each thread, and one pool of connections serves them all.
    _opened: dict[str, Any] = {}

    def __init__(self, location: str, params: dict[str, Any]) -> None:
        super().__init__({})
        self._location, self._params = location, params
        self.own = LocMemCache("fallback", {"OPTIONS": {"MAX_ENTRIES": 10_000}})

    @property
    def shared(self) -> Any:
        if self._location not in self._opened:
            backend = import_string(self._params["SHARED"])
            self._opened[self._location] = backend(self._location, self._params)
        return self._opened[self._location]

    @property
    def failure(self) -> type[Exception]:
        """What the shared cache's own library raises."""
        failure: type[Exception] = import_string(self._params["FAILURE"])
        return failure

    add, get, set, touch = map(_forgiving, ["add", "get", "set", "touch"])
    delete, incr, clear = map(_forgiving, ["delete", "incr", "clear"])
