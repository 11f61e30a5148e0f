"""Apart from cache.py, so that a site without Redis does not hold its client in memory."""

from typing import Any

from django.core.cache.backends.redis import RedisCache
from redis import Redis

# Other programs may keep their keys in the same Redis database.
KEY_PREFIX = "bookrec"


class SharedRedisCache(RedisCache):
    """Django's own `clear` empties the whole database."""

    def __init__(self, server: str, params: dict[str, Any]) -> None:
        super().__init__(server, params | {"KEY_PREFIX": KEY_PREFIX})
        self._url, self._client_options = server, params.get("OPTIONS", {})

    def clear(self) -> None:
        with Redis.from_url(self._url, **self._client_options) as client:
            for key in client.scan_iter(self.make_key("*"), count=1000):
                client.delete(key)
