"""Covers come from our own storage. Every address here is of a server that the test started."""

import io
import re
import shutil
import ssl

import pytest
from django.test import Client
from PIL import Image

from catalog.books.models import Book
from catalog.lookup import cover_job, fetching
from catalog.lookup.facts import COVERS_URL
from catalog.lookup.tasks import fetch_covers_if_wanted
from catalog.site.models import Site
from tests.support.data import run_jobs
from tests.support.open_library import DRIP, HANG, SALT_ISBN, FakeOpenLibrary, Reply, picture
from tests.support.services import make_certificate


@pytest.fixture
def publisher(server):
    Site.objects.update(show_publisher_covers=True)
    return server


def link_to(address):
    """What the page of a new book with this cover links to."""
    page = Client().get(Book.objects.create(title="Tides", cover_url=address).get_absolute_url())
    assert address not in page.text
    return next(iter(re.findall(r'<img src="([^"]+)"', page.text)), None)


def fetched(link):
    Client().get(link)
    fetch_covers_if_wanted()
    run_jobs()
    return Client().get(link)


def test_a_cover_is_fetched_once_and_no_request_waits(server, client, settings):
    link = link_to(f"{COVERS_URL}/b/id/11-L.jpg")
    waiting = client.get(link)
    assert (waiting.status_code, waiting["Cache-Control"], server.asked) == (204, "no-store", [])
    answer = fetched(link)
    assert Image.open(io.BytesIO(answer.content)).size == cover_job.LARGEST
    assert "immutable" in answer["Cache-Control"]
    assert fetched(link_to(f"{COVERS_URL}/b/id/11-L.jpg")).content == answer.content
    assert server.paths == ["/b/id/11-L.jpg", "/download/covers_0000/11-L.jpg"]
    # As after restoring a backup.
    shutil.rmtree(settings.MEDIA_ROOT)
    assert fetched(link).content == answer.content


def test_only_what_the_operator_allows_and_a_page_has_shown(server, client):
    assert link_to(f"{server.url}/a.jpg") is None
    link = link_to(f"{COVERS_URL}/b/id/11-L.jpg")
    assert client.get(re.sub(r"\w+\.jpg", "guess.jpg", link)).status_code == 404
    client.get(link)
    Site.objects.update(use_open_library=False)
    assert fetched(link).status_code == 404 and server.asked == []


def test_only_the_pixels_are_kept(publisher):
    publisher.replies["/a%20%C3%A9.png"] = Reply(body=picture((90, 140), "PNG") + b"<script>")
    answer = fetched(link_to(f"{publisher.url}/a é.png"))
    assert Image.open(io.BytesIO(answer.content)).format == "JPEG"
    assert b"<script>" not in answer.content


BAD_COVERS = {
    "1x1": lambda: Reply(body=picture((1, 1), "GIF")),
    "404": lambda: Reply(404),
    "svg": lambda: Reply(body=b"<svg xmlns='http://www.w3.org/2000/svg'/>"),
    "cut": lambda: Reply(body=picture()[:900]),
    "pixels": lambda: Reply(body=picture((5100, 5100), "JPEG")),
    "bytes": lambda: Reply(body=picture() + bytes(cover_job.MOST_BYTES)),
    "loop": lambda: Reply(302, headers={"Location": "/a.jpg"}),
    "scheme": lambda: Reply(302, headers={"Location": "data:image/png,x"}),
    "malformed": lambda: Reply(302, headers={"Location": "http://[oops"}),
}


@pytest.mark.parametrize("fault", BAD_COVERS)
def test_a_bad_cover_is_remembered_as_missing(publisher, pass_time, fault):
    publisher.replies["/a.jpg"] = BAD_COVERS[fault]()
    link = link_to(f"{publisher.url}/a.jpg")
    answer = fetched(link)
    assert answer.status_code == 204 and "max-age" in answer["Cache-Control"]
    publisher.replies["/a.jpg"] = Reply(body=picture())
    pass_time(days=29)
    assert fetched(link).status_code == 204
    pass_time(days=2)
    assert fetched(link).status_code == 200


@pytest.mark.parametrize("reply", [HANG, DRIP, Reply(429, headers={"Retry-After": 30}), Reply(502)])
def test_a_failing_host_is_left_alone_and_tried_later(publisher, monkeypatch, pass_time, reply):
    monkeypatch.setattr(cover_job, "SECONDS", 0.5)
    publisher.replies["*"] = reply
    links = [link_to(f"{publisher.url}/{name}.jpg") for name in "ab"]
    assert [fetched(link).status_code for link in links] == [204, 204]
    assert publisher.paths == ["/a.jpg"]
    publisher.replies["*"] = Reply(body=picture())
    pass_time(minutes=2)
    assert [fetched(link).status_code for link in links] == [200, 200]


def test_covers_by_isbn_keep_to_their_limit(server, pass_time, monkeypatch):
    assert 300 / cover_job.INTERVAL_BY_ISBN <= 100
    monkeypatch.setattr(cover_job, "INTERVAL_BY_ISBN", 60)
    links = [link_to(f"{COVERS_URL}/b/isbn/{code}-L.jpg") for code in ("0000000000", SALT_ISBN)]
    assert [fetched(link).status_code for link in links] == [204, 204]
    assert [each.query for each in server.asked] == [{"default": "false"}]
    pass_time(seconds=60)
    assert fetched(links[1]).status_code == 200


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_neither_an_address_nor_a_redirect_reaches_a_private_network(publisher, host):
    with FakeOpenLibrary().serving() as inner:
        inner.replies["*"] = Reply(body=picture())
        address = f"http://{host}:{inner.server_port}/a.jpg"
        publisher.replies["/a.jpg"] = Reply(302, headers={"Location": address})
        for each in (address, f"{publisher.url}/a.jpg"):
            assert "max-age" in fetched(link_to(each))["Cache-Control"]
        assert inner.asked == [] and publisher.paths == ["/a.jpg"]


def test_https_needs_a_trusted_certificate_and_keeps_to_its_time(site, settings, monkeypatch):
    make_certificate(certificate := site / "server.pem")
    with FakeOpenLibrary(certificate).serving() as server:
        settings.OPEN_LIBRARY_URL, address = server.url, f"{server.url}/b/id/11-L.jpg"
        with pytest.raises(fetching.Unavailable, match="CERTIFICATE_VERIFY_FAILED"):
            fetching.fetch(address, 10, 10**6)
        monkeypatch.setattr(
            fetching, "_tls", lambda: ssl.create_default_context(cafile=certificate)
        )
        assert fetching.fetch(address, 10, 10**6) == picture()
        server.replies["*"] = DRIP
        with pytest.raises(fetching.Unavailable):
            fetching.fetch(address, 0.3, 10**6)


def test_which_addresses_are_private():
    """Nothing is sent: this only sorts texts."""
    private = """10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 ::
        fd00::1 fe80::1 fec0::1 ::ffff:10.1.2.3 64:ff9b::10.1.2.3 2002:a01:203:: ::10.1.2.3"""
    assert list(filter(fetching.is_public, private.split())) == []
    assert all(map(fetching.is_public, ["11.1.2.3", "2a00::1", "64:ff9b::11.1.2.3"]))
