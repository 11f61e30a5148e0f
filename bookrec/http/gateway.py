"""Between the web server and Django: all waiting for clients is done here, and holds no thread.

A request's body is received whole, and only then does one of a few threads run the view. The answer
is sent after that thread has gone on to other work. Django's own ASGI handler would start a thread
and a database connection for every request, and would take a body of any size from anyone.
"""

import asyncio
import io
import logging
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import IO, Any

from asgiref.typing import ASGIReceiveCallable, ASGISendCallable, HTTPScope
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.db import close_old_connections

from bookrec.http.answers import Answer, body_message, send_answer, start_message
from bookrec.http.environ import environ_of
from bookrec.http.failures import Refused, refusal_response
from bookrec.http.transfers import PAUSE_SECONDS, NoRoom, Room, Transfer
from bookrec.http.uploads import UploadAddress, too_large, upload_addresses
from catalog.core.outages import DISK_FULL, UNREACHABLE, is_disk_full, is_passing

logger = logging.getLogger(__name__)

# All of these are for each web process. A thread may hold a connection to the database.
THREADS = 16
MOST_WAITING = 512
FORMS_IN_MEMORY = 32 * 2**20
UPLOADS_ON_DISK = 2 * 2**30
ANSWERS_IN_MEMORY = 64 * 2**20
# For a form's other fields, so that a file of just the stated size passes.
BESIDE_THE_FILES = 2**20
LINGER_SECONDS, LINGER_PAUSE_SECONDS = 2, 0.25

BUSY = "The site is too busy. Try again in a moment."


class Gateway:
    """An ASGI application."""

    def __init__(self, django: WSGIHandler) -> None:
        self._django = django
        self._threads, self._waiting = ThreadPoolExecutor(THREADS, "request"), 0
        self._forms, self._uploads = Room(FORMS_IN_MEMORY), Room(UPLOADS_ON_DISK)
        self._answers = Room(ANSWERS_IN_MEMORY)

    async def __call__(
        self, scope: HTTPScope, receive: ASGIReceiveCallable, send: ASGISendCallable
    ) -> None:
        environ = environ_of(scope)
        try:
            if scope["method"] in ("GET", "HEAD"):
                answer = await self._in_thread(Answer.of, self._django, environ)
            else:
                async with self._whole_body(environ, receive) as body:
                    answer = await self._in_thread(Answer.of, self._django, environ | body)
        except Refused as refusal:
            # A client that asked first has sent nothing, and would take a read for a yes.
            if refusal.status not in (400, 408) and "HTTP_EXPECT" not in environ:
                await _drop_the_rest(receive)
            response = refusal_response(WSGIRequest(environ), refusal)
            await send(start_message(response.status_code, response.items()))
            await send(body_message(response.content, has_more=False))
        else:
            await send_answer(answer, send, self._answers)

    def end_threads(self) -> None:
        """They end when their work is done. New ones start as requests need them."""
        self._threads = ThreadPoolExecutor(THREADS, "request")

    async def _in_thread[T](self, function: Callable[..., T], *arguments: Any) -> T:
        if self._waiting >= MOST_WAITING:
            raise Refused(503, "unavailable", BUSY)
        self._waiting += 1
        try:
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._threads, function, *arguments)
        finally:
            self._waiting -= 1

    @asynccontextmanager
    async def _whole_body(
        self, environ: dict[str, Any], receive: ASGIReceiveCallable
    ) -> AsyncIterator[dict[str, Any]]:
        """What to add to the environ. The body keeps its room until the view has run."""
        most_bytes, room, spare = settings.DATA_UPLOAD_MAX_MEMORY_SIZE, self._forms, 0
        open_file: Callable[[], IO[Any]] = io.BytesIO
        declared = int(environ.get("CONTENT_LENGTH", 0))
        may_be_large = declared > most_bytes or "HTTP_TRANSFER_ENCODING" in environ
        address = upload_addresses().get(environ["PATH_INFO"])
        if address and may_be_large and environ["REQUEST_METHOD"] == "POST":
            await self._in_thread(_check_sender, address, environ)
            most_bytes, room, spare = address.most_bytes, self._uploads, BESIDE_THE_FILES
            # Not in the system's folder for them, which may be held in memory.
            open_file = partial(tempfile.TemporaryFile, dir=settings.DATA_DIR)
        if declared > most_bytes + spare:
            raise too_large(most_bytes)

        with _outages_refused(), room.transfer() as transfer, open_file() as file:
            async with _in_time(transfer):
                has_more = True
                while has_more:
                    piece, has_more = await _next_piece(receive)
                    transfer.note_progress(len(piece))
                    if transfer.size + len(piece) > most_bytes + spare:
                        raise too_large(most_bytes)
                    room.take(transfer, len(piece))
                    file.write(piece)
            file.seek(0)
            yield {"CONTENT_LENGTH": str(transfer.size), "wsgi.input": file}


async def _next_piece(receive: ASGIReceiveCallable) -> tuple[bytes, bool]:
    """A piece of the body, and whether more is to come."""
    message = await receive()
    if message["type"] != "http.request":
        raise Refused(400, "cut-short", "The request was cut short. Send it again.")
    return message["body"], message["more_body"]


@asynccontextmanager
async def _in_time(transfer: Transfer) -> AsyncIterator[None]:
    try:
        async with transfer.under_way(PAUSE_SECONDS):
            yield
    except TimeoutError:
        raise Refused(408, "too-slow", "The request arrived too slowly. Send it again.") from None
    except NoRoom:
        raise Refused(503, "unavailable", BUSY) from None


def _check_sender(address: UploadAddress, environ: dict[str, Any]) -> None:
    # As Django does before and after a request.
    close_old_connections()
    try:
        with _outages_refused():
            address.check_sender(WSGIRequest(environ))
    finally:
        close_old_connections()


@contextmanager
def _outages_refused() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not (is_disk_full(error) or is_passing(error)):
            raise
        cause = DISK_FULL if is_disk_full(error) else UNREACHABLE
        logger.error("%s %s", cause, error)
        raise Refused(503, "unavailable", cause) from None


async def _drop_the_rest(receive: ASGIReceiveCallable) -> None:
    """Many clients read no answer until they have sent all, and would see only a broken pipe."""
    with suppress(Refused, TimeoutError):
        async with asyncio.timeout(LINGER_SECONDS):
            has_more = True
            while has_more:
                _, has_more = await asyncio.wait_for(_next_piece(receive), LINGER_PAUSE_SECONDS)
