"""MARC and ONIX through the command and the admin."""

import gzip
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from catalog.books.models import Book
from catalog.imports.formats.book_rows import DAMAGED, VIDEO
from catalog.imports.models import Import
from catalog.imports.reading import limits
from catalog.ratings.models import Rating
from tests.catalog.imports.test_marc_records import WHOLE
from tests.catalog.imports.test_onix import RELEASE_2, message, product
from tests.support.data import import_paths, outcomes, run_jobs
from tests.support.marc import as_binary, as_xml, numbered, record

ISBN, OTHER_ISBN = "9780306406157", "9780140449136"


@pytest.fixture
def load(site, tmp_path):
    def load(*contents, options=()):
        paths = [tmp_path / f"export-{at}" for at in range(len(contents))]
        for path, data in zip(paths, contents, strict=True):
            path.write_bytes(data)
        return import_paths(*paths, "--no-rebuild", *options)

    return load


def current():
    return set(Book.objects.filter(is_withdrawn=False).values_list("title", flat=True))


def test_a_catalog_is_stored_and_every_record_is_accounted_for(load):
    data = as_binary(WHOLE, numbered(1, kind="ngm")) + b"rubbish\x1d" + as_binary(numbered(2))
    assert outcomes(load(data)[0]) == (2, 0, 0, 2)
    causes = Import.objects.get().result["causes"]
    assert [(each["cause"], each["first_line"]) for each in causes] == [(VIDEO, 2), (DAMAGED, 3)]
    salt = Book.objects.get(isbn="0306406152")
    assert (salt.author.name, salt.series, salt.volume) == ("Nora Quill", "Tides", 2)
    assert (salt.pages, salt.language, salt.audience) == (312, "en", "teens")
    assert (salt.call_number, salt.is_available) == ("YA QUI", True)
    assert outcomes(load(data)[0]) == (0, 0, 2, 2)


def test_loans_that_come_later_find_their_books_by_barcode_or_number(load):
    load(as_xml(WHOLE, numbered(2)))
    load(b"Patron,Barcode\n1,3002\n", b"Patron,Biblionumber\n2,2\n")
    assert sorted(Rating.objects.values_list("book__pages", flat=True), key=str) == [312, None]
    assert not Rating.objects.filter(book=None).exists()


def test_a_very_long_title_or_summary_is_cut(load):
    long = record("001 1", "245 10 $aEbb :$b" + "and on " * 200, "520    $a" + "word " * 9000)
    assert outcomes(load(as_xml(long))[0]) == (1, 0, 0, 0)
    assert Book.objects.get().description.endswith("word word")


@pytest.mark.database
def test_a_deleted_record_withdraws_its_book_when_it_was_the_last(load):
    double = record("001 3", "100 1  $aQuill, Nora.", "245 10 $aTale 1.")
    load(as_binary(numbered(1), numbered(2), double))
    load(as_binary(numbered(1, kind="dam"), numbered(2, kind="dam"), numbered(9, kind="dam")))
    assert current() == {"Tale 1"}
    load(as_binary(numbered(2), numbered(3, kind="dam")), options=["--complete", "--yes"])
    assert current() == {"Tale 2"}


def test_a_deleted_double_does_not_take_the_record_that_shares_its_isbn(load):
    load(as_binary(numbered(1, f"020    $a{ISBN}")))
    load(as_binary(numbered(2, f"020    $a{ISBN}", kind="dam")))
    assert current() == {"Tale 1"}


def test_only_a_file_with_hardly_any_books_is_asked_about(load):
    films = [numbered(n, kind="ngm") for n in range(100, 112)]
    load(as_binary(*films, *map(numbered, range(4))))
    load(as_binary(*(numbered(n, kind="dam") for n in range(1, 20))))
    assert current() == {"Tale 0"}
    with pytest.raises(CommandError, match="12 of 13 rows would be rejected"):
        load(as_binary(*films, numbered(1)))


def test_the_last_notice_for_a_product_counts(load):
    ebb, flow = product(), product(isbn=OTHER_ISBN, name="Flow")
    deletions = [product(isbn=isbn, notification="05", name="") for isbn in (ISBN, OTHER_ISBN)]
    load(message(ebb, flow), message(*deletions), message(flow))
    assert current() == {"Flow"}
    load(message(ebb))
    assert current() == {"Ebb", "Flow"}


@pytest.mark.parametrize("is_zipped", [False, True])
def test_files_of_any_name_are_found_in_a_folder_or_a_zip(site, tmp_path, is_zipped):
    files = {
        "export.001": as_binary(numbered(1)),
        "records.xml": as_xml(numbered(2)),
        "feed": RELEASE_2,
        "export.mrc.part": as_binary(numbered(3)),
        "settings.xml": b"<settings><record>1</record></settings>",
    }
    path = tmp_path / "box"
    if is_zipped:
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)
    else:
        path.mkdir()
        for name, data in files.items():
            (path / name).write_bytes(data)
    found = import_paths(path, "--no-rebuild")
    assert {file["name"] for file in found} == {"export.001", "records.xml", "feed"}
    assert len(current()) == 3


def test_a_packed_file_that_is_too_large_is_refused(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    padded = numbered(1, "500    $a" + "note " * 1000)
    with pytest.raises(CommandError, match="at most 1 MB"):
        load(gzip.compress(as_binary(padded) * 500))


def test_the_admins_preview_reads_only_the_start(operator):
    start = as_binary(*(numbered(n, "520    $a" + "word " * 1000) for n in range(400)))
    upload = SimpleUploadedFile("export.dat", start + b"x" * 9_000_000)
    preview = operator.post("/admin/imports/import/add/", {"tables": upload}).url
    assert "<td>Tale 1</td>" in operator.get(preview).text
    operator.post(preview)
    run_jobs()
    assert "a record of more than 8 MB" in operator.get(preview).text
    assert not Book.objects.exists()


def test_the_admin_imports_onix(operator):
    upload = SimpleUploadedFile("feed.txt", RELEASE_2)
    preview = operator.post("/admin/imports/import/add/", {"tables": upload}).url
    operator.post(preview)
    run_jobs()
    assert Book.objects.get().description == "A café shuts.\nWhy?"
