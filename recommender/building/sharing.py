"""Sharing a large cosine out among workers, in blocks of books.

The idle worker imports this module, so NumPy and Numba are imported only where they are used.
"""

import logging
import threading
import time
import uuid
from collections.abc import Callable
from typing import TYPE_CHECKING

from celery import shared_task
from django.conf import settings
from django.core.cache import cache

from catalog.core import folders
from catalog.jobs import processes, queue

if TYPE_CHECKING:
    from recommender.engine.arrays import Arrays

KIND, SHARES = "blocks", 8
# With no block done for this long, the rebuild stops waiting and does the work itself.
PATIENCE_SECONDS = 45

# A worker computes one block at a time, since each takes much memory.
_computing = threading.Lock()

logger = logging.getLogger(__name__)


def sharer(rating_count: int, waiting: Callable[[], None]) -> Callable[[Arrays], Arrays] | None:
    """None unless it would be worth it."""
    least = settings.SHARE_OUT_FROM
    if least is None or rating_count < least or not queue.worker_is_alive():
        return None
    return lambda work: _share_out(work, waiting)


def _share_out(work: Arrays, waiting: Callable[[], None]) -> Arrays:
    from recommender.building.builds import store_arrays
    from recommender.engine.similar.cosine import join, neighbours_of_share

    name = uuid.uuid4().hex
    blocks = [f"{name}-{share}" for share in range(SHARES)]
    try:
        store_arrays(KIND, work, name)
        for share in range(SHARES):
            find_neighbours.delay(name, share)
        _wait_for(blocks, waiting)
        return join([_read(block) for block in blocks])
    except Exception as error:
        # Whether a worker, the broker or the storage failed, the answer is the same.
        logger.warning("The cosine could not be shared out, and is computed here: %r", error)
        return neighbours_of_share(work)
    finally:
        for folder in (name, *blocks):
            folders.remove(KIND, folder)


def _wait_for(blocks: list[str], waiting: Callable[[], None]) -> None:
    done, deadline = -1, 0.0
    while done < len(blocks):
        time.sleep(0.2)
        waiting()
        statuses = cache.get_many([f"block:{block}" for block in blocks])
        if any(statuses.values()):
            raise ChildProcessError("a block failed")
        if len(statuses) > done:
            done, deadline = len(statuses), time.monotonic() + PATIENCE_SECONDS
        if time.monotonic() > deadline:
            raise TimeoutError("no worker answered")


@shared_task
def find_neighbours(name: str, share: int) -> None:
    with _computing:
        status = processes.call(f"{__name__}.compute_block", name, share)
    cache.set(f"block:{name}-{share}", status, 3600)


def compute_block(name: str, share: int) -> None:
    from recommender.building.builds import store_arrays
    from recommender.engine.similar.cosine import neighbours_of_share

    store_arrays(KIND, neighbours_of_share(_read(name), share, SHARES), f"{name}-{share}")


def _read(name: str) -> Arrays:
    from recommender.building.builds import map_arrays

    if (path := folders.fetch(KIND, name)) is None:
        raise FileNotFoundError(name)
    return map_arrays(path)
