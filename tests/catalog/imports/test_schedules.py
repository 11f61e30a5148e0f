"""Imports that repeat, from a folder or an address."""

import base64
import hashlib
import os
import threading
import time
import zipfile
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.contrib.auth.models import Permission
from django.core.management import CommandError, call_command
from django.utils import timezone

from catalog.books.models import Book
from catalog.imports import download
from catalog.imports.models import Import, Schedule
from catalog.imports.reading import limits
from catalog.imports.schedules.timing import start_due
from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.readers.models import Reader
from tests.support.data import import_files, run_jobs, table

LIST = "/admin/imports/schedule/"
ADD = f"{LIST}add/"


def catalog(count, header=("Book-ID", "Title", "Author")):
    return table(header, *[(at, f"Tide {at}", f"Ada Fenn{'a' * at}") for at in range(count)])


def listed():
    return Book.objects.filter(is_withdrawn=False).count()


def put(path, text, age=600):
    path.write_bytes(text.encode())
    os.utime(path, (time.time() - age,) * 2)


def add(operator, location, address=ADD, **options):
    data = {"location": str(location), "every_hours": 24, "complete": "on"}
    return operator.post(address, data | options)


def let_a_day_pass():
    Schedule.objects.update(next_run_at=timezone.now())
    start_due()
    # One job gets the files, and another imports them.
    run_jobs()
    run_jobs()


def problems(client):
    queue.note_worker_alive()
    answer = client.get("/healthz?strict")
    return " ".join(each for each in answer.json()["problems"] if "schedule" in each)


@pytest.fixture
def folder(site, tmp_path):
    (tmp_path / "drop").mkdir()
    put(tmp_path / "drop/books.csv", catalog(30))
    return tmp_path / "drop"


class Exports(BaseHTTPRequestHandler):
    def do_GET(self):
        server, body = self.server, self.server.text.encode()
        server.logins.append(self.headers["Authorization"])
        tag = hashlib.sha256(body).hexdigest()
        if server.fault == "hang":
            time.sleep(1)
            return
        status = 304 if self.headers["If-None-Match"] == tag else 200
        moved = server.moved.get(self.path)
        server.statuses.append(302 if moved else 404 if server.fault == "404" else status)
        self.send_response(server.statuses[-1])
        self.send_header("ETag", tag)
        self.send_header("Location", moved)
        self.send_header("Content-Length", len(body) + (server.fault == "cut"))
        self.end_headers()
        self.wfile.write(body if status == 200 else b"")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Exports) as server:
        server.text, server.fault, server.moved = catalog(30), "", {}
        server.logins, server.statuses = [], []
        server.host = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_folder_keeps_the_catalog_current_and_an_unchanged_file_is_not_imported(operator, folder):
    add(operator, folder)
    let_a_day_pass()
    let_a_day_pass()
    put(folder / "books.csv", catalog(30), age=300)
    let_a_day_pass()
    assert listed() == 30 and Import.objects.count() == 1
    assert "Nothing had changed" in operator.get(LIST).text
    put(folder / "books.csv", catalog(28))
    let_a_day_pass()
    assert listed() == 28 and not problems(operator)


def test_it_keeps_the_columns_of_the_import_that_it_repeats_even_if_they_move(operator, folder):
    columns = ["--column=Nr=Book-ID", "--column=2=Title", "--column=Wer=Author"]
    import_files(catalog(2, ["Nr", "Was", "Wer"]), options=[*columns, "--source=town"])
    address = f"{ADD}?repeat={Import.objects.get().id}"
    assert 'value="town"' in operator.get(address).text
    add(operator, folder, address, source="town")
    rows = [("x", "Ada Fenn", "Tide 0", 0), ("x", "Ivo Marsh", "Ebb", 7)]
    put(folder / "books.csv", table(["Neu", "Wer", "Was", "Nr"], *rows))
    let_a_day_pass()
    books = Book.objects.filter(is_withdrawn=False).values_list("author__name", flat=True)
    assert set(books) == {"Ada Fenn", "Ivo Marsh"}


def test_a_file_that_is_being_written_is_left_for_a_moment(operator, folder):
    put(folder / "books.csv", catalog(30), age=0)
    add(operator, folder)
    let_a_day_pass()
    assert not Import.objects.exists() and "still being written" in operator.get(LIST).text
    planned = Schedule.objects.get().next_run_at
    put(folder / "books.csv", catalog(30))
    Schedule.objects.update(retry_at=timezone.now())
    start_due()
    run_jobs()
    assert Import.objects.exists() and Schedule.objects.get().next_run_at == planned


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (catalog(29)[:-9], "cut short"),
        (catalog(30)[:-9], "cut short"),
        (catalog(18), "more than a schedule"),
        (catalog(3), "most of the catalog"),
    ],
    ids=range(4),
)
def test_a_half_written_file_is_held_until_a_whole_one_comes(operator, folder, text, words):
    add(operator, folder)
    let_a_day_pass()
    put(folder / "books.csv", text)
    let_a_day_pass()
    let_a_day_pass()
    held = Import.objects.get(status="draft")
    assert listed() == 30 and "waiting for an answer" in problems(operator)
    assert words in operator.get(f"/admin/imports/import/{held.id}/change/").text
    put(folder / "books.csv", catalog(31))
    let_a_day_pass()
    assert listed() == 31 and not problems(operator) and not Job.objects.filter(status="draft")


