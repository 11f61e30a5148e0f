"""The limits on time and room, made small, with clients that play the web server's part."""

import asyncio
import threading

import pytest
from django.http import HttpResponse

from bookrec.http import answers, gateway


def echo(environ, start_response):
    """Stands in for Django. It answers with the body, or with as many bytes as the query says."""
    start_response("200 OK", [])
    return HttpResponse(environ["wsgi.input"].read() or bytes(int(environ["QUERY_STRING"] or 0)))


class Client:
    def __init__(self, application, method="POST", query="", is_reading=True):
        scope = {"method": method, "raw_path": b"/api/v1/me/", "query_string": query.encode()}
        scope |= {"server": None, "client": None, "http_version": "1.1", "headers": []}
        self._pieces, self._is_reading = asyncio.Queue(), is_reading
        self.status, self.body, self.has_begun = None, b"", asyncio.Event()
        self.done = asyncio.create_task(application(scope, self._pieces.get, self._take))

    async def send(self, piece, has_more=True):
        await self._pieces.put({"type": "http.request", "body": piece, "more_body": has_more})
        await asyncio.sleep(0.01)

    async def _take(self, message):
        self.status = message.get("status", self.status)
        self.body += message.get("body", b"")
        if self.body:
            self.has_begun.set()
            if not self._is_reading:
                await asyncio.Future()


def run(scenario):
    asyncio.run(asyncio.wait_for(scenario(), 20))


@pytest.mark.parametrize(("piece", "status"), [(b"", 408), (b"x", 408), (b"x" * 1000, 200)])
def test_a_body_must_keep_up_its_pace(monkeypatch, piece, status):
    monkeypatch.setattr(gateway, "PAUSE_SECONDS", 0.5)

    async def scenario():
        client = Client(gateway.Gateway(echo))
        for _ in range(80):
            await client.send(piece)
        await client.send(b"", has_more=False)
        await client.done
        assert client.status == status

    run(scenario)


def test_the_oldest_body_makes_room_and_room_comes_back(monkeypatch):
    monkeypatch.setattr(gateway, "FORMS_IN_MEMORY", 100)

    async def scenario():
        application = gateway.Gateway(echo)
        for _ in range(2):
            clients = [Client(application) for _ in range(3)]
            for client in clients:
                await client.send(b"x" * 40)
            for client in clients:
                await client.send(b"y", has_more=False)
                await client.done
            assert [client.status for client in clients] == [408, 200, 200]
            assert clients[1].body == b"x" * 40 + b"y"

    run(scenario)


@pytest.mark.parametrize(("limit", "value"), [("FORMS_IN_MEMORY", 50), ("MOST_WAITING", 1)])
def test_requests_that_wait_for_a_thread_are_bounded(monkeypatch, limit, value):
    monkeypatch.setattr(gateway, limit, value)
    may_go_on = threading.Event()

    def slow(*arguments):
        may_go_on.wait(10)
        return echo(*arguments)

    async def scenario():
        application = gateway.Gateway(slow)
        first, second = Client(application), Client(application)
        await first.send(b"x" * 40, has_more=False)
        await second.send(b"x" * 40, has_more=False)
        await second.done
        may_go_on.set()
        await first.done
        assert (first.status, second.status) == (200, 503)

    run(scenario)


def test_an_unread_answer_is_dropped_in_time(monkeypatch):
    monkeypatch.setattr(answers, "PAUSE_SECONDS", 0.1)

    async def scenario():
        client = Client(gateway.Gateway(echo), "GET", "1000000", is_reading=False)
        await client.done
        assert len(client.body) == answers.PIECE_BYTES

    run(scenario)


def test_the_oldest_unread_answer_makes_room(monkeypatch):
    monkeypatch.setattr(gateway, "ANSWERS_IN_MEMORY", 10**6)

    async def scenario():
        application, idle = gateway.Gateway(echo), []
        for _ in range(4):
            idle.append(Client(application, "GET", "250000", is_reading=False))
            await idle[-1].has_begun.wait()
        reader = Client(application, "GET", "3000000")
        await reader.done
        await idle[0].done
        assert len(reader.body) == 3_000_000
        assert not any(client.done.done() for client in idle[1:])

    run(scenario)


def test_ending_the_threads_loses_no_request():
    threads, may_answer = [], threading.Event()

    def slow(environ, start_response):
        threads.append(threading.current_thread())
        may_answer.wait(10)
        return echo(environ, start_response)

    async def scenario():
        application = gateway.Gateway(slow)
        earlier = Client(application, "GET", "3")
        await asyncio.sleep(0.05)
        application.end_threads()
        later = Client(application, "GET", "3")
        may_answer.set()
        await asyncio.gather(earlier.done, later.done)
        assert (earlier.status, later.status) == (200, 200)
        threads[0].join(10)
        assert [thread.is_alive() for thread in threads] == [False, True]

    run(scenario)
