import pytest

from catalog.books import writes
from catalog.books.codes import normalise_code
from catalog.books.languages import language_code
from catalog.books.models import Book, Edition
from catalog.imports.reading import cells, facts
from catalog.jobs.models import Job
from catalog.ratings.models import Rating
from catalog.ratings.writes import rate
from tests.support.data import book, catalog_rows, import_files, outcomes, table

ONE, TWO, THREE = "0486424499", "0140449132", "0441013597"
NAMING = ["ISBN", "Title", "Author"]
FACTS = {
    "Subtitle": "A Voyage",
    "Contributors": "Reed, Omar [translator]",
    "Other titles": "La Marée; Die Flut",
    "Pages": "xii, 312 p.",
    "Language": "French",
    "Audience": "Young adult",
    "Format": "Large print hardcover",
    "Call number": "FIC VAL",
    "Class numbers": "823.92|FIC014000",
    "Subjects": "Sea--Fiction; Sea -- Fiction",
    "Stock": "3",
}


def notes():
    return " ".join(Job.objects.filter(kind="import").latest("id").result["notes"])


def credits(of):
    return [(each.author.name, each.role) for each in of.contributions.all()]


def test_facts_are_stored_and_blank_cells_leave_them(site):
    file = table([*NAMING, *FACTS], (ONE, "The Tide", "Vale, Mira", *FACTS.values()))
    import_files(file)
    before = catalog_rows()
    assert outcomes(*import_files(file)) == (0, 0, 1, 0)
    import_files(table(NAMING, (ONE, "The Tide: A Voyage", "Vale, Mira")))
    assert catalog_rows() == before
    tide = Book.objects.get()
    assert (tide.title, tide.other_title_list) == ("The Tide: A Voyage", ["La Marée", "Die Flut"])
    assert (tide.pages, tide.language, tide.audience) == (312, "fr", "teens")
    assert (tide.format, tide.call_number, tide.is_available) == ("large-print", "FIC VAL", True)
    assert (tide.class_numbers, tide.subjects) == ("823.92; FIC014000", "Sea -- Fiction")
    assert credits(tide) == [("Mira Vale", "author"), ("Omar Reed", "translator")]


def test_the_operators_edits_win_and_other_blanks_are_filled(site):
    header = [*NAMING, "Pages", "Language", "Call number", "Stock"]
    import_files(table(header, (ONE, "Tide", "Mira Vale", 100, "en", "", 1)))
    tide = book("Tide")
    tide.pages, tide.language, tide.is_available = 250, "", False
    writes.save_edited_book(tide)
    import_files(table(header, (ONE, "Tide", "Mira Vale", 101, "en", "F VAL", 2)))
    stored = Book.objects.values_list("pages", "language", "call_number", "is_available")
    assert stored.get() == (250, "", "F VAL", False)


def test_a_long_list_of_people_is_kept_and_a_corrected_one_replaces_it(site):
    people = [f"{given} {name}" for given in ("Mira", "Milo", "Omar") for name in ("Vale", "Reed")]
    people += [f"Edith {letter}allowfield-Thorne" for letter in "BCDFGHMPRSTW"]
    import_files(table(NAMING, (ONE, "Tales", "/".join(people))))
    assert credits(book("Tales")) == [(name, "author") for name in people]
    import_files(table(NAMING, (ONE, "Tales", "Mira Vale")))
    assert (book("Tales").author.name, credits(book("Tales"))) == ("Mira Vale", [])


@pytest.mark.parametrize("author", ["Mira Vale", ""])
def test_every_isbn_in_a_cell_leads_to_one_book(site, author):
    import_files(
        table(
            NAMING,
            (f"{ONE} (pbk.); 9780140449136", "Tide", author),
            (f"{THREE} {TWO}", "Tide", author),
        ),
        table(["Patron", "ISBN"], (1, THREE), (2, f"{TWO}, {ONE}")),
    )
    tide = Book.objects.get()
    assert {each.code for each in tide.editions.all()} == {ONE, TWO, THREE}
    assert (tide.isbn, tide.ratings.votes().count()) == (ONE, 2)


def test_the_isbn_of_a_set_does_not_join_or_lose_its_volumes(site):
    rows = [(f"{ONE}; {TWO}", "Ebb", "Mira Vale"), (f"{ONE}; {THREE}", "Flow", "Mira Vale")]
    assert outcomes(*import_files(table(NAMING, *rows))) == (2, 0, 0, 0)
    assert (book("Ebb").isbn, book("Flow").isbn) == (ONE, THREE)
    assert "line 3: an earlier row gives this ISBN another title" in notes()


