"""A background, from its files to the lists of a club that has books and no ratings."""

import gzip
import io

import numpy as np
import pytest
from django.contrib.auth.models import Permission
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from catalog.books.models import Book
from catalog.imports import uploads
from catalog.imports.background import votes
from catalog.imports.models import Background, Import
from catalog.ratings.writes import rate
from recommender.serving.current import CurrentBuild
from recommender.serving.popular import starter_books
from tests.catalog.imports.test_goodbooks import makers  # noqa: F401
from tests.support import data
from tests.support.data import book, import_files, import_paths, rebuild, table, titles

PAGE = "/admin/imports/background/"
THEIR_BOOKS = [
    ("Dune", "Frank Herbert"),
    ("Foundation", "Isaac Asimov"),
    ("Solaris", "Stanislaw Lem"),
    ("Unstocked Starship", "Nora Quill"),
    ("Emma", "Jane Austen"),
    ("Jane Eyre", "Charlotte Brontë"),
    ("Middlemarch (Provincial Life, #1)", "George Eliot"),
]
THEIR_RATINGS = [
    *((reader, at, 9) for reader in range(12) for at in range(4)),
    *((reader, at, 8) for reader in range(12, 42) for at in range(4, 7)),
    *((reader, 4, 8) for reader in range(42, 60)),
]
THEIRS = data.books_file(*THEIR_BOOKS), data.ratings_file(*THEIR_RATINGS)
OURS = table(
    ["ISBN", "Title", "Author"],
    # Only its code tells.
    (data.code(0), "Der Wüstenplanet", "Frank Herbert"),
    ("", "Emma", "Austen, Jane, 1775-1817"),
    ("", "Foundation: A Novel", "I. Asimov"),
    ("", "Solaris", "Stanislaw Lem"),
    ("", "Middlemarch", "George Eliot"),
    ("", "Villette", "Charlotte Bronte"),
    ("", "Dune", "Ivo Marsh"),
)


def borrow(*contents, source="elsewhere", options=()):
    return import_files(*contents, options=["--background", "--source", source, *options])


def similar(api, title):
    results = api.get(f"/api/v1/books/{book(title).id}/similar/").json()["results"]
    return {each["book"]["title"]: each["reason"] for each in results}


def digest():
    with np.load(io.BytesIO(Background.objects.get().digest)) as file:
        return dict(file)


@pytest.fixture
def club(site):
    import_files(OURS)
    borrow(*THEIRS)
    rebuild()


def test_it_adds_nothing_that_anyone_sees_but_its_credit(site, api, client, tmp_path):
    import_files(OURS)
    before = data.catalog_rows() | {"Revision": None}
    borrow(*THEIRS)
    rebuild()
    assert data.catalog_rows() | {"Revision": None} == before
    assert titles(api.get("/api/v1/books/?q=starship")) == []
    call_command("export_csv", tmp_path / "out", stdout=io.StringIO())
    assert not any("Starship" in file.read_text() for file in (tmp_path / "out").iterdir())
    assert "Recommendations also draw on elsewhere." in client.get("/").text
    assert uploads.stored_paths() == []


def test_books_like_this_go_by_code_title_or_author_and_say_so(club, api):
    reason = "Alike according to elsewhere"
    found = similar(api, "Der Wüstenplanet")
    assert found == {"Foundation": reason, "Solaris": reason}
    reason = "Like this author’s other books, according to elsewhere"
    assert similar(api, "Villette") == {"Emma": reason, "Middlemarch": reason}
    assert not any("elsewhere" in each for each in similar(api, "Dune").values())


def test_a_first_reader_gets_a_list_whose_reasons_name_it(club, reader, api_as):
    rate(reader, book("Solaris"), 10)
    results = api_as(reader).get("/api/v1/me/recommendations/").json()["results"]
    found = [(each["book"]["title"], each["reason"], each["basis"]) for each in results]
    reason = "Because you gave Solaris five stars · alike according to elsewhere"
    assert sorted(found[:2]) == [
        ("Der Wüstenplanet", reason, "background"),
        ("Foundation", reason, "background"),
    ]
    assert found[2] == ("Emma", "Well known according to elsewhere", "background")


def test_the_wall_begins_with_the_best_known(club):
    wall = starter_books(CurrentBuild.now())
    assert wall[0] == book("Emma").id


def test_a_book_that_comes_later_is_matched_at_the_next_rebuild(club, api):
    import_files(table(["Title", "Author"], ("Unstocked Starship", "Nora Quill")), rebuild=True)
    assert "Unstocked Starship" in similar(api, "Solaris")


