"""Limits on the time and the space that slow clients can take. It all runs in the event loop."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

# A client may pause for this long, and must otherwise keep up this pace.
PAUSE_SECONDS = 30
BYTES_A_SECOND = 1000


class NoRoom(Exception):
    pass


class Transfer:
    """One body on its way, in or out."""

    def __init__(self) -> None:
        self.size = 0
        self._timeout: asyncio.Timeout | None = None
        self._pause = self._deadline = 0.0

    @asynccontextmanager
    async def under_way(self, pause: float) -> AsyncIterator[None]:
        """Raises TimeoutError if the client is too slow, or if others need its room."""
        self._pause, self._deadline = pause, asyncio.get_running_loop().time() + pause
        try:
            async with asyncio.timeout_at(self._deadline) as self._timeout:
                yield
        finally:
            self._timeout = None

    def note_progress(self, size: int) -> None:
        if self._timeout is None or self._timeout.expired():
            raise TimeoutError
        latest = asyncio.get_running_loop().time() + self._pause
        self._deadline = min(self._deadline + size / BYTES_A_SECOND, latest)
        self._timeout.reschedule(self._deadline)

    def cut_off(self) -> bool:
        """False if it is no longer under way."""
        if self._timeout is None:
            return False
        if not self._timeout.expired():
            self._timeout.reschedule(0)
        self._timeout = None
        return True


class Room:
    """The bytes that some transfers may hold between them.

    When it is full, the oldest are cut off. To refuse the newest would let a few clients that
    stall keep everyone else out.
    """

    def __init__(self, size: int) -> None:
        self.size = self._free = size
        # A dict for its order.
        self._transfers: dict[Transfer, None] = {}

    @contextmanager
    def transfer(self) -> Iterator[Transfer]:
        transfer = Transfer()
        try:
            yield transfer
        finally:
            self._release(transfer)

    def take(self, transfer: Transfer, size: int) -> None:
        while size > self._free:
            others = (each for each in self._transfers if each is not transfer)
            oldest = next((each for each in others if each.cut_off()), None)
            if oldest is None:
                raise NoRoom
            self._release(oldest)
        self._transfers[transfer] = None
        transfer.size += size
        self._free -= size

    def _release(self, transfer: Transfer) -> None:
        self._transfers.pop(transfer, None)
        self._free += transfer.size
        transfer.size = 0
