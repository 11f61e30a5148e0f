from catalog.books import writes
from catalog.books.models import Book
from tests.support.data import book, books_file, import_files, ratings_file, titles


def similar(api, title):
    entries = api.get(f"/api/v1/books/{book(title).id}/similar/").json()["results"]
    assert [each["score"] for each in entries] == sorted(
        (e["score"] for e in entries), reverse=True
    )
    return {each["book"]["title"]: each["basis"] for each in entries}


def test_similar_books_come_from_readers_and_then_from_content(shop, api):
    assert similar(api, "Dune") == {
        "Dune Messiah": "readers",
        "Foundation": "readers",
        "Children of Dune": "series",
        "The Santaroga Barrier": "author",
    }
    assert similar(api, "The Great Barrier Reef") == {"The Santaroga Barrier": "title"}


def test_a_deleted_book_goes_at_once_and_a_new_one_gets_a_labelled_fallback(shop, api):
    writes.delete_books(Book.objects.filter(title="Foundation"))
    assert "Foundation" not in [*similar(api, "Dune"), *titles(api.get("/api/v1/popular/"))]
    writes.save_edited_book(Book(title="Middlemarch"))
    assert set(similar(api, "Middlemarch").values()) == {"popular"}


def test_one_author_does_not_fill_the_list(site, api, client):
    books = [(f"Tale {name}", "Ann Author") for name in "ABCDEFGH"] + [("Other", "Bo Writer")]
    ratings = [(reader, at, 8) for reader in range(5) for at in range(9)]
    import_files(books_file(*books), ratings_file(*ratings), rebuild=True)
    found = similar(api, "Tale A")
    assert len(found) == 4 and "Other" in found
    page = client.get(book("Tale A").get_absolute_url())
    assert len(page.context["by_author"]) == 4


def test_top_rated_weighs_the_average_by_its_count(site, api):
    scores = {"Loved": [9] * 200, "Niche": [10] * 16, "Rare": [10] * 15, "Pushed": [4] * 300}
    ratings = [
        (reader, at, score)
        for at, given in enumerate(scores.values())
        for reader, score in enumerate(given + [0] * 20)
    ]
    books = [(title, "Ann Author", 1980 + 5 * at) for at, title in enumerate(scores)]
    import_files(books_file(*books), ratings_file(*ratings), rebuild=True)
    assert titles(api.get("/api/v1/popular/")) == ["Loved", "Niche", "Pushed"]
    assert titles(api.get("/api/v1/popular/?order=read")) == ["Pushed", "Loved", "Niche", "Rare"]
    assert titles(api.get("/api/v1/popular/?decade=1990")) == ["Pushed"]


def test_a_young_site_labels_its_fallbacks(site, api):
    def reason():
        return api.get("/api/v1/popular/").json()["results"][0]["reason"]

    import_files(books_file(("Emma", "Jane Austen")), rebuild=True)
    assert "no ratings have been counted" in reason()
    import_files(ratings_file((1, 0, 0)), rebuild=True)
    assert "most read" in reason()
    import_files(ratings_file((1, 0, 8)), rebuild=True)
    assert "few ratings" in reason()
