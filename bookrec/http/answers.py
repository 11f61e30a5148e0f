"""Sending an answer at the client's pace, after its thread has been freed."""

import io
import os
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO, Any, Self
from wsgiref.types import WSGIEnvironment

from asgiref.typing import ASGISendCallable, HTTPResponseBodyEvent, HTTPResponseStartEvent
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler

from bookrec.http.transfers import Room

PIECE_BYTES = 2**16
# The system's buffers hold megabytes, so a slow client's progress shows only now and then.
PAUSE_SECONDS = 120
# Above the static files that pages need, which must load even if the disk is full.
FILE_IN_MEMORY = 2**18


@dataclass
class Answer:
    start: HTTPResponseStartEvent
    content: IO[bytes]

    @classmethod
    def of(cls, django: WSGIHandler, environ: WSGIEnvironment) -> Self:
        """Runs the view. Closing the response in its thread lets go of the database."""
        started = []

        def start_response(status: str, headers: list[tuple[str, str]], *_: Any) -> Any:
            started.append(start_message(int(status[:3]), headers))

        with closing(django(environ, start_response)) as response:
            if not response.streaming:
                return cls(started[0], io.BytesIO(b"".join(response)))
            file = getattr(response, "file_to_stream", None)
            if isinstance(file, io.BufferedReader):
                # A whole file on the disk needs no copy, only to stay open.
                return cls(started[0], os.fdopen(os.dup(file.fileno()), "rb"))
            copy = SpooledTemporaryFile(FILE_IN_MEMORY, dir=str(settings.DATA_DIR))  # noqa: SIM115
            copy.writelines(response)
            return cls(started[0], copy)


def start_message(status: int, headers: Iterable[tuple[str, str]]) -> HTTPResponseStartEvent:
    encoded = [(name.encode(), value.strip().encode("latin-1")) for name, value in headers]
    return {"type": "http.response.start", "status": status, "headers": encoded, "trailers": False}


def body_message(piece: bytes, has_more: bool) -> HTTPResponseBodyEvent:
    return {"type": "http.response.body", "body": piece, "more_body": has_more}


async def send_answer(answer: Answer, send: ASGISendCallable, room: Room) -> None:
    with answer.content as content:
        size = content.seek(0, io.SEEK_END)
        content.seek(0)
        await send(answer.start)
        if size <= PIECE_BYTES:
            await send(body_message(content.read(), has_more=False))
            return
        # In pieces, since the web server would keep the whole for as long as the client likes.
        with suppress(TimeoutError), room.transfer() as transfer:
            async with transfer.under_way(PAUSE_SECONDS):
                # A very large export must not be cut off by the next download.
                room.take(transfer, min(size, room.size // 4))
                while piece := content.read(PIECE_BYTES):
                    await send(body_message(piece, has_more=content.tell() < size))
                    transfer.note_progress(len(piece))
