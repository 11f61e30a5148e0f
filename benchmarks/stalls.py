"""Ways for a client to keep a connection open and never finish."""

import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

_POST = "POST /api/v1/auth/login/ HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
_LARGE = "/static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js"
# What each kind sends at first, and then every second.
KINDS = {
    "body": (_POST + "Content-Length: 1000\r\n\r\n{", ""),
    "trickle": (_POST + "Content-Length: 1000\r\n\r\n{", " "),
    "chunks": (_POST + "Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n", ""),
    "headers": (_POST, ""),
    # Several answers, which together overflow the system's buffers.
    "unread": (
        f"GET {_LARGE} HTTP/1.1\r\nHost: localhost\r\nAccept-Encoding: identity\r\n\r\n" * 4,
        "",
    ),
}


@contextmanager
def stalled(port: int, kind: str, count: int) -> Iterator[list[socket.socket]]:
    """Connections to a server on this machine."""
    first, later = KINDS[kind]
    is_over = threading.Event()

    def trickle() -> None:
        while later and not is_over.wait(1):
            for each in connections:
                with suppress(OSError):
                    each.sendall(later.encode())

    with ExitStack() as stack:
        connections = []
        for _ in range(count):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", port), 60))
            connection.sendall(first.encode())
            connections.append(connection)
        trickler = threading.Thread(target=trickle)
        trickler.start()
        stack.callback(trickler.join)
        stack.callback(is_over.set)
        yield connections