def test_it_outlasts_a_backup_and_a_restore(club, api, operator, tmp_path):
    before = similar(api, "Solaris")
    call_command("backup", tmp_path / "site.zip", stdout=io.StringIO())
    operator.post(PAGE, {"remove": "1"})
    rebuild()
    assert similar(api, "Solaris") != before
    assert "elsewhere" not in operator.get("/").text
    call_command("restore", tmp_path / "site.zip", "--replace", stdout=io.StringIO())
    rebuild()
    assert similar(api, "Solaris") == before


def test_two_readers_make_no_link_and_no_renown(site):
    borrow(*THEIRS)
    before = digest()
    pair = [(reader, at, 9) for reader in (98, 99) for at in (0, 6)]
    borrow(THEIRS[0], data.ratings_file(*THEIR_RATINGS, *pair))
    after = digest()
    for name in ("renown", "neighbours.indptr"):
        np.testing.assert_equal(after[name], before[name])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_blocks_give_what_the_whole_file_does(site, monkeypatch, encoding):
    borrow(*THEIRS)
    whole = digest()
    rows = [(reader, data.code(at), score, "a\nnote") for reader, at, score in THEIR_RATINGS]
    rows[40:40] = [
        (1, data.code(0), "good", ""),
        (1, data.code(77), 5, ""),
        (1, data.code(0), 2, ""),
    ]
    monkeypatch.setattr(votes, "BLOCK_LINES", 7)
    text = table([*data.RATINGS, "Note"], *rows)
    report = borrow(THEIRS[0], gzip.compress(text.encode(encoding)))[1]
    assert (report["rows"], report["rejected"], report["unmatched"]) == (len(rows), 1, 1)
    np.testing.assert_equal(digest(), whole)
    with default_storage.open(Import.objects.latest("id").result["rejected_path"]) as file:
        line = file.read().decode().splitlines()[1]
    assert ",82," in line and "good" in line


def test_subjects_alone_can_serve(site, api):
    import_files(OURS)
    rows = [(*each, "Space" if at < 4 else "Manners") for at, each in enumerate(THEIR_BOOKS)]
    borrow(table(["Title", "Author", "Subjects"], *rows))
    rebuild()
    assert similar(api, "Emma") == {"Middlemarch": "Alike according to elsewhere"}


@pytest.mark.parametrize(
    ("files", "how", "message"),
    [
        (THEIRS[1:], {}, "needs its table of books"),
        (THEIRS[:1], {}, "of no use as background"),
        (THEIRS, {"options": ["--complete"]}, "no catalog"),
        (THEIRS, {"source": "another"}, "would replace elsewhere"),
    ],
)
def test_a_refusal_keeps_the_background(site, files, how, message):
    borrow(*THEIRS)
    kept = Background.objects.get().id
    with pytest.raises(CommandError, match=message):
        borrow(*files, **how)
    assert Background.objects.get().id == kept


def test_the_command_downloads_it(site, makers, client, api):  # noqa: F811
    import_paths("--download", "goodbooks", "--background")
    assert (Background.objects.get().books, Book.objects.count()) == (7, 0)
    assert sorted(digest()["volumes"]) == list(range(7))
    assert "Recommendations also draw on <a" in client.get("/").text


def test_the_admin_downloads_it_once_for_two_presses(operator, makers):  # noqa: F811
    assert "127.0.0.1" in operator.get(PAGE).text
    first, second = (operator.post(PAGE, {"download": "goodbooks"}) for _ in range(2))
    assert first.url == second.url
    data.run_jobs()
    assert "goodbooks-10k is now the background" in operator.get(first.url).text
    assert "In use: goodbooks-10k" in operator.get(PAGE).text


def test_a_failed_download_says_why(operator, makers):  # noqa: F811
    (makers / "ratings.csv").unlink()
    address = operator.post(PAGE, {"download": "goodbooks"}).url
    data.run_jobs()
    assert "status 404" in operator.get(address).text


def test_the_admin_takes_an_upload_as_background(operator):
    files = [SimpleUploadedFile(f"{at}.csv", text.encode()) for at, text in enumerate(THEIRS)]
    address = operator.post("/admin/imports/import/add/", {"tables": files}).url
    operator.post(address, {"background": "on", "source": "elsewhere"})
    data.run_jobs()
    assert (Background.objects.get().title, Book.objects.count()) == ("elsewhere", 0)


def test_only_those_who_may_import_may_remove_it(site, reader, reader_client):
    borrow(*THEIRS)
    reader.is_staff = True
    reader.save()
    assert reader_client.post(PAGE, {"remove": "1"}).status_code == 403
    reader.user_permissions.add(Permission.objects.get(codename="add_import"))
    reader_client.post(PAGE, {"remove": "1"})
    assert not Background.objects.exists()
