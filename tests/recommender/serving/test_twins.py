"""A book that a reader has under another title or name is never offered to them."""

import pytest

from catalog.books.models import Book, Contribution
from catalog.books.writes import author_named
from catalog.ratings.writes import rate, update_rating
from catalog.readers import follows
from catalog.workflows.adding import cite, create_books
from tests.support.data import (
    account,
    book,
    books_file,
    import_files,
    ratings_file,
    rebuild,
    titles,
)

BOOKS = {
    "Nineteen Sixty-Two": "Nora Quill",
    "1962": "Nora Quill",
    "The Salt Road": "Ivo Marsh",
    "La route du sel": "Ivo Marsh",
    "Die Salzstraße": "Ivo Marsh",
    "Low Water: A Story of the Coast": "Ada Fenn",
    "Low Water": "Tom Lowe",
    "Two Tales": "Eva Stone",
    "Fog": "Eva Stone",
    "Frost": "Eva Stone",
    "Maps: The North": "Kim Vale",
    "Maps: The Sea": "Kim Vale",
    "Tide One (Tides, #1)": "Max Reed",
    "Tide Two (Tides, #2)": "Max Reed",
}
OTHER_TITLES = {
    "La route du sel": "The Salt Road",
    "Die Salzstraße": "Salt road",
    "Two Tales": "Fog\nFrost",
    "Tide One": "Gezeiten",
    "Tide Two": "Gezeiten",
}


@pytest.fixture
def offered(site, reader, api_as):
    """Everybody has read everything. It gives what Ann's personal lists hold."""
    ratings = [(who, at, 9) for who in range(6) for at in range(len(BOOKS))]
    import_files(books_file(*BOOKS.items()), ratings_file(*ratings))
    assert Book.objects.count() == len(BOOKS)
    for title, others in OTHER_TITLES.items():
        Book.objects.filter(title=title).update(other_titles=others)
    Contribution.objects.create(book=book("Low Water"), author=author_named("Ada Fenn"), position=1)
    Contribution.objects.create(book=book("Fog"), author=author_named("Bo Ash"), role="translator")
    follows.follow(reader, bob := account("bob", "public"))
    for each in Book.objects.all():
        rate(bob, each, 9)
    rebuild()
    api, paths = api_as(reader), ("me/recommendations/", "me/recommendations/following/")
    return lambda: {title for path in paths for title in titles(api.get(f"/api/v1/{path}"))}


def test_twins_of_their_books_go_and_no_others(offered, reader):
    everything = offered()
    own = {"1962", "La route du sel", "Low Water", "Fog", "Tide One", "Maps: The Sea"}
    for title in own:
        update_rating(reader, book(title), shelf="to-read" if title == "1962" else "read")
    assert len(everything) == len(BOOKS) and offered() == {
        "Frost",
        "Tide Two",
        "Maps: The North",
    }


def test_a_book_that_they_added_counts_at_once(offered, reader):
    everything = offered()
    cited = [cite("Salt Road", "I. Marsh", "", None), cite("Fog", "Bo Ash", "", None)]
    for added in create_books(reader, cited):
        rate(reader, added, 8)
    assert everything - offered() == {"The Salt Road", "La route du sel", "Die Salzstraße"}


def test_no_book_is_like_its_own_twin(offered, api):
    for title, twin in (("1962", "Nineteen Sixty-Two"), ("The Salt Road", "La route du sel")):
        pk = book(title).id
        for path in (f"books/{pk}/similar/", f"suggestions/?books={pk}"):
            found = titles(api.get(f"/api/v1/{path}"))
            assert found and twin not in found


def test_nor_is_another_edition_of_a_book_that_has_no_author(site, reader, api_as):
    books = [("The Pocket Atlas", ""), ("The Pocket Atlas", ""), ("Harbour Charts", "")]
    ratings = [(who, at, 9) for who in range(6) for at in range(len(books))]
    import_files(books_file(*books), ratings_file(*ratings), rebuild=True)
    first, _ = Book.objects.filter(title="The Pocket Atlas")
    rate(reader, first, 9)
    assert titles(api_as(reader).get("/api/v1/me/recommendations/")) == ["Harbour Charts"]
