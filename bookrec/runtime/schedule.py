"""The worker's regular chores, each in a thread, so that a slow one holds up no other.

Unlike Celery's beat, it needs no process and no messages, and no change of the clock stalls it.
"""

import logging
import threading
from collections.abc import Callable

from django.conf import settings
from django.db import close_old_connections, connection
from django.utils.module_loading import import_string

from catalog.core.outages import is_disk_full, is_passing
from catalog.jobs import processes

KEEP_CONNECTION_SECONDS = 10

logger = logging.getLogger(__name__)


def start() -> None:
    for name, seconds in settings.SCHEDULE.items():
        chore = import_string(name)
        threading.Thread(target=_repeat, args=(chore, seconds), name=name, daemon=True).start()


def _repeat(chore: Callable[[], None], seconds: float) -> None:
    while not processes.stopping.wait(seconds):
        try:
            close_old_connections()
            chore()
        except Exception as error:
            is_fault = not is_passing(error) and not is_disk_full(error)
            logger.error("%s failed: %s", chore.__name__, error, exc_info=is_fault)
        if seconds > KEEP_CONNECTION_SECONDS:
            connection.close()
