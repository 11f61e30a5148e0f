"""How hard a web process is working, which it tells the supervisor once a second."""

import sys
import threading
import time
from collections.abc import Awaitable, Callable
from enum import StrEnum

from asgiref.typing import ASGIReceiveCallable, ASGISendCallable, ASGISendEvent, HTTPScope

from bookrec.runtime import thrift

Application = Callable[[HTTPScope, ASGIReceiveCallable, ASGISendCallable], Awaitable[None]]

# Shares of one core. On a shared machine, a process with work waiting may get only half of one.
BUSY_SHARE, QUIET_SHARE = 0.35, 0.15
BUSY_SECONDS, QUIET_SECONDS = 2, 60
# A busy process closes the connection after one answer in this many.
CLOSE_EVERY = 20
# Each request that is open at once takes a thread, whose connections and caches hold some MB.
CROWD = 3


class Load(StrEnum):
    BUSY = "busy"
    WORKING = "working"
    QUIET = "quiet"
    # Quiet, and holding pandas since an import or a merge. Python cannot unload it.
    BLOATED = "bloated"


class Meter:
    """Wraps an ASGI application."""

    def __init__(self, application: Application) -> None:
        self._application, self._load = application, Load.WORKING
        self._requests = self._open = self._most_open = 0
        self._busy_for = self._quiet_for = self._since_crowd = 0
        self._had_crowd = False

    async def __call__(
        self, scope: HTTPScope, receive: ASGIReceiveCallable, send: ASGISendCallable
    ) -> None:
        async def send_and_close(message: ASGISendEvent) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"connection", b"close")]
            await send(message)

        self._requests += 1
        self._open += 1
        self._most_open = max(self._most_open, self._open)
        # Or a proxy would keep its connections to this process, and a new one would get none.
        closes = self._load == Load.BUSY and self._requests % CLOSE_EVERY == 0
        try:
            await self._application(scope, receive, send_and_close if closes else send)
        finally:
            self._open -= 1

    def note_second(self, share: float) -> Load:
        """Another process would not help one request at a time, however much work that is."""
        is_busy = share > BUSY_SHARE and self._most_open > 1
        self._had_crowd |= self._most_open >= CROWD
        self._since_crowd = 0 if self._most_open >= CROWD else self._since_crowd + 1
        self._most_open = self._open
        self._busy_for = self._busy_for + 1 if is_busy else 0
        self._quiet_for = self._quiet_for + 1 if share < QUIET_SHARE else 0
        if self._busy_for >= BUSY_SECONDS:
            self._load = Load.BUSY
        elif self._quiet_for < QUIET_SECONDS or self._open:
            self._load = Load.WORKING
        else:
            self._load = Load.BLOATED if "pandas" in sys.modules else Load.QUIET
        return self._load

    def has_crowd_just_gone(self) -> bool:
        """True once, a while after the last crowd of requests."""
        return self._had_crowd and self._since_crowd == QUIET_SECONDS

    def start_reporting(self, end_threads: Callable[[], None]) -> None:
        threading.Thread(target=self._report, args=[end_threads], daemon=True).start()

    def _report(self, end_threads: Callable[[], None]) -> None:
        while True:
            before = time.process_time()
            time.sleep(1)
            print(self.note_second(time.process_time() - before), flush=True)
            if self.has_crowd_just_gone():
                end_threads()
                # They need a moment to end.
                time.sleep(1)
                thrift.return_free_memory()
