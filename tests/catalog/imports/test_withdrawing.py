from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import CommandError

from catalog.books import writes
from catalog.books.models import Book, Listing
from catalog.ratings.writes import rate
from tests.support.data import book, catalog_rows, code, import_files, outcomes, table

TITLES = ["Ebb", "Flow", "Reef", "Surf", "Wake"]
HEADER = ["Record", "Title", "Author", "Stock"]


def catalog(*without):
    rows = [(at, title, "Mira Vale", 1) for at, title in enumerate(TITLES) if title not in without]
    return table(HEADER, *rows)


def complete(*files, options=()):
    return import_files(*files, options=["--complete", *options])


def withdrawn():
    return sorted(Book.objects.filter(is_withdrawn=True).values_list("title", flat=True))


def test_a_book_is_withdrawn_stays_on_shelves_and_comes_back(site, reader):
    import_files(catalog())
    rate(reader, book("Reef"), 8)
    import_files(catalog("Reef"))
    assert withdrawn() == []
    complete(catalog("Reef"))
    assert (withdrawn(), book("Reef").is_available) == (["Reef"], False)
    assert book("Reef").ratings.get().score == 8
    before = catalog_rows()
    complete(catalog("Reef"))
    assert catalog_rows() == before
    assert outcomes(*import_files(catalog())) == (0, 1, 4, 0)
    assert (withdrawn(), book("Reef").is_available) == ([], True)


def test_a_book_stays_while_another_source_lists_it(site):
    import_files(catalog())
    import_files(catalog("Ebb"), options=["--source", "shop"])
    complete(catalog("Ebb", "Flow"))
    assert withdrawn() == ["Ebb"]
    complete(catalog("Ebb", "Flow"), options=["--source", "shop"])
    assert withdrawn() == ["Ebb", "Flow"]


def test_withdrawing_most_books_must_be_confirmed(site):
    import_files(catalog())
    before, few = catalog_rows(), catalog(*TITLES[:3]) + "9,Gale,Mira Vale,1"
    with pytest.raises(CommandError, match="3 of the 5"):
        complete(few)
    assert catalog_rows() == before
    complete(few, options=["--yes"])
    assert withdrawn() == TITLES[:3]


@pytest.mark.parametrize(
    "row",
    ["2,,Mira Vale,1", "2,Reef, The,Mira Vale,1", '2,"Reef,Mira Vale,1', "2.1E+9,Reef,Mira Vale,1"],
)
def test_a_rejected_row_does_not_withdraw_its_book(site, row):
    import_files(catalog())
    [report] = complete(catalog("Reef", "Wake") + row + "\n5,Gale,Mira Vale,1\n")
    assert (report["rejected"], withdrawn()) == (1, ["Wake"])


def test_a_rejected_row_that_could_be_any_book_must_be_confirmed(site):
    import_files(catalog())
    with pytest.raises(CommandError, match="could not be read"):
        complete(catalog("Reef") + ",,Mira Vale,1\n")
    assert withdrawn() == []


def test_an_old_loan_does_not_keep_a_book_or_bring_it_back(site):
    loans = table(["Patron", "Record", "Title", "Author"], (7, 2, "Reef", "Mira Vale"))
    import_files(catalog())
    complete(catalog("Reef"), loans)
    import_files(loans)
    assert (withdrawn(), book("Reef").ratings.count()) == (["Reef"], 1)
    with pytest.raises(CommandError, match="needs a table of books"):
        complete(table(["Patron", "Record"], (7, 2)))


def test_a_catalog_of_isbns_is_the_same_with_or_without_its_loans(site):
    rows = [(code(at), title, "Mira Vale") for at, title in enumerate(TITLES)]
    header = ["ISBN", "Title", "Author"]
    import_files(table(header, *rows), table(["Patron", "ISBN"], (7, code(0))))
    complete(table(header, *rows[1:]))
    assert withdrawn() == ["Ebb"]


def test_what_the_operator_has_withdrawn_stays_so(site):
    import_files(catalog())
    reef = book("Reef")
    reef.is_withdrawn = True
    writes.save_edited_book(reef)
    complete(catalog())
    assert withdrawn() == ["Reef"]


def test_books_from_before_there_were_listings_can_be_withdrawn(site):
    import_files(catalog())
    Listing.objects.all().delete()
    import_module("catalog.books.migrations.0009_listings").list_stored_books(apps, None)
    complete(catalog("Surf"))
    assert withdrawn() == ["Surf"]
