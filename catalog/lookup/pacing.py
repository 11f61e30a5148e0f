"""Spacing out the requests that all of the site's processes make to one service."""

import logging
import time
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from catalog.core.locks import write_transaction
from catalog.lookup.fetching import Unavailable, fetch
from catalog.lookup.models import Pace

# In seconds, after a failure.
FIRST_PAUSE, LONGEST_PAUSE = 5, 300
LONGEST_RETRY_AFTER = 24 * 3600

logger = logging.getLogger(__name__)


class Busy(Unavailable):
    """The service was not asked, since it is paused or the wait for a turn is too long."""


@dataclass(frozen=True)
class Service:
    name: str
    # The seconds between two requests.
    interval: float

    def get(self, url: str, *, patience: float, seconds: float, most_bytes: int) -> bytes:
        """Waits up to `patience` seconds for a turn, and then up to `seconds` for the answer."""
        pace = self._wait_for_turn(patience)
        try:
            body = fetch(url, seconds, most_bytes)
        except Unavailable as error:
            error.retry_after = self._pause(error.retry_after)
            logger.warning("%s is left alone for %d s. %s", self.name, error.retry_after, error)
            raise
        if pace.failures:
            with write_transaction():
                Pace.objects.filter(id=pace.id).update(failures=0)
        return body

    def paused_until(self) -> datetime | None:
        """The end of the latest pause, which may be past."""
        return Pace.objects.filter(service=self.name).values_list("paused_until", flat=True).first()

    def _wait_for_turn(self, patience: float) -> Pace:
        with write_transaction():
            pace, now = self._locked(), timezone.now()
            turn = max(now, pace.next_turn, pace.paused_until)
            if (wait := (turn - now).total_seconds()) > patience:
                raise Busy(f"{self.name} may not be asked yet.", wait)
            pace.next_turn = turn + timedelta(seconds=self.interval)
            pace.save()
        time.sleep(max(0, (turn - timezone.now()).total_seconds()))
        # Another request may have been told to slow down meanwhile.
        if wait and (until := self.paused_until()) and until > turn:
            raise Busy(f"{self.name} may not be asked yet.", (until - turn).total_seconds())
        return pace

    def _pause(self, retry_after: float) -> float:
        with write_transaction():
            pace = self._locked()
            own_choice = min(FIRST_PAUSE << min(pace.failures, 10), LONGEST_PAUSE)
            seconds = min(retry_after, LONGEST_RETRY_AFTER) or own_choice
            pace.paused_until = max(pace.paused_until, timezone.now() + timedelta(seconds=seconds))
            pace.failures += 1
            pace.save()
        return seconds

    def _locked(self) -> Pace:
        now = timezone.now()
        first = {"next_turn": now, "paused_until": now}
        return Pace.objects.select_for_update().get_or_create(first, service=self.name)[0]
