"""Real servers on this machine that can be made to refuse, hang or fail."""

import socket
import threading
from contextlib import suppress


class Server:
    """Gives each connection to `serve`, in a thread of its own."""

    def __init__(self):
        self.port, self.accepted = 0, 0
        self._listener, self._sockets = None, []
        self.mend()

    def mend(self):
        self.fault = None
        if not self._listener:
            self._listener = socket.create_server(("127.0.0.1", self.port))
            self.port = self._listener.getsockname()[1]
            _in_background(self._accept, self._listener)

    def refuse(self):
        if self._listener:
            _hang_up(self._listener)
            self._listener = None
        while self._sockets:
            _hang_up(self._sockets.pop())

    def hang(self):
        """Connections are accepted and read, but nothing is answered."""
        self.fault = "hang"

    def _accept(self, listener):
        while True:
            client = listener.accept()[0]
            self.accepted += 1
            self._sockets.append(client)
            _in_background(self.serve, client)


class Relay(Server):
    """Stands before a real server."""

    def __init__(self, port):
        self._target, self._forgotten = port, set()
        super().__init__()

    def forget_connections(self):
        """As a firewall may: the open ones go silent, and new ones work."""
        self._forgotten |= set(self._sockets)

    def answer_503(self):
        self.fault = "503"

    def serve(self, client):
        server = socket.create_connection(("127.0.0.1", self._target))
        self._sockets.append(server)
        _in_background(self._copy, server, client)
        self._copy(client, server)

    def _copy(self, source, target):
        while data := source.recv(2**16):
            if self.fault == "503":
                source.sendall(b"HTTP/1.1 503 Slow Down\r\nContent-Length: 0\r\n")
                source.sendall(b"Connection: close\r\n\r\n")
            elif not self.fault and source not in self._forgotten:
                target.sendall(data)
        _hang_up(target)


class MailServer(Server):
    """`replies` replaces the answer to any line that holds its key."""

    def __init__(self):
        self.replies, self.delivered = {}, []
        super().__init__()

    def mend(self):
        self.replies = {}
        super().mend()

    def serve(self, client):
        lines = (line.decode().strip() for line in client.makefile("rb"))

        def reply(line, usual):
            text = next((text for key, text in self.replies.items() if key in line), usual)
            if not self.fault:
                client.sendall(f"{text}\r\n".encode())
            return text == usual

        reply("greeting", "220 Ready")
        for line in lines:
            if line.upper() == "DATA":
                reply(line, "354 Go on")
                message = "\n".join(iter(lines.__next__, "."))
                self.delivered.append(message)
                if not reply("end of message", "250 Taken"):
                    self.delivered.remove(message)
            else:
                reply(line, "221 Bye" if line.upper() == "QUIT" else "250 OK")


def _hang_up(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()


def _in_background(function, *arguments):
    def run():
        with suppress(OSError):
            function(*arguments)

    threading.Thread(target=run, daemon=True).start()
