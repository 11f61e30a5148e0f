"""Ratings that are not public count only in groups of three, and only at a rebuild."""

import pytest

from catalog.ratings.writes import rate
from catalog.readers.writes import update_profile
from tests.support.data import account, book, books_file, import_files, ratings_file, rebuild


@pytest.fixture
def tally(site, api):
    import_files(books_file(("Emma", "Jane Austen"), ("Dune", "Frank Herbert")), rebuild=True)

    def of_emma():
        found = api.get(f"/api/v1/books/{book('Emma').id}/").json()
        assert sum(found["histogram"]) == found["rating_count"]
        return found["reader_count"], found["rating_count"], found["rating_mean"]

    return of_emma


def test_a_public_rating_counts_at_once_and_only_while_it_is_public(tally):
    ann = account("ann", "public")
    rate(ann, book("Emma"), 8)
    assert tally() == (1, 1, 8)
    rebuild()
    rate(ann, book("Emma"), 6)
    assert tally() == (1, 1, 6)
    update_profile(ann, visibility="private")
    assert tally() == (0, 0, None)


def test_hidden_ratings_wait_for_a_group_and_a_rebuild(tally):
    readers = [account(name) for name in ("ann", "bob", "cy")]
    rate(readers[0], book("Emma"), 10)
    rate(readers[1], book("Emma"), 5)
    rebuild()
    assert tally() == (0, 0, None)
    rate(readers[2], book("Emma"), None)
    rebuild()
    assert tally() == (3, 0, None)
    rate(readers[2], book("Emma"), 6)
    assert tally() == (3, 0, None)
    rebuild()
    assert tally() == (3, 3, 7)
    update_profile(readers[0], visibility="public")
    assert tally() == (3, 3, 7)


def test_a_hidden_reader_does_not_complete_a_pair_of_books(tally, api):
    def basis():
        entries = api.get(f"/api/v1/books/{book('Emma').id}/similar/").json()["results"]
        return [each["basis"] for each in entries]

    def import_hidden(*ratings):
        import_files(ratings_file(*ratings), public=False, rebuild=True, options=["--source", "b"])

    import_files(ratings_file(*[(reader, at, 8) for reader in (1, 2) for at in (0, 1)]))
    import_hidden((1, 0, 8), (1, 1, 8), (2, 0, 8), (3, 0, 8), (4, 1, 8), (5, 1, 8))
    assert basis() == []
    import_hidden((2, 1, 8), (3, 1, 8))
    assert basis() == []
    import_hidden((6, 1, 8))
    assert basis() == ["readers"]
