"""Small files and catalogs for tests."""

import csv
import io
import json
import tempfile
from pathlib import Path

import openpyxl
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.management import call_command

from catalog.books.models import Book
from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.reader_imports.importing import start_import
from catalog.readers.models import Reader

PASSWORD = "a long passphrase"
BOOKS = ["ISBN", "Book-Title", "Book-Author", "Year-Of-Publication", "Publisher"]
RATINGS = ["User-ID", "ISBN", "Book-Rating"]
USERS = ["User-ID", "Location", "Age"]


def table(header, *rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows])
    return text.getvalue()


def code(number):
    return f"B{number:09}"


def books_file(*books):
    """Each book is (title, author) or (title, author, year), and gets code(its position)."""
    rows = [(code(at), *[*book, 2000][:3], "Test Press") for at, book in enumerate(books)]
    return table(BOOKS, *rows)


def ratings_file(*ratings):
    """Each rating is (reader, the book's position, score)."""
    return table(RATINGS, *[(reader, code(book), score) for reader, book, score in ratings])


def import_files(*contents, public=True, rebuild=False, options=()):
    """Run import_csv on files with these contents, and return the report of each."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"{at}.csv" for at in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        flags = ["--public-readers"] * public + ["--no-rebuild"] * (not rebuild)
        return import_paths(*paths, *flags, *options)


def import_paths(*arguments):
    output = io.StringIO()
    call_command("import_csv", *map(str, arguments), "--json", stdout=output, stderr=io.StringIO())
    files = json.loads(output.getvalue())["files"]
    for file in files:
        assert sum(outcomes(file)) == file["rows"]
    return files


def outcomes(file):
    return file["created"], file["updated"], file["unchanged"], file["rejected"]


def rebuild():
    call_command("rebuild", stdout=io.StringIO())


def book(title):
    return Book.objects.get(title=title)


def account(username, visibility="followers", is_invited=True):
    """Unless it was invited, it is a stranger's, and has no standing."""
    reader = Reader.objects.create_user(username, PASSWORD, visibility)
    reader.is_invited = is_invited
    reader.save(update_fields=["is_invited"])
    return reader


def catalog_rows():
    """Everything that an import may write."""
    names = "books.Author books.Book books.Edition readers.Reader readers.Source ratings.Rating"
    models = map(apps.get_model, [*names.split(), "site.Revision"])
    return {model.__name__: list(model.objects.order_by("id").values()) for model in models}


def titles(response):
    assert response.status_code == 200, response.content
    return [each.get("book", each)["title"] for each in response.json()["results"]]


def run_jobs():
    """What a worker would do."""
    for job in Job.objects.unfinished().order_by("id"):
        queue.run(job.id)


def upload_library(reader, content, name="export.csv"):
    """Import it, and return the upload with its report."""
    data = content.encode() if isinstance(content, str) else content
    upload = start_import(reader, ContentFile(data, name))
    queue.run(upload.job_id)
    upload.refresh_from_db()
    assert upload.job.status == "done", upload.job.error
    return upload


def workbook(*sheets):
    made, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = made.create_sheet()
        for row in rows:
            sheet.append(row)
    made.save(file)
    return file.getvalue()