def test_a_damaged_isbn_is_reported_and_its_book_is_kept(site):
    import_files(table(NAMING, ("9.78049E+12", "Tide", "Mira Vale")))
    assert book("Tide").isbn == ""
    assert "line 2: a spreadsheet rounded the ISBN" in notes()


@pytest.mark.parametrize("author", ["Mira Vale", ""])
def test_importing_again_mends_a_false_isbn(site, reader, author):
    import_files(table(NAMING, (THREE, "Tide", author)), table(["Patron", "ISBN"], (1, THREE)))
    false = normalise_code(cell := f"{ONE}; {TWO}")
    Edition.objects.update(code=false)
    Rating.objects.update(code=false)
    Book.objects.update(isbn=false)
    rate(reader, tide := book("Tide"), 8)
    import_files(table(NAMING, (cell, "Tide", author)), table(["Patron", "ISBN"], (1, cell)))
    assert Book.objects.values_list("id", "isbn").get() == (tide.id, ONE)
    assert set(Edition.objects.values_list("code", flat=True)) == {ONE, TWO}
    assert Rating.objects.count() == tide.ratings.votes().count() == 2


def test_a_book_with_no_author_or_isbn_takes_on_its_record(site):
    import_files(table(["Title", "Author"], ("Atlas", "")))
    import_files(table(["Record", "Title", "Author"], (1, "Atlas", ""), (2, "Atlas", "")))
    assert sorted(each.editions.count() for each in Book.objects.all()) == [1, 2]


def test_loans_find_their_books_by_barcode_whichever_comes_first(site):
    loans = table(
        ["Card number", "Surname", "Barcode"], (5, "Okafor", "2"), (6, "Okafor", "3 0001 555")
    )
    copies = table(
        ["Record", "Title", "Author", "Barcode", "Available"],
        (1, "Ebb", "Mira Vale", "002", "no"),
        (1, "Ebb", "Mira Vale", "003", "yes"),
        (2, "Flow", "Mira Vale", "30001555; 30001556", 0),
    )
    import_files(loans)
    import_files(copies)
    assert dict(Rating.objects.values_list("reader__external_id", "book__title")) == {
        "5": "Ebb",
        "6": "Flow",
    }
    assert dict(Book.objects.values_list("title", "is_available")) == {"Ebb": True, "Flow": False}
    assert "Okafor" not in str(catalog_rows())
    assert outcomes(*import_files(copies.replace("yes", "no"))) == (0, 2, 1, 0)
    assert book("Ebb").is_available is False


def test_a_corrected_title_takes_along_the_copies_that_are_no_longer_listed(site):
    header = ["Record", "Title", "Author", "Barcode"]
    import_files(table(header, (1, "Ebbb", "Mira Vale", "10; 11")))
    import_files(table(header, (1, "Ebb", "Mira Vale", "10")))
    assert (Book.objects.get().title, book("Ebb").editions.count()) == ("Ebb", 3)


def test_a_shops_barcodes_may_be_isbns(site):
    import_files(table(["Barcode", "Title", "Author"], ("9780486424491", "Tide", "Mira Vale")))
    assert book("Tide").isbn == ONE


@pytest.mark.parametrize(
    ("read", "cases"),
    [
        (language_code, {"fre": "fr", "deu": "de", "en-US": "en", "Français": "fr", "grc": "grc"}),
        (language_code, {"anglais": "en", "日本語": "ja", "spa; eng": "es", "nor": "no"}),
        (language_code, {"und": "", "n/a": "", "12": "", "": "", "NaN": "", "Lao": "lo"}),
        (facts.pages, {"312.0": 312, "1,024": 1024, "0": None, "1 vol. (96 p.)": 96, "x": None}),
        (facts.yes_or_no, {"Out of stock": False, "-1": False, "2 of 3": True, "TRUE": True}),
        (facts.yes_or_no, {"Not available": False, "instock": True, "": None, "ask": None}),
        (facts.audience, {"8-12": "children", "14+": "teens", "Adult": "adults", "any": ""}),
        (facts.book_format, {"Audio CD": "audio", "E-book": "ebook", "Paperback": "print"}),
        (cells.year, {"9/16/06": 2006, "19990408": 1999, "38976": 2006, "c1987.": 1987}),
    ],
)
def test_cells(read, cases):
    assert {cell: read(cell) for cell in cases} == cases


@pytest.mark.parametrize("cell", ["30,001,555", "30.001.555", "３０００１５５５", "30001555.0"])
def test_a_barcode_is_the_same_however_a_spreadsheet_shows_it(site, cell):
    copies = table(["Title", "Author", "Barcode"], ("Ebb", "Mira Vale", "30001555"))
    import_files(copies, table(["Patron", "Barcode"], (5, cell)))
    assert Rating.objects.get().book == book("Ebb")
