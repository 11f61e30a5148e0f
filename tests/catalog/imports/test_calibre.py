import sqlite3
import zipfile
from contextlib import closing

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError

from catalog.books.models import Book
from catalog.jobs.models import Job
from catalog.ratings.models import Rating
from tests.support.data import book, code, import_files, import_paths, outcomes, upload_library

LIBRARY = f"""
CREATE TABLE books (id INTEGER PRIMARY KEY, title, pubdate, series_index, uuid);
CREATE TABLE authors (id INTEGER PRIMARY KEY, name);
CREATE TABLE books_authors_link (id INTEGER PRIMARY KEY, book, author);
CREATE TABLE tags (id INTEGER PRIMARY KEY, name);
CREATE TABLE books_tags_link (id INTEGER PRIMARY KEY, book, tag);
CREATE TABLE series (id INTEGER PRIMARY KEY, name);
CREATE TABLE books_series_link (id INTEGER PRIMARY KEY, book, series);
CREATE TABLE languages (id INTEGER PRIMARY KEY, lang_code);
CREATE TABLE books_languages_link (id INTEGER PRIMARY KEY, book, lang_code);
CREATE TABLE identifiers (id INTEGER PRIMARY KEY, book, type, val);
CREATE TABLE comments (id INTEGER PRIMARY KEY, book, text);
CREATE TABLE data (id INTEGER PRIMARY KEY, book, format);
CREATE TABLE custom_columns (id INTEGER PRIMARY KEY, label, datatype);
CREATE TABLE custom_column_4 (id INTEGER PRIMARY KEY, book, value);
INSERT INTO books VALUES (1, 'Reeds', '1998-12-31 23:00:00+00:00', 2.0, 'a'),
    (2, 'Kelp', '0101-01-01 00:00:00+00:00', 1.0, 'b'), (3, 'Daily News', NULL, 1.0, 'c');
INSERT INTO authors VALUES (1, 'Al Roe'), (2, 'Moss| Una'), (3, 'Unknown'), (4, 'calibre');
INSERT INTO books_authors_link VALUES (1, 1, 2), (2, 1, 1), (3, 2, 3), (4, 3, 4);
INSERT INTO tags VALUES (1, 'Fantasy'), (2, 'Marshes');
INSERT INTO books_tags_link VALUES (1, 1, 1), (2, 1, 2);
INSERT INTO series VALUES (1, 'Wetlands');
INSERT INTO books_series_link VALUES (1, 1, 1);
INSERT INTO languages VALUES (1, 'fra');
INSERT INTO books_languages_link VALUES (1, 1, 1);
INSERT INTO identifiers VALUES (1, 1, 'goodreads', '1234567'), (2, 1, 'isbn', '{code(1)}');
INSERT INTO comments VALUES (1, 1, '<div><p>Mud &amp; <b>water</b>.</p><p>More.</p></div>');
INSERT INTO data VALUES (1, 1, 'EPUB'), (2, 2, 'M4B');
INSERT INTO custom_columns VALUES (4, 'pages', 'int');
INSERT INTO custom_column_4 VALUES (1, 1, 212);
"""


def library(folder, changes=""):
    path = folder / "metadata.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(LIBRARY + changes)
    return path


def test_a_library(site, tmp_path):
    [report] = import_paths(library(tmp_path, "PRAGMA journal_mode = WAL;"), "--no-rebuild")
    assert outcomes(report) == (2, 0, 0, 1)
    reeds, kelp = book("Reeds"), book("Kelp")
    assert (reeds.author_name, reeds.isbn, reeds.year) == ("Una Moss", code(1), 1999)
    assert reeds.contributions.count() == 2
    assert (reeds.series, reeds.volume, reeds.pages) == ("Wetlands", 2, 212)
    assert (reeds.subjects, reeds.language, reeds.format) == ("Fantasy; Marshes", "fr", "ebook")
    assert reeds.description == "Mud & water.\nMore."
    assert (kelp.author, kelp.year, kelp.volume, kelp.format) == (None, None, None, "audio")


def test_it_is_found_in_a_folder_and_in_a_zip_of_one(site, tmp_path):
    folder = tmp_path / "Library"
    folder.mkdir()
    (folder / "full-text-search.db").write_bytes(b"SQLite format 3\0")
    with zipfile.ZipFile(tmp_path / "library.zip", "w") as archive:
        archive.write(library(folder), "Library/metadata.db")
        archive.writestr("Library/Una Moss/Reeds (1)/Reeds.zip", "a book, as web pages")
    assert [outcomes(each) for each in import_paths(folder, "--no-rebuild")] == [(2, 0, 0, 1)]
    [again] = import_paths(tmp_path / "library.zip", "--no-rebuild")
    assert outcomes(again) == (0, 0, 2, 1)
    assert "Una Moss" not in str(Job.objects.latest("id").result)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("DROP TABLE books", "not the metadata.db"),
        (
            "DROP TABLE books; CREATE VIEW books AS WITH RECURSIVE endless (id) AS "
            "(SELECT 1 UNION ALL SELECT id + 1 FROM endless) SELECT id FROM endless",
            "not the metadata.db",
        ),
        ("ALTER TABLE tags ADD COLUMN huge AS (zeroblob(9))", "not as Calibre writes it"),
    ],
)
def test_nothing_in_a_database_is_run(site, tmp_path, changes, message):
    with pytest.raises(CommandError, match=message):
        import_paths(library(tmp_path, changes))
    assert not Book.objects.exists()


def test_a_database_that_was_cut_short(site, tmp_path):
    with pytest.raises(CommandError, match="damaged"):
        import_files(library(tmp_path).read_bytes()[:9000])


def test_a_reader_cannot_upload_a_database(reader, tmp_path):
    with pytest.raises(ValidationError, match="is a catalog"):
        upload_library(reader, library(tmp_path).read_bytes())


def test_the_csv_catalog(site):
    import_files(
        "authors,rating,isbn,identifiers,comments,tags,series,series_index,title,pubdate\n"
        f'Homer & Al Roe,5,9.78E+12,"google:x,isbn:{code(1)}",A **wet** tale\\.,"Sea, Mud",'
        "Wetlands,3.0,Reeds,2019-03-05T01:00:00+01:00\n"
        "Una Moss,,9.78E+12,,,,,1.0,Kelp,0101-01-01T00:00:00+00:00\n"
    )
    reeds, kelp = book("Reeds"), book("Kelp")
    assert (reeds.author_name, reeds.isbn, reeds.year, reeds.volume) == ("Homer", code(1), 2019, 3)
    assert (reeds.subjects, reeds.description) == ("Sea; Mud", "A wet tale.")
    assert (kelp.isbn, kelp.volume) == ("", None) and not Rating.objects.exists()
