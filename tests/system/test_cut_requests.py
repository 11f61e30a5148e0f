"""A request that ends early, as from a phone that loses its signal, saves nothing."""

import socket
from urllib.parse import urlencode

import pytest

from tests.support.operator import Operator
from tests.support.site import RealSite

FORM, JSON = "application/x-www-form-urlencoded", "application/json"
MULTIPART = "multipart/form-data; boundary=edge"
EXPORT = "Title,Author,My Rating\n" + "Emma,Jane Austen,5\n" * 20


@pytest.fixture(scope="module")
def server():
    with RealSite().serving() as site:
        site.operator, site.token = Operator(site), site.sign_up()
        site.operator.get("/account/")
        yield site


def send(server, path, kind, body, *, lost=0, chunked=False, method="POST"):
    """The status of the answer to a request whose last `lost` bytes of body never arrive."""
    cookies = "; ".join(f"{name}={value}" for name, value in server.operator.web.cookies.items())
    head = [
        f"{method} {path} HTTP/1.1",
        "Host: localhost",
        f"Authorization: Bearer {server.token}",
        f"Cookie: {cookies}",
        f"X-CSRFToken: {server.operator.web.cookies['csrftoken']}",
        f"Content-Type: {kind}",
        "Transfer-Encoding: chunked" if chunked else f"Content-Length: {len(body)}",
    ]
    sent = body[: len(body) - lost]
    if chunked:
        sent = f"{len(sent):x}\r\n{sent}\r\n" if sent else ""
        sent += "" if lost else "0\r\n\r\n"
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(("\r\n".join(head) + "\r\n\r\n" + sent).encode())
        if lost:
            connection.shutdown(socket.SHUT_WR)
        return int(connection.makefile("rb").readline().split()[1])


def upload(field, text):
    disposition = f'Content-Disposition: form-data; name="{field}"; filename="books.csv"'
    note = 'Content-Disposition: form-data; name="note"\r\n\r\n' + "x" * 50
    return f"--edge\r\n{disposition}\r\n\r\n{text}\r\n--edge\r\n{note}\r\n--edge--\r\n"


@pytest.mark.parametrize("chunked", [False, True])
def test_a_form_that_is_cut(server, chunked):
    forms = {
        "/books/new/": {"title": "Cut", "author": "Jane Austen"},
        "/admin/auth/group/add/": {"name": "Cut off here"},
    }
    for path, fields in forms.items():
        assert send(server, path, FORM, urlencode(fields), lost=5, chunked=chunked) == 400
    assert server.ask("[Book.objects.count(), Group.objects.count()]") == [0, 0]


@pytest.mark.parametrize("chunked", [False, True])
def test_json_that_is_cut(server, chunked):
    body = '{"visibility": "public"}'
    for lost in (1, len(body)):
        status = send(server, "/api/v1/me/", JSON, body, lost=lost, chunked=chunked, method="PATCH")
        assert status == 400
    assert server.api("me/", token=server.token)["visibility"] == "followers"
    whole = '{"new_authors_only": true}'
    assert send(server, "/api/v1/me/", JSON, whole, chunked=chunked, method="PATCH") == 200


@pytest.mark.parametrize(
    ("chunked", "repeats"), [(False, 1), (True, 1), (False, 10_000), (True, 10_000)]
)
def test_an_upload_that_is_cut(server, chunked, repeats):
    jobs = "Job.objects.filter(kind__in=['import', 'library']).count()"
    before = server.ask(jobs)
    fields = {"/library/": "file", "/api/v1/me/imports/": "file"}
    for path, field in (fields | {"/admin/imports/import/add/": "tables"}).items():
        body = upload(field, EXPORT * repeats)
        assert send(server, path, MULTIPART, body, lost=30, chunked=chunked) == 400, path
    assert server.ask(jobs) == before


@pytest.mark.parametrize(("chunked", "repeats"), [(True, 1), (True, 10_000), (False, 10_000)])
def test_a_whole_upload_is_taken(server, chunked, repeats):
    body = upload("tables", EXPORT * repeats)
    assert send(server, "/admin/imports/import/add/", MULTIPART, body, chunked=chunked) == 302
