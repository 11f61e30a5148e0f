import csv
from datetime import date

import pytest
from stdnum import isbn

from catalog.books.codes import normalise_code
from catalog.books.models import Edition
from catalog.core.dates import DateReader
from catalog.ratings.models import Rating
from tests.catalog.imports.test_facts import notes
from tests.support.data import books_file, code, import_files, import_paths, outcomes, table

DAY = date(2024, 3, 4)


def loans(*days, header="Date"):
    return table(["Patron", "ISBN", header], *[(at, code(0), day) for at, day in enumerate(days)])


def finished():
    return list(Rating.objects.order_by("id").values_list("finished_on", flat=True))


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-03-04", "2024/3/4", "2024-03-04T23:10:00.5-05:00", "2024-03-04 09:00:00 UTC"],
        *["20240304", "20240304101500", "2024年3月4日", "04.03.2024", "4. 3. 2024 10:00"],
        *["4-Mar-24", "March 4th, 2024", "Mon, 04 Mar 2024 10:00:00 GMT", "4 mars 2024"],
        *["4. März 2024", "Mar 4, 2024 1:05 PM", "2024-Mar-04", "Mon Mar  4 10:00:00 2024"],
        *["45355", "45355.75", "45355,75", "1709553600", "1709553600000", "1709553600.0"],
    ],
)
def test_spellings(cell):
    assert DateReader([cell]).one(cell) == DAY


@pytest.mark.parametrize("days", [("04/03/2024", "25/03/2024"), ("3/4/24 1:00 PM", "3/25/24")])
def test_the_whole_column_decides_which_is_the_month(site, days):
    import_files(loans(*days))
    assert finished() == [DAY, date(2024, 3, 25)]


def test_dates_in_doubt_are_reported_and_a_later_import_adds_them(site):
    import_files(loans("04/03/2024", "soon"))
    assert finished() == [None, None]
    assert "line 2: the dates do not show which is the day" in notes()
    assert "line 3: the date is not" in notes()
    assert outcomes(*import_files(loans("2024-03-04", ""))) == (0, 1, 1, 0)
    import_files(loans("", ""))
    assert finished() == [DAY, None]


def test_a_due_date_is_not_the_loans(site):
    import_files(loans("2024-03-04", header="Date due"))
    assert finished() == [None]


def test_a_book_borrowed_again_keeps_its_first_day_and_its_last(site):
    header = ["Patron", "ISBN", "Issue date"]
    editions = books_file(("Tide", "Mira Vale"), ("Tide", "Mira Vale"))
    import_files(editions, table(header, (1, code(0), "2024-03-04"), (1, code(0), "2023-05-06")))
    import_files(table(header, (1, code(0), "2022-01-02"), (1, code(1), "2023-01-01")))
    import_files(table(header, (1, code(1), "2021-01-01")))
    dates = Rating.objects.votes().values_list("started_on", "finished_on")
    assert dates.get() == (date(2022, 1, 2), DAY)


def test_a_real_library_imports_with_no_option(site, shared):
    folder = shared / "data/library"
    reports = import_paths(folder, "--no-rebuild")
    assert [each["rejected"] for each in reports] == [0, 0]
    stored = {code: rest for code, *rest in Edition.objects.values_list("code", "book", "title")}
    holders = {}
    with (folder / "catalog.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            for number in filter(isbn.is_valid, row["ISBN"].split(";")):
                its_book = stored[f"library:{row['Record']}"][0]
                holders.setdefault(normalise_code(number), set()).add(its_book)
    # A few, such as those of sets, are on several books.
    assert len(holders) > 18_000
    assert [each for each, books in holders.items() if stored[each][0] not in books] == []

    days = {}
    with (folder / "loans.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            key = row["Patron"], f"library:{row['Record']}"
            days.setdefault(key, []).append(date.fromisoformat(row["Date"]))
    fields = ("reader__external_id", "code", "started_on", "finished_on")
    linked = Rating.objects.exclude(book=None).values_list(*fields)
    assert {(reader, code): (first or last, last) for reader, code, first, last in linked} == {
        key: (min(each), max(each)) for key, each in days.items()
    }
