"""Nothing is dropped unannounced, and an import that would be of little use asks first."""

import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from catalog.books.models import Book
from catalog.imports.reading.containers import HEAD_BYTES
from catalog.jobs.models import Job
from catalog.ratings.models import Rating
from tests.support.data import (
    RATINGS,
    catalog_rows,
    code,
    import_files,
    run_jobs,
    table,
)

ADD = "/admin/imports/import/add/"
CATALOG = table(["Book-ID", "Title", "Author", "Shelf"], (900, "Low Tide", "Ada Fenn", "A3"))
LOANS = table(["Patron", "Book-ID"], (1, 900), (2, 900))
STRANGE = table(["Wer", "Was"], ("ann", "x"), ("bob", "y"))


def run(*arguments):
    output, errors = io.StringIO(), io.StringIO()
    call_command("import_csv", *map(str, arguments), "--no-rebuild", stdout=output, stderr=errors)
    return output.getvalue(), errors.getvalue()


def preview_of(operator, **contents):
    files = [
        SimpleUploadedFile(f"{name}.csv", text.encode() if isinstance(text, str) else text)
        for name, text in contents.items()
    ]
    return operator.post(ADD, {"tables": files}).url


def refusal_of(*contents, options=()):
    before = catalog_rows()
    with pytest.raises(CommandError, match="--yes") as refusal:
        import_files(*contents, options=options)
    assert catalog_rows() == before and not Job.objects.filter(finished_at=None)
    return str(refusal.value)


@pytest.mark.parametrize("is_zipped", [False, True])
def test_the_command_names_the_columns_and_files_that_it_leaves_out(site, tmp_path, is_zipped):
    contents = {"books.csv": CATALOG, "loans.ods": "x", "read-me.txt": "Hello.", ".hidden": ""}
    path = tmp_path / "given"
    if is_zipped:
        with zipfile.ZipFile(path, "w") as archive:
            for name, text in contents.items():
                archive.writestr(name, text)
    else:
        path.mkdir()
        for name, text in contents.items():
            (path / name).write_text(text)
    output, errors = run(path, "--json")
    report = json.loads(output)
    assert report["files"][0]["left_out_columns"] == ["Shelf"]
    assert [file["name"] for file in report["left_out_files"]] == ["loans.ods", "read-me.txt"]
    assert "left out: Shelf." in errors and "loans.ods is left out" in errors


def test_the_admin_asks_before_it_passes_over_a_table(operator):
    address = preview_of(operator, books=CATALOG, strange=STRANGE)
    page = operator.get(address)
    assert "will be left out: Shelf." in page.text and "All of this file" in page.text
    nothing = {"column-1-0": "", "column-1-1": ""}
    assert "strange.csv looks like a table" in operator.post(address, nothing).text
    assert not Job.objects.unfinished()
    operator.post(address, nothing | {"answered": "unread:strange.csv\r\n"})
    run_jobs()
    report = operator.get(address).text
    assert "strange.csv is left out" in report and "Every row is accounted for" not in report
    assert Book.objects.count() == 1


def test_loans_under_another_sources_name_are_refused_with_that_name(site):
    import_files(CATALOG, options=["--source", "town"])
    assert "(--source town)" in refusal_of(LOANS)
    assert import_files(LOANS, options=["--source", "town"])[0]["unmatched"] == 0


@pytest.mark.parametrize(
    ("header", "cause"), [("Barcode", "has a Barcode column"), ("ISBN", "are not ISBNs")]
)
def test_loans_by_unknown_barcodes_need_a_yes_and_end_in_a_warning(site, tmp_path, header, cause):
    loans = table(["Patron", header], (1, "399900000001"))
    assert cause in refusal_of(CATALOG, loans)
    (tmp_path / "loans.csv").write_text(loans)
    import_files(CATALOG)
    assert "Warning: loans.csv: 1 of 1 rows match no book" in run(tmp_path, "--yes")[1]


@pytest.mark.parametrize(("answer", "loans"), [("y\n", 2), ("\n", 0), ("", 0)])
def test_on_a_terminal_the_command_asks(site, monkeypatch, answer, loans):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    import_files(CATALOG, options=["--source", "town"])
    monkeypatch.setattr("sys.stdin", Terminal(answer))
    if loans:
        import_files(LOANS)
    else:
        refusal_of(LOANS)
    assert Rating.objects.count() == loans


def test_loans_may_come_before_their_books_and_sound_isbns_may_wait(site, tmp_path):
    (tmp_path / "loans.csv").write_text(LOANS)
    assert "The catalog is empty" in run(tmp_path)[1]
    import_files(CATALOG)
    assert Rating.objects.filter(book__title="Low Tide").count() == 2
    assert import_files(table(RATINGS, (1, "0486424499", 8)))[0]["unmatched"] == 1


def test_a_file_whose_rows_are_mostly_rejected_needs_a_yes(site):
    rows = [(reader, "9.78049E+12", 8) for reader in range(10)]
    ratings = table(RATINGS, (1, code(0), 8), *rows)
    assert "10 of 11 rows would be rejected" in refusal_of(ratings)
    assert import_files(ratings, options=["--yes"])[0]["created"] == 1


def test_a_job_that_has_a_question_returns_to_its_preview_with_the_choices_made(operator):
    import_files(CATALOG, options=["--source", "town"])
    many = table(["Patron", "Book-ID"], *[(f"{at:060}", 900) for at in range(HEAD_BYTES // 60)])
    address = preview_of(operator, loans=many)
    operator.post(address, {"source": "village"})
    run_jobs()
    page = operator.get(address).text
    assert "the source “town” has such ids" in page and 'value="village"' in page
    assert "--source" not in page and not Rating.objects.exists()
    operator.post(address, {"source": "town"})
    run_jobs()
    report = operator.get(address).text
    assert "Every row is accounted for" in report and "resumed" not in report


@pytest.mark.parametrize("due", ["2026-01-21", "2026/01/21", "20260121"])
def test_a_due_date_that_passes_for_an_isbn_is_left_out(site, due):
    loans = table(["Patron", "Barcode", "Due"], (1, "399900000001", due))
    assert import_files(loans)[0]["left_out_columns"] == ["Due"]


NUMBERED = table(range(4), ("0306406152", "Low Tide", "Ada Fenn", 1999))


@pytest.mark.parametrize("keys", [("0", "1", "2"), ("1", "2", "3"), ("#1", "#2", "#3")])
def test_numbers_for_headers_never_shift_the_columns(site, keys):
    names = ("ISBN", "Title", "Author")
    import_files(NUMBERED, options=[f"--column={k}={n}" for k, n in zip(keys, names, strict=True)])
    stored = Book.objects.values_list("isbn", "title", "author__name").get()
    assert stored == ("0306406152", "Low Tide", "Ada Fenn")


def test_a_number_that_may_be_a_header_or_a_position_is_refused(site):
    with pytest.raises(CommandError, match="a header or a position"):
        import_files(NUMBERED, options=["--column=1=Title", "--column=2=Author"])


def test_a_data_sets_ratings_are_not_pointed_at_another_sources_books(site, tmp_path):
    import_files(CATALOG)
    (tmp_path / "ratings.csv").write_text(table(["user_id", "book_id", "rating"], (1, 900, 4)))
    errors = run(tmp_path, "--source", "goodbooks")[1]
    assert "Import their books." in errors and "--source library" not in errors
