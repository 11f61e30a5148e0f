import gzip
import json

import pytest
from rest_framework.test import APIClient

from tests.support.data import BOOKS, account, book, import_files, table, titles


def test_etags_and_compression(shop, api_as, reader):
    phone, address = api_as(reader), f"/api/v1/books/{book('Emma').id}/"
    first = phone.get(address, headers={"Accept-Encoding": "gzip"})
    assert json.loads(gzip.decompress(first.content))["title"] == "Emma"
    assert "private" in first["Cache-Control"] and "Authorization" in first["Vary"]
    again = {"If-None-Match": first["ETag"]}
    assert phone.get(address, headers=again).status_code == 304
    phone.put(f"/api/v1/me/ratings/{book('Emma').id}/", {"score": 8})
    assert phone.get(address, headers=again).json()["my_entry"]["score"] == 8


def test_the_general_limit(api, api_as, reader, settings):
    settings.API_RATE = "2/1000d"
    phone = api_as(reader)
    assert [phone.get("/api/v1/me/").status_code for _ in range(3)] == [200, 200, 429]
    assert int(phone.get("/api/v1/me/")["Retry-After"]) > 0
    assert [api.get("/api/v1/books/").status_code for _ in range(11)] == [200] * 10 + [429]

    other = api_as(account("bob"))
    changes = [{"key": f"k{at}", "method": "PATCH", "path": "me/"} for at in range(5)]
    results = other.post("/api/v1/me/batch/", {"changes": changes}).json()["results"]
    assert [each["status"] for each in results] == [200] * 5
    assert other.get("/api/v1/me/").status_code == 429
    settings.API_RATE = None
    assert phone.get("/api/v1/me/").status_code == 200


def test_cors_is_closed_unless_configured(api, settings):
    def allowed(path):
        response = api.get(path, headers={"Origin": "https://app.example.org"})
        return "Access-Control-Allow-Origin" in response

    assert not allowed("/api/v1/books/")
    settings.CORS_ALLOWED_ORIGINS = ["https://app.example.org"]
    assert allowed("/api/v1/books/") and not allowed("/")


def test_errors_outside_a_view_have_the_same_shape(site, monkeypatch):
    monkeypatch.setattr("bookrec.presenters.screens.home", lambda *_: 1 / 0)
    api = APIClient(raise_request_exception=False)
    answers = {
        500: api.get("/api/v1/home/"),
        400: api.get("/api/v1/books/", headers={"Host": "elsewhere.example"}),
        404: api.get("/api/v1/nothing/"),
        405: api.put("/api/v1/popular/"),
    }
    for status, response in answers.items():
        assert response["Content-Type"] == "application/problem+json"
        assert response.json()["status"] == response.status_code == status


@pytest.mark.parametrize("scanned", ["0441172717", "978-0-441-17271-9", "978044117271951099"])
def test_a_barcode(api, scanned):
    import_files(table(BOOKS, ["0441172717", "Dune", "Frank Herbert", 1965, "Ace"]))
    assert api.get(f"/api/v1/barcodes/{scanned}/").json()["title"] == "Dune"
    assert api.get("/api/v1/barcodes/9780140449136/").status_code == 404


def test_many_books_and_home(shop, api):
    ids = f"{book('Emma').id},999999,{book('Dune').id}"
    assert titles(api.get(f"/api/v1/books/?ids={ids}")) == ["Emma", "Dune"]
    rows = api.get(f"/api/v1/home/?books={book('Dune').id}").json()["rows"]
    assert [row["kind"] for row in rows] == ["looked-at", "top", "read"]
    assert "Dune" in rows[0]["results"][0]["reason"]
