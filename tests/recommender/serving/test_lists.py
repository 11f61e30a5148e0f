from catalog.books import writes
from catalog.books.models import Book
from catalog.workflows.deleting import delete_books
from tests.support.data import book, books_file, code, import_files, ratings_file, table, titles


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
    # It shares a word of its title with The Santaroga Barrier, and nothing else.
    assert similar(api, "The Great Barrier Reef") == {}


def test_a_deleted_book_goes_at_once_and_a_new_one_gets_a_labelled_fallback(shop, api, client):
    delete_books(Book.objects.filter(title="Foundation"))
    assert "Foundation" not in [*similar(api, "Dune"), *titles(api.get("/api/v1/popular/"))]
    writes.save_edited_book(Book(title="Middlemarch"))
    assert similar(api, "Middlemarch") == {}
    page = client.get(book("Middlemarch").get_absolute_url()).text
    assert "<h2>Popular books</h2>" in page and "Nothing like it is known yet." in page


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
    assert titles(api.get("/api/v1/popular/")) == ["Loved", "Niche", "Pushed", "Rare"]
    assert titles(api.get("/api/v1/popular/?order=read")) == ["Pushed", "Loved", "Niche", "Rare"]
    assert titles(api.get("/api/v1/popular/?decade=1990")) == ["Pushed", "Rare"]


def test_a_short_list_of_the_top_rated_is_filled_with_the_best_so_far(site, api, client):
    scores = {"Known": [7] * 16, "Good": [8] * 3, "Best": [10] * 4, "Panned": [2] * 4, "Unread": []}
    rows = [(code(at), title, f"Ann {title}", "Sea") for at, title in enumerate(scores)]
    ratings = [
        (reader, at, score)
        for at, given in enumerate(scores.values())
        for reader, score in enumerate(given)
    ]
    books = table(["ISBN", "Title", "Author", "Subjects"], *rows)
    import_files(books, ratings_file(*ratings), rebuild=True)
    for query in ("", "?genre=sea"):
        entries = api.get(f"/api/v1/popular/{query}").json()["results"]
        assert [(each["book"]["title"], each["reason"]) for each in entries] == [
            ("Known", "Among the top rated"),
            ("Best", "An early favourite, on few ratings so far"),
            ("Good", "An early favourite, on few ratings so far"),
        ]
        assert entries[0]["score"] >= entries[1]["score"] >= entries[2]["score"]
    assert "Those with fewer ratings come last" in client.get("/popular/").text


def test_a_young_site_labels_its_fallbacks(site, api):
    def reason():
        return api.get("/api/v1/popular/").json()["results"][0]["reason"]

    import_files(books_file(("Emma", "Jane Austen")), rebuild=True)
    assert "no ratings have been counted" in reason()
    import_files(ratings_file((1, 0, 0)), rebuild=True)
    assert "most read" in reason()
    import_files(ratings_file((1, 0, 8)), rebuild=True)
    assert "few ratings" in reason()
