import pytest

from bookrec.runtime.cache import ForgivingCache


@pytest.fixture(autouse=True)
def afresh(monkeypatch):
    monkeypatch.setattr(ForgivingCache, "retry_at", 0.0)
    monkeypatch.setattr(ForgivingCache, "_opened", {})


def test_a_process_uses_its_own_cache_while_redis_is_down(tmp_path):
    shared = {
        "SHARED": "bookrec.runtime.redis_cache.SharedRedisCache",
        "FAILURE": "redis.RedisError",
    }
    cache = ForgivingCache(f"unix://{tmp_path}/absent.sock", shared)
    cache.set("visits", 1)
    assert cache.incr("visits") == 2
