import asyncio
import os

import pytest

from bookrec.runtime import load, supervisor
from bookrec.runtime.load import Load, Meter
from catalog.core import memory
from tests.support.services import wait_until

# Stands for a web server, and reports whatever load the test writes down for it.
SERVER = """
import os, pathlib, time
while True:
    file = pathlib.Path(__file__).with_name(str(os.getpid()))
    print(file.read_text() if file.exists() else "", flush=True)
    time.sleep(0.01)
"""


@pytest.fixture
def web(tmp_path, monkeypatch):
    (tmp_path / "server.py").write_text(SERVER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with supervisor.Supervisor(["server"], most=2) as running:
        yield running


@pytest.fixture
def report(web, tmp_path):
    def report(*loads):
        """Gives the servers that run once the supervisor has answered these loads."""
        told = list(zip(web.servers, loads, strict=True))
        for server, word in told:
            (tmp_path / str(server.process.pid)).write_text(word)
        wait_until(lambda: all(each.read_load() or each.load == word for each, word in told))
        wait_until(lambda: web.keep_running() or not any(each.is_stopping for each in web.servers))
        return list(web.servers)

    return report


def test_servers_come_with_the_load_up_to_the_most_and_leave_all_but_one(report):
    [first] = report(Load.WORKING)
    _, second = report(Load.BUSY)
    assert report(Load.BUSY, Load.BUSY) == [first, second]
    assert report(Load.QUIET, Load.BUSY) == [first, second]
    assert report(Load.QUIET, Load.QUIET) == [second]
    assert report(Load.QUIET) == [second]
    assert first.process.poll() is not None


def test_a_bloated_server_leaves_only_when_its_successor_has_started(web, report):
    old, new = report(Load.BLOATED)
    web.keep_running()
    assert not old.is_stopping
    assert report(Load.BLOATED, Load.WORKING) == [new]


def test_a_killed_server_is_replaced(web):
    [killed] = web.servers
    killed.process.kill()
    wait_until(lambda: web.keep_running() or killed not in web.servers)
    assert [each.process.poll() for each in web.servers] == [None]


@pytest.mark.parametrize(
    ("cores", "gigabytes", "most"), [(8, 0.5, 1), (8, 1, 1), (8, 2, 2), (2, 16, 2), (8, 4, 4)]
)
def test_cores_and_memory_bound_the_web_processes(monkeypatch, cores, gigabytes, most):
    monkeypatch.setattr(os, "process_cpu_count", lambda: cores)
    monkeypatch.setattr(memory, "total_bytes", lambda: int(gigabytes * 2**30))
    assert supervisor.most_web_processes() == most


async def answer(scope, receive, send):
    await asyncio.sleep(0)
    await send({"type": "http.response.start", "status": 200, "headers": []})


def ask(meter, at_once):
    """The headers of the answers."""
    headers = []

    async def send(message):
        headers.extend(message["headers"])

    async def together():
        await asyncio.gather(*(meter({}, None, send) for _ in range(at_once)))

    asyncio.run(together())
    return headers


@pytest.mark.parametrize(("at_once", "expected"), [(1, Load.WORKING), (2, Load.BUSY)])
def test_only_requests_that_wait_for_each_other_make_a_process_busy(at_once, expected):
    meter, loads = Meter(answer), []
    for _ in range(load.BUSY_SECONDS):
        assert ask(meter, at_once) == []
        loads.append(meter.note_second(0.95))
    assert (loads[0], loads[-1]) == (Load.WORKING, expected)
    closes = ask(meter, load.CLOSE_EVERY)
    assert closes == ([(b"connection", b"close")] if expected == Load.BUSY else [])


@pytest.mark.parametrize(("at_once", "times"), [(load.CROWD - 1, 0), (load.CROWD, 1)])
def test_a_process_tidies_up_once_after_a_crowd(at_once, times):
    meter, seconds = Meter(answer), []
    ask(meter, at_once)
    for second in range(3 * load.QUIET_SECONDS):
        meter.note_second(0)
        if meter.has_crowd_just_gone():
            seconds.append(second)
        ask(meter, 1)
    assert seconds == [load.QUIET_SECONDS] * times


def test_a_process_is_not_quiet_while_a_request_is_open():
    async def slow(scope, receive, send):
        assert {meter.note_second(0) for _ in range(2 * load.QUIET_SECONDS)} == {Load.WORKING}

    meter = Meter(slow)
    ask(meter, 1)
    assert meter.note_second(0) in (Load.QUIET, Load.BLOATED)
    assert meter.note_second(0.5) == Load.WORKING
