import io

from django.core.management import call_command

from catalog.books.models import Book
from catalog.ratings.models import Rating
from catalog.ratings.writes import rate, update_rating
from catalog.readers.models import Reader
from tests.catalog.imports.test_facts import FACTS
from tests.support.data import (
    RATINGS,
    account,
    book,
    import_files,
    import_paths,
    table,
    upload_library,
)

BOOKS = table(
    ["ISBN", "Book-ID", "Title", "Author", "Year", "Subjects"],
    ("0486424499", "a", "=SUM(1)", "Ann Author", 1999, "Maths"),
    ("", "b", "Emma (Novels, #4)", "Jane Austen", 1815, ""),
)


def export(folder, *options):
    call_command("export_csv", folder, *options, stdout=io.StringIO())
    return "".join(path.read_text() for path in folder.iterdir())


def test_an_export_imports_again_and_holds_no_account(site, reader, tmp_path):
    def contents():
        books = Book.objects.in_catalog().values_list(
            "title", "author__name", "isbn", "year", "volume", "subjects"
        )
        ratings = Rating.objects.exclude(code=None).values_list(
            "reader__external_id", "book__title", "score"
        )
        return set(books), set(ratings)

    ratings = table(["User-ID", "Book-ID", "Book-Rating"], (1, "a", 8), (1, "b", 0))
    import_files(BOOKS, ratings, table(RATINGS, (2, "0140449132", 3)), "User-ID,Age\n1,40")
    rate(reader, book("Emma"), 9)
    upload_library(reader, "Title,Author,My Rating\nMy Diary,Me,5")
    before, text = contents(), export(tmp_path / "out")
    assert "'=SUM(1)" in text and "ann," not in text and "My Diary" not in text
    assert f"ann,BOOKREC{book('Emma').id},9" in export(tmp_path / "own", "--accounts")

    Reader.objects.all().delete()
    Book.objects.all().delete()
    import_paths(tmp_path / "out", "--no-rebuild")
    assert contents() == before and Reader.objects.get(external_id="1").age == 40


def test_an_export_of_accounts_holds_nothing_that_they_keep_to_themselves(shop, tmp_path):
    shown = account("shown", "public")
    for reader in (shown, account("hermit", "private"), account("departed", "public")):
        rate(reader, book("Emma"), 9)
    update_rating(shown, book("Dune"), score=3, is_private=True)
    Reader.objects.filter(username="departed").update(is_active=False)
    text = export(tmp_path / "out", "--accounts")
    assert "hermit" not in text and "departed" not in text
    ratings = (tmp_path / "out/Ratings.csv").read_text().splitlines()
    assert ratings[1:] == [f"shown,{book('Emma').isbn},9"]


def test_an_export_closes_the_files_that_it_replaces_and_removes_only_its_own(shop, tmp_path):
    (folder := tmp_path / "out").mkdir()
    (folder / "Details.csv").write_text("Room,Key\n")
    (folder / "To-Read.csv").write_text("User-ID,ISBN\n1,0486424499\n")
    (folder / "Ratings.csv").touch()
    (folder / "Ratings.csv").chmod(0o644)
    Book.objects.update(series="")
    export(folder)
    assert (folder / "Details.csv").read_text() == "Room,Key\n"
    assert not (folder / "To-Read.csv").exists()
    assert (folder / "Ratings.csv").stat().st_mode & 0o077 == 0


def test_an_export_keeps_facts_credits_copies_and_dates(site, tmp_path):
    def contents():
        hidden = {"id", "author_id", "revision"}
        books = {
            each.title: (
                {name: v for name, v in vars(each).items() if name not in {*hidden, "_state"}},
                list(each.contributions.values_list("author__name", "role")),
                {e.code for e in each.editions.all() if "BOOKREC" not in e.code},
            )
            for each in Book.objects.all()
        }
        fields = ("reader__external_id", "book__title", "started_on", "finished_on")
        return books, set(Rating.objects.values_list(*fields))

    header = ["Record", "Barcode", "ISBN", "Title", "Author", *FACTS]
    facts = FACTS | {"Other titles": "Tide; or, Time\nFlut; Ebbe"}
    blank = [""] * len(FACTS)
    rows = [
        (1, "70; 71", "0486424499", "The Tide", "Vale, Mira", *facts.values()),
        (2, "", "0140449132; 0441013597", "Atlas", "", *blank),
        (3, "", "", "Tales", "Reed, Omar, editor", *blank),
        (4, "", "", "Gone", "Mira Vale", *blank),
    ]
    loans = table(["Patron", "Barcode", "Date"], (5, 70, "2024-01-02"), (5, 70, "2024-05-06"))
    import_files(table(header, *rows), loans)
    import_files(table(header, *rows[:3]), options=["--complete"])
    before = contents()
    export(tmp_path / "out")
    Reader.objects.all().delete()
    Book.objects.all().delete()
    import_paths(tmp_path / "out", "--no-rebuild")
    assert contents() == before and book("Gone").is_withdrawn