def test_a_yes_to_withdrawing_holds_for_that_run_alone(operator, folder):
    add(operator, folder)
    let_a_day_pass()
    put(folder / "books.csv", catalog(9))
    let_a_day_pass()
    address = f"/admin/imports/import/{Import.objects.get(status='draft').id}/change/"
    operator.post(address, {"complete": "on", "answered": "withdrawal"})
    run_jobs()
    put(folder / "books.csv", catalog(2))
    let_a_day_pass()
    assert listed() == 9 and problems(operator)


def test_the_command_asks_before_it_withdraws_most_books(site):
    import_files(catalog(5))
    with pytest.raises(CommandError, match=r"(?s)3 of the 5 books.*--yes"):
        import_files(catalog(2), options=["--complete"])
    assert listed() == 5
    import_files(catalog(2), options=["--complete", "--yes"])
    assert listed() == 2


def test_it_can_be_paused_and_run_at_once(operator, folder):
    add(operator, folder)
    control = f"{LIST}{Schedule.objects.get().id}/control/"
    assert "Paused" in operator.post(control, {"pause": ""}, follow=True).text
    let_a_day_pass()
    assert not Job.objects.exists()
    operator.post(control, {"run": ""})
    operator.post(control, {"run": ""})
    assert Job.objects.count() == 1
    assert "Paused" not in operator.post(control, {"resume": ""}, follow=True).text


def test_runs_keep_their_hour_as_the_clocks_change(settings):
    settings.TIME_ZONE = "Europe/Paris"
    schedule = Schedule(next_run_at=datetime(2027, 3, 20, 2, tzinfo=UTC))
    now = schedule.next_run_at + timedelta(days=10)
    assert schedule.run_after(now) == datetime(2027, 3, 31, 1, tzinfo=UTC)


def test_an_address_is_fetched_only_if_it_has_changed(operator, server):
    add(operator, f"http://{server.host}/books.csv")
    let_a_day_pass()
    let_a_day_pass()
    assert listed() == 30 and server.statuses == [200, 304] and Import.objects.count() == 1


@pytest.mark.parametrize("fault", ["404", "cut", "hang", "large", "slow", "scheme", "forbidden"])
def test_a_failed_fetch_withdraws_nothing_and_is_a_problem(operator, server, monkeypatch, fault):
    add(operator, f"http://{server.host}/books.csv")
    let_a_day_pass()
    server.text, server.fault = catalog(29), fault
    with monkeypatch.context() as patch:
        patch.setattr(download, "SILENCE_SECONDS", 0.5)
        if fault == "large":
            patch.setattr(limits, "MAX_BYTES", 100)
        elif fault == "slow":
            patch.setattr(download, "MOST_SECONDS", 0)
        elif fault == "scheme":
            server.moved = {"/books.csv": f"ftp://{server.host}/books.csv"}
        elif fault == "forbidden":
            patch.setattr(download, "_is_off_limits", lambda address: address.is_loopback)
        let_a_day_pass()
    assert listed() == 30 and "has failed" in problems(operator)
    assert "errornote" in operator.get(LIST).text
    server.fault, server.moved = "", {}
    let_a_day_pass()
    assert listed() == 29 and not problems(operator)


def test_a_password_goes_to_its_server_and_nowhere_else(operator, server, tmp_path, caplog):
    server.moved = {"/old?key=hush2": "/books.csv"}
    address = f"http://ann:hush%401@{server.host}/old?key=hush2"
    pages = [add(operator, address, every_hours="never").text]
    add(operator, address)
    change = f"{LIST}{Schedule.objects.get().id}/change/"
    add(operator, Schedule.objects.get().location, change, every_hours=1)
    let_a_day_pass()
    assert server.logins == [f"Basic {base64.b64encode(b'ann:hush@1').decode()}", None]
    server.fault, server.moved = "404", {}
    let_a_day_pass()
    pages += [
        operator.get(each).text for each in (LIST, change, change.replace("change", "delete"))
    ]
    call_command("backup", tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        pages += [backup.read(name).decode(errors="replace") for name in backup.namelist()]
    assert listed() == 30 and "hush" not in "".join([*pages, caplog.text])

    call_command("restore", tmp_path / "backup.zip", "--replace")
    let_a_day_pass()
    assert "Enter the address again" in Schedule.objects.get().problem


def test_the_sites_own_files_cannot_be_read(operator, site, folder, tmp_path):
    (tmp_path / "link").symlink_to(site)
    for place in (site, tmp_path / "link", folder / ".." / site.name, f"file://{folder}", "drop"):
        assert "location" in add(operator, place).context["form"].errors
    put(site / "secret.csv", catalog(1))
    (folder / "more.csv").symlink_to(site / "secret.csv")
    add(operator, folder)
    let_a_day_pass()
    assert not Import.objects.exists() and "may not read" in operator.get(LIST).text


def test_only_administrators_may_see_or_set_one(operator, reader, folder):
    add(operator, folder)
    own = f"{LIST}{Schedule.objects.get().id}"
    Reader.objects.filter(id=reader.id).update(is_staff=True)
    reader.user_permissions.set(Permission.objects.all())
    operator.force_login(reader)
    for address in (LIST, ADD, f"{own}/change/", f"{own}/delete/", f"{own}/control/"):
        assert operator.post(address, {"run": ""}).status_code == 403
