"""The Celery worker. It only starts jobs' processes, and so needs none of its own."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from celery.worker import state

from bookrec.celery import app
from bookrec.runtime import schedule
from catalog.jobs import processes

RESTART_SECONDS = 5
# It looks up from the broker every two seconds.
STOP_SECONDS = 3

logger = logging.getLogger(__name__)


@contextmanager
def working() -> Iterator[None]:
    app.loader.import_default_modules()
    consumer = threading.Thread(target=_consume, name="worker", daemon=True)
    consumer.start()
    schedule.start()
    try:
        yield
    finally:
        state.should_stop = os.EX_OK  # type: ignore[assignment]
        # Running jobs go back to the queue, so the worker need not wait for their ends.
        processes.stop_all()
        consumer.join(STOP_SECONDS)


def _consume() -> None:
    while True:
        try:
            app.WorkController(
                without_mingle=True, without_gossip=True, without_heartbeat=True
            ).start()
        except Exception:
            logger.exception("The worker failed, and will start again.")
        if processes.stopping.wait(RESTART_SECONDS):
            return
