import gzip
import json

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from catalog.imports.formats import registry
from catalog.imports.models import Import
from catalog.ratings.models import Rating
from tests.catalog.imports.test_goodbooks import FILES
from tests.support.data import book, import_paths, outcomes, run_jobs

ADD = "/admin/imports/import/add/"
CARDS = b"CARDS\n" + b"\n".join(
    json.dumps(card).encode()
    for card in [
        {"number": 1, "heading": "* Emma", "writer": "Jane Austen", "by": "ann", "mark": 4},
        {"number": 2, "heading": "Dune", "writer": "Frank Herbert", "by": "ann", "mark": 2},
        {"number": 2, "heading": "Dune", "writer": "Frank Herbert", "by": "bob", "mark": "?"},
    ]
)
IMPORTED = {("cards", "ann", "Emma", 10), ("cards", "ann", "Dune", 5)}


@pytest.fixture
def index_cards(monkeypatch):
    line = "tests.catalog.imports.toy_format.IndexCards"
    monkeypatch.setattr(registry, "FORMATS", [line, *registry.FORMATS])


def ratings():
    fields = ("reader__source__name", "reader__external_id", "book__title", "score")
    return set(Rating.objects.values_list(*fields))


def test_the_command_finds_a_new_format_in_a_folder(site, index_cards, tmp_path):
    (tmp_path / "box").mkdir()
    (tmp_path / "box/drawer.cards").write_bytes(CARDS)
    books, marks = import_paths(tmp_path / "box", "--no-rebuild")
    assert (outcomes(books), outcomes(marks)) == ((2, 0, 0, 0), (2, 0, 0, 1))
    assert ratings() == IMPORTED


def test_a_format_leaves_a_record_out_with_its_cause(site, index_cards, tmp_path):
    film = {"number": 3, "heading": "Reel", "writer": "", "by": "ann", "mark": 1, "film": True}
    (tmp_path / "drawer.cards").write_bytes(CARDS + b"\n" + json.dumps(film).encode())
    import_paths(tmp_path / "drawer.cards", "--no-rebuild")
    assert ratings() == IMPORTED
    assert ("a film", 1) in [(c["cause"], c["rows"]) for c in Import.objects.get().result["causes"]]


def test_the_admin_lists_previews_and_imports_a_new_format(operator, index_cards):
    assert "Index cards, with marks out of four" in operator.get(ADD).text
    preview = operator.post(ADD, {"tables": SimpleUploadedFile("any.gz", gzip.compress(CARDS))}).url
    page = operator.get(preview).text
    assert "any: books and ratings" in page and "<td>Frank Herbert</td>" in page
    operator.post(preview)
    run_jobs()
    assert "The rating is not a number" in operator.get(preview).text
    assert ratings() == IMPORTED


def test_a_damaged_file_of_a_new_format_is_refused_by_name(site, index_cards, tmp_path):
    (tmp_path / "drawer.cards").write_bytes(CARDS[:-5])
    with pytest.raises(CommandError, match=r"drawer\.cards cannot be read as cards"):
        import_paths(tmp_path / "drawer.cards")
    assert not ratings()


def test_a_formats_own_refusal_is_shown_in_the_preview(operator):
    tags = SimpleUploadedFile("tags.csv", FILES["tags.csv"].encode())
    preview = operator.post(ADD, {"tables": tags}).url
    assert "Genres need books.csv" in operator.post(preview).text


@pytest.mark.parametrize("status", ["draft", "queued"])
def test_an_import_that_the_first_release_stored_still_runs(operator, status):
    files = [
        {
            "name": name,
            "path": default_storage.save(f"uploads/{at:032x}", ContentFile(text.encode())),
            "is_optional": False,
        }
        for at, (name, text) in enumerate(FILES.items())
    ]
    confirmed = {
        "1": {"1": "tag", "2": "tag_name"},
        "2": {"1": "goodreads_id", "2": "tag", "3": "count"},
        "3": {"1": "reader", "2": "record", "3": "score"},
    }
    payload = {"files": files, "public_readers": False, "source": "", "scale": None, "unrated": ""}
    payload["columns"] = confirmed if status == "queued" else {}
    job = Import.objects.create(kind="import", status=status, payload=payload)
    if status == "draft":
        operator.post(f"/admin/imports/import/{job.id}/change/")
    run_jobs()
    assert ("goodbooks", "1", "The Odyssey", 10) in ratings()
    assert book("Tale 3").subjects == "Fantasy"
