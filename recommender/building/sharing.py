"""Sharing a large cosine out among workers, as a chord of blocks of books."""

import logging
import time
import uuid
from collections.abc import Callable
from typing import Any

from celery import chord, shared_task
from django.conf import settings

from catalog.core import folders
from catalog.jobs import queue
from recommender.building.builds import map_arrays, store_arrays
from recommender.engine.arrays import Arrays
from recommender.engine.similar.cosine import ShareOut, join, neighbours_of_share

KIND, SHARES = "blocks", 8
# With no block done for this long, the rebuild stops waiting and does the work itself.
PATIENCE_SECONDS = 45

logger = logging.getLogger(__name__)


def sharer(rating_count: int, waiting: Callable[[], None]) -> ShareOut | None:
    """None unless it would be worth it."""
    least = settings.SHARE_OUT_FROM
    if least is None or rating_count < least or not queue.worker_is_alive():
        return None
    return lambda work: _share_out(work, waiting)


def _share_out(work: Arrays, waiting: Callable[[], None]) -> Arrays:
    name = uuid.uuid4().hex
    try:
        store_arrays(KIND, work, name)
        blocks = [find_neighbours.s(name, share) for share in range(SHARES)]
        result: Any = chord(blocks)(join_neighbours.s(name))
        done, deadline = -1, 0.0
        while not result.ready():
            waiting()
            if (count := result.parent.completed_count()) > done:
                done, deadline = count, time.monotonic() + PATIENCE_SECONDS
            if time.monotonic() > deadline:
                raise TimeoutError("no worker answered")
            time.sleep(0.2)
        return _read(f"{name}-all")
    except Exception as error:
        # Whether a worker, the broker or the storage failed, the answer is the same.
        logger.warning("The cosine could not be shared out, and is computed here: %r", error)
        return neighbours_of_share(work)
    finally:
        for part in ("", "-all", *(f"-{share}" for share in range(SHARES))):
            folders.remove(KIND, name + part)


@shared_task(ignore_result=False)
def find_neighbours(name: str, share: int) -> str:
    return store_arrays(KIND, neighbours_of_share(_read(name), share, SHARES), f"{name}-{share}")


@shared_task(ignore_result=False)
def join_neighbours(shares: list[str], name: str) -> None:
    store_arrays(KIND, join([_read(share) for share in shares]), f"{name}-all")


def _read(name: str) -> Arrays:
    if (path := folders.fetch(KIND, name)) is None:
        raise FileNotFoundError(name)
    return map_arrays(path)
