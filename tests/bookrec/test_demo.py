from bookrec.demo.setup import read_catalog, set_up_demo
from bookrec.demo.simulation import simulate_ratings
from catalog.books.models import Book, Edition
from tests.support.data import book, catalog_rows


def test_the_simulation_follows_its_seed():
    books = read_catalog().head(150)
    assert simulate_ratings(books, 1).equals(simulate_ratings(books, 1))
    assert not simulate_ratings(books, 1).equals(simulate_ratings(books, 2))


def test_the_demo_is_stocked_once_with_real_books_and_coherent_readers(site, api):
    set_up_demo()
    assert Book.objects.count() == len(read_catalog()) >= 400
    assert not Edition.objects.printed().exists()
    omens = api.get(f"/api/v1/books/{book('Good Omens').id}/").json()
    assert (omens["authors"], omens["language"]) == (["Terry Pratchett", "Neil Gaiman"], "en")
    assert book("The Stranger").other_title_list == ["The Outsider", "L'Étranger"]
    similar = api.get(f"/api/v1/books/{book('Dune').id}/similar/?limit=10").json()["results"]
    assert {each["basis"] for each in similar} == {"readers"}
    alike = Book.objects.filter(id__in=[each["book"]["id"] for each in similar])
    assert alike.filter(subjects__contains="Science fiction").count() >= 7
    before = catalog_rows()
    set_up_demo()
    assert catalog_rows() == before
