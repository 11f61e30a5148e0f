"""What one client can and cannot make the real web server do. benchmarks/crowding.py times it."""

import shutil
import socket
from contextlib import nullcontext

import httpx
import pytest

from benchmarks import stalls, workbooks
from benchmarks.crowding import behind_caddy
from tests.support.data import PASSWORD
from tests.support.operator import Operator
from tests.support.site import RealSite

UPLOADS = ["/library/", "/admin/imports/import/add/", "/api/v1/me/imports/"]
APP = "https://app.example.org"
LARGE = b"Title,Author,My Rating\n" + b"Emma,Jane Austen,5\n" * 150_000


@pytest.fixture(scope="module")
def server():
    env = {"BOOKREC_TRUSTED_PROXIES": "127.0.0.1", "BOOKREC_CORS_ORIGINS": APP}
    with RealSite(BOOKREC_FAILED_LOGIN_RATE="2/h", **env).serving() as site:
        site.operator, site.token = Operator(site), site.sign_up()
        site.book = site.api("books/", "POST", {"title": "Emma"}, site.token)["id"]
        yield site


@pytest.fixture(params=["direct", "behind Caddy"])
def web(request, server, tmp_path):
    front = nullcontext(server.port)
    if request.param != "direct":
        if not shutil.which("caddy"):
            pytest.skip("Caddy is not installed")
        front = behind_caddy(server.port, tmp_path)
    # The timeout is below the server's patience, which would otherwise end the stalls.
    with (
        front as port,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=20) as web,
    ):
        yield web


def bearer(server):
    return {"Authorization": f"Bearer {server.token}"}


def status_of_promise(server, path, length, *headers):
    """The answer to a request that states a length and sends nothing."""
    head = [f"POST {path} HTTP/1.1", "Host: localhost", f"Content-Length: {length}", *headers]
    with socket.create_connection(("127.0.0.1", server.port), timeout=20) as connection:
        connection.sendall(("\r\n".join(head) + "\r\n\r\n").encode())
        return int(connection.makefile("rb").readline().split()[1])


@pytest.mark.parametrize("kind", stalls.KINDS)
def test_stalled_connections_hold_up_nobody(server, web, kind):
    with stalls.stalled(web.base_url.port, kind, 70 if kind == "unread" else 200):
        assert web.get("/").status_code == 200
        address = f"/api/v1/me/ratings/{server.book}/"
        assert web.put(address, json={"score": 8}, headers=bearer(server)).is_success


def test_a_large_answer_arrives_whole(web):
    address = "/static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js"
    plain = web.get(address, headers={"Accept-Encoding": "identity"})
    assert len(plain.content) == int(web.head(address).headers["Content-Length"]) > 10**6
    assert web.get(address, headers={"Accept-Encoding": "gzip"}).content == plain.content
    part = web.get(address, headers={"Accept-Encoding": "identity", "Range": "bytes=10-19"})
    assert part.content == plain.content[10:20]


def test_too_large_a_body_gets_a_page_or_a_problem(web):
    page = web.post("/accounts/login/", files={"file": LARGE * 4})
    assert (page.status_code, page.headers["Content-Type"]) == (413, "text/html; charset=utf-8")
    assert "at most 2.5 MB" in page.text
    problem = web.post("/api/v1/auth/login/", content=iter([LARGE]), headers={"Origin": APP})
    assert (problem.status_code, problem.json()["code"]) == (413, "too-large")
    assert problem.headers["Access-Control-Allow-Origin"] == APP


def test_the_right_to_upload_is_checked_before_the_body(server):
    assert [status_of_promise(server, path, 10**7) for path in UPLOADS] == [413, 413, 401]
    assert status_of_promise(server, UPLOADS[2], 10**7, "Authorization: Bearer wrong") == 401

    server.ask(f"Reader.objects.create_user('ann', {PASSWORD!r}).id")
    with httpx.Client(base_url=server.url, trust_env=False) as web:
        web.get("/accounts/login/")
        form = {"login": "ann", "password": PASSWORD}
        web.post("/accounts/login/", data=form, headers={"X-CSRFToken": web.cookies["csrftoken"]})
        reader = f"Cookie: sessionid={web.cookies['sessionid']}"
    operator = f"Cookie: sessionid={server.operator.web.cookies['sessionid']}"
    token = f"Authorization: Bearer {server.token}"
    for path, sender, length, status in [
        (UPLOADS[0], reader, 150 * 2**20, 100),
        (UPLOADS[0], reader, 152 * 2**20, 413),
        (UPLOADS[1], reader, 10**7, 413),
        (UPLOADS[1], operator, 2**30, 100),
        (UPLOADS[1], operator, 2**31, 413),
        (UPLOADS[2], token, 10**7, 100),
        ("/books/new/", operator, 10**7, 413),
    ]:
        assert status_of_promise(server, path, length, sender, "Expect: 100-continue") == status


def test_a_header_with_underscores_is_ignored(server):
    def fail_to_log_in(name, headers):
        account = {"username": name, "password": "wrong"}
        address = f"{server.url}/api/v1/auth/login/"
        return httpx.post(address, json=account, headers=headers, trust_env=False).status_code

    # As Caddy passes them on: the client's own header, beside the one that it has set itself.
    true = ("X-Forwarded-For", "192.0.2.1")
    for at in range(2):
        assert fail_to_log_in(f"nobody{at}", [true]) != 429
    forged = ("X_Forwarded_For", "192.0.2.2")
    assert fail_to_log_in("nobody2", [true, forged]) == 429
    assert fail_to_log_in("nobody3", [forged, true]) == 429
    assert fail_to_log_in("nobody4", [("X-Forwarded-For", "192.0.2.2")]) != 429


def test_costly_workbooks_are_taken_or_refused(server):
    def upload(content):
        files = {"file": ("books.xlsx", content)}
        address = server.url + UPLOADS[2]
        return httpx.post(address, files=files, headers=bearer(server), trust_env=False, timeout=20)

    assert upload(workbooks.many_styles()).status_code == 202
    assert "at most 50 MB" in upload(workbooks.many_texts(11_000_000)).text
