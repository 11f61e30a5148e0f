import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from catalog.ratings.models import Rating
from tests.support.data import book, catalog_rows, import_paths, table, titles

HEADER = (
    "book_id goodreads_book_id best_book_id isbn isbn13 authors original_publication_year title"
)
FILES = {
    "books.csv": table(
        HEADER.split(),
        (1, 11, 11, "", "9.78e+12", "Homer, A Translator", "-1750.0", "The Odyssey"),
        *[
            (
                n,
                10 + n,
                10 + n,
                f"48642449{n}",
                "",
                "Ann Author",
                "2001.0",
                f"Tale {n} (Saga, #{n - 1})",
            )
            for n in range(2, 8)
        ],
    ),
    "tags.csv": "tag_id,tag_name\n0,to-read\n1,fantasy\n2,poetry",
    "book_tags.csv": table(
        ["goodreads_book_id", "tag_id", "count"],
        (11, 2, 50),
        *[(10 + n, tag, count) for n in range(2, 8) for tag, count in enumerate([900, 50, 2])],
    ),
    "ratings.csv": table(["user_id", "book_id", "rating"], (1, 1, 5), (1, 3, 3), (2, 3, 4)),
    "to_read.csv": "user_id,book_id\n2,1",
}


@pytest.fixture
def makers(tmp_path, settings, monkeypatch):
    folder = tmp_path / "served"
    folder.mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings.GOODBOOKS_URL = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


def test_the_download_gives_a_site_with_genres_series_and_credit(site, makers, client, api):
    import_paths("--download", "goodbooks")
    assert (book("The Odyssey").author_name, book("The Odyssey").year) == ("Homer", None)
    assert sorted(Rating.objects.public().values_list("book__title", "shelf", "score")) == [
        ("Tale 3", "read", 6),
        ("Tale 3", "read", 8),
        ("The Odyssey", "read", 10),
        ("The Odyssey", "to-read", None),
    ]
    assert api.get("/api/v1/genres/").json()["results"] == [{"name": "Fantasy", "book_count": 6}]
    assert titles(api.get("/api/v1/popular/?genre=fantasy")) == ["Tale 3"]
    assert len(titles(api.get("/api/v1/popular/?genre=Fantasy&order=read"))) == 6
    screen = api.get(f"/api/v1/books/{book('Tale 3').id}/").json()
    assert [each["volume"] for each in screen["in_series"]] == [1, 2, 3, 4, 5, 6]
    assert [each["isbn"] for each in screen["editions"]] == ["0486424493"]
    assert "Zygmunt Zając" in client.get("/genres/").text

    before = catalog_rows()
    import_paths("--download", "goodbooks", "--no-rebuild")
    assert catalog_rows() == before


def test_a_failed_download_changes_nothing(site, makers):
    (makers / "ratings.csv").unlink()
    before = catalog_rows()
    with pytest.raises(CommandError, match=r"Cannot download .*ratings\.csv.*404"):
        import_paths("--download", "goodbooks")
    assert catalog_rows() == before


def test_the_credit_survives_the_upgrade(site, client):
    call_command("migrate", "site", "0005", verbosity=0)
    before = MigrationLoader(connection).project_state(("site", "0005_names")).apps
    before.get_model("site", "Site").objects.create(id=1, credits_goodbooks=True)
    call_command("migrate", verbosity=0)
    assert "goodbooks-10k</a> by Zygmunt Zając" in client.get("/").text
