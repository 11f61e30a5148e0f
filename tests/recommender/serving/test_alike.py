"""Audiences, and books that the build lacks, in books like this and in For you."""

import pytest

from catalog.books import writes
from catalog.books.models import Author, Book
from catalog.ratings.writes import rate
from catalog.workflows.adding import add_book, cite
from tests.recommender.serving.test_lists import similar
from tests.support.data import account, book, code, import_files, ratings_file, table

CATALOG = [
    ("Small Dragon", "Kit Young", "Dragons -- Juvenile fiction", ""),
    ("Small Knight", "Kit Young", "", ""),
    ("Dragon War", "Max Grim", "Dragons -- Fiction", ""),
    ("Ash and Bone", "Max Grim", "Wizards -- Fiction", ""),
    ("Hives", "Bea Keeper", "Beekeeping", ""),
    ("Loaves", "Al Baker", "Bread", "Sourdough starters, rye flour, kneading and crusts."),
    ("Tides (Coast, #1)", "Sal Marsh", "", ""),
    ("Inland", "Sal Marsh", "", ""),
    *[(f"Filler {at}", f"Ann Other{at}", "", "") for at in range(12)],
]


@pytest.fixture
def family(site):
    """Parents have read both books about dragons and the knight. The fillers are popular."""
    rows = [(code(at), *row) for at, row in enumerate(CATALOG)]
    ratings = [(reader, at, 8) for reader in range(4) for at in range(3)]
    ratings += [(100 * at + reader, at, 9) for at in range(8, 20) for reader in range(6)]
    books = table(["ISBN", "Title", "Author", "Subjects", "Description"], *rows)
    import_files(books, ratings_file(*ratings), rebuild=True)


def for_you(api):
    entries = api.get("/api/v1/me/recommendations/").json()["results"]
    return {each["book"]["title"]: each["reason"] for each in entries}


def test_childrens_and_adults_books_stay_apart_unless_the_reader_reads_both(family, api, api_as):
    assert similar(api, "Small Dragon") == {"Small Knight": "readers"}
    assert similar(api, "Dragon War") == {"Ash and Bone": "author"}
    child, adult = account("child"), account("adult")
    rate(child, book("Small Dragon"), 8)
    assert {"Small Knight", "Dragon War", "Hives"} & {*for_you(api_as(child))} == {"Small Knight"}
    rate(adult, book("Dragon War"), 8)
    assert not {"Small Dragon", "Small Knight"} & {*for_you(api_as(adult))}
    rate(adult, book("Small Dragon"), 8)
    assert {"Small Knight", "Ash and Bone"} <= {*for_you(api_as(adult))}


def test_a_book_that_is_newer_than_the_build_has_neighbours(family, api, api_as, reader):
    for new in (
        Book(title="Swarms", subjects="Beekeeping"),
        Book(title="Crumb", description="On kneading rye flour, and on sourdough starters."),
        Book(title="Ebb", author=Author.objects.get(name="Sal Marsh"), series="Coast", volume=2),
        Book(title="Wyrm", subjects="Dragons -- Juvenile fiction"),
    ):
        writes.save_edited_book(new)
    assert similar(api, "Swarms") == {"Hives": "subjects"}
    assert similar(api, "Crumb") == {"Loaves": "description"}
    assert list(similar(api, "Ebb").items()) == [("Tides", "series"), ("Inland", "author")]
    assert similar(api, "Wyrm") == {"Small Dragon": "subjects"}

    rate(reader, book("Filler 0"), 8)
    rate(reader, book("Swarms"), 10)
    first = dict(list(for_you(api_as(reader)).items())[:2])
    assert first["Hives"] == "Because you gave Swarms five stars · similar subject"
    suggested = api.get(f"/api/v1/suggestions/?books={book('Swarms').id}").json()["results"]
    assert suggested[0]["book"]["title"] == "Hives"


def test_a_readers_own_added_book_shapes_their_list_and_nobody_elses(family, api, api_as, reader):
    added, _ = add_book(reader, cite("Secret Shore", "Sal Marsh", "", None))
    rate(reader, added, 8)
    found = for_you(api_as(reader))
    assert set(list(found)[:2]) == {"Tides", "Inland"}
    assert found["Inland"] == "Because you gave Secret Shore four stars · same author"
    assert "Secret Shore" not in api.get(f"/api/v1/suggestions/?books={added.id}").text

    rate(reader, added, 1)
    found = for_you(api_as(reader))
    assert set(list(found)[-2:]) == {"Tides", "Inland"}
    assert not any("Secret Shore" in reason for reason in found.values())
