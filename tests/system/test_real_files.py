"""Copies of the public data sets, as people published them."""

import gzip
import zipfile
from datetime import date

import pytest

from catalog.books.models import Book
from catalog.imports.reading.cleaning import clean
from catalog.imports.reading.layout import decode_lines
from catalog.imports.reading.recognition import recognise
from catalog.ratings.models import Rating
from tests.support.data import account, import_paths, upload_library
from tests.support.site import RealSite


def read(data):
    lines = decode_lines(data)
    [table] = recognise("", lines, {}).tables(lines)
    clean(table, "", None)
    return table


@pytest.fixture(scope="module")
def dump(shared):
    with zipfile.ZipFile(shared / "data/book-crossing/BX-CSV-Dump.zip") as archive:
        return {
            "ratings": read(archive.read("BX-Book-Ratings.csv")),
            "books": read(archive.read("BX-Books.csv")),
        }


def test_every_copy_agrees_with_the_dump(shared, dump):
    ratings = set(dump["ratings"].rows.itertuples(index=False))
    fields = ["title", "author", "year", "publisher"]
    books = dump["books"].rows.drop_duplicates("code").set_index("code")[fields]
    paths = sorted((shared / "data/book-crossing/copies").iterdir())
    assert len(paths) >= 7
    for path in paths:
        copy = read(path.read_bytes())
        assert len(copy.rejected) < 0.01 * len(copy.rows), path.name
        if copy.kind == "ratings":
            assert set(copy.rows.itertuples(index=False)) <= ratings, path.name
        else:
            ours = copy.rows[copy.rows.code.isin(books.index)].set_index("code")[fields]
            theirs = books.loc[ours.index]
            differing = ours[(ours.fillna(0) != theirs.fillna(0)).any(axis=1)]
            assert len(ours) > 300 and differing.empty, (
                path.name,
                differing,
                theirs.loc[differing.index],
            )


def test_readers_exports_on_the_book_crossing_catalog(site, shared, tmp_path):
    with zipfile.ZipFile(shared / "data/book-crossing/BX-CSV-Dump.zip") as archive:
        import_paths(archive.extract("BX-Books.csv", tmp_path), "--no-rebuild")

    def imported(name):
        reader = account(name.partition(".")[0])
        report = upload_library(reader, (shared / "cases" / name).read_bytes()).report
        rows = reader.ratings.values_list(
            "book__title", "book__is_added", "shelf", "score", "finished_on"
        )
        shelves = sorted(reader.collections.values_list("title", flat=True))
        return reader, report, {title: tuple(rest) for title, *rest in rows}, shelves

    reader, report, books, shelves = imported("goodreads-2026.csv")
    assert books == {
        "Beloved": (False, "read", 10, date(2026, 3, 4)),
        "Dune": (False, "to-read", None, None),
        "Emma": (True, "read", 6, None),
        "Neuromancer": (False, "did-not-finish", None, None),
    }
    assert reader.ratings.values_list("review", "note").get(score=10) == (
        "First line.\nSecond line.",
        "my own note",
    )
    assert shelves == ["book-club"] and [each["line"] for each in report["problems"]] == [4]

    _, _, books, shelves = imported("storygraph.csv")
    assert books["Beloved"][2:] == (8, date(2025, 2, 1)) and books["Dune"][2] == 1
    assert shelves == ["book club", "classics"]

    reader, _, books, _ = imported("librarything.tsv")
    assert books.pop("Dune") == (False, "to-read", None, None)
    assert list(books.values()) == [(False, "read", 9, date(2021, 5, 6))]
    assert reader.ratings.get(score=9).book.author_name == "Victor Hugo"


def test_goodbooks(site, shared, tmp_path):
    folder = shared / "data/goodbooks"
    names = ["books.csv", "tags.csv", "book_tags.csv.zip", "to_read.csv"]
    reports = import_paths(*(folder / name for name in names), "--no-rebuild")
    assert [each["rejected"] for each in reports] == [0] * 4
    assert 9900 < Book.objects.exclude(subjects="").count() <= 10_000
    games = Book.objects.get(title="The Hunger Games", author__name="Suzanne Collins")
    assert (games.series, games.volume, games.isbn) == ("The Hunger Games", 1, "0439023483")
    assert "Dystopian" in games.subject_list and Rating.objects.votes().count() == 99


@pytest.mark.parametrize(
    ("filler", "words"),
    [(b"\n", "lines"), (b"0", "a line of"), (b"0" * 999 + b"\n", "MB")],
    ids=range(3),
)
def test_a_bomb_is_refused_under_a_memory_cap(tmp_path, filler, words):
    # Members of a gzip file add up, so this unpacks to 3 GB.
    (tmp_path / "bomb.csv.gz").write_bytes(gzip.compress(filler * (10**7 // len(filler))) * 300)
    site = RealSite(OPENBLAS_NUM_THREADS="1")
    site.program[:0] = ["prlimit", f"--data={700 * 2**20}"]
    run = site.run("import_csv", tmp_path / "bomb.csv.gz")
    assert run.returncode == 1 and words in run.stderr and "Traceback" not in run.stderr
