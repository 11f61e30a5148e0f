from catalog.books.matching import Citation
from catalog.books.models import Author, Book
from catalog.collections import writes as collections
from catalog.ratings.models import Rating
from catalog.ratings.writes import update_rating
from catalog.readers.models import Reader
from catalog.workflows.adding import add_book
from catalog.workflows.merging import merge_books
from tests.support.data import account, book, titles, upload_library

BOOKS = "/admin/books/book/"
WRITTEN = {"score": 8, "shelf": "read", "review": "My review", "note": "My note"}


def delete(operator, thing):
    address = f"/admin/{thing._meta.app_label}/{thing._meta.model_name}/{thing.id}/delete/"
    question = operator.get(address).text
    operator.post(address, {"post": "yes"})
    return question


def test_a_deleted_book_leaves_the_catalog_and_stays_with_its_members(shop, operator, api, api_as):
    ann, bob, emma = account("ann"), account("bob"), book("Emma")
    update_rating(ann, emma, **WRITTEN, is_private=True)
    shelf = collections.create_collection(bob, "Mine")
    collections.put_book(shelf, emma)

    question = delete(operator, emma)
    assert "ratings, reviews and notes" in question and "My review" not in question
    assert ann.ratings.values(*WRITTEN).get() == WRITTEN and shelf.items.get().book == book("Emma")
    assert titles(api_as(ann).get("/api/v1/me/books/")) == ["Emma"]
    assert api.get(f"/api/v1/books/{emma.id}/").status_code == 404
    assert titles(api.get("/api/v1/books/?q=emma")) == []
    assert book("Emma").ratings.count() == 1 and Rating.objects.filter(book=None).count() == 20


def test_a_deleted_book_that_a_member_holds_leaves_the_lists_at_once(shop, operator, api, reader):
    lists = [f"/api/v1/books/{book('Persuasion').id}/similar/", "/api/v1/popular/"]
    assert all("Emma" in titles(api.get(address)) for address in lists)
    update_rating(reader, book("Emma"), **WRITTEN, is_private=True)
    delete(operator, book("Emma"))
    assert not any("Emma" in titles(api.get(address)) for address in lists)


def test_the_question_is_the_same_whether_or_not_a_member_holds_the_book(shop, operator, reader):
    def question():
        chosen = {"action": "delete_selected", "_selected_action": book("Emma").id}
        return operator.post(BOOKS, chosen).text.partition('id="content"')[2].partition("<form")[0]

    before = question()
    update_rating(reader, book("Emma"), **WRITTEN, is_private=True)
    assert question() == before and "ratings, reviews and notes" in before


def test_a_book_that_no_member_holds_is_deleted_for_good(shop, operator):
    chosen = {"action": "delete_selected", "_selected_action": book("Emma").id, "post": "yes"}
    operator.post(BOOKS, chosen)
    assert not Book.with_merged.filter(title="Emma").exists()


def test_only_the_staff_bring_a_deleted_book_back(shop, operator):
    emma, members = book("Emma"), [account(name, "public") for name in "abc"]
    Reader.objects.accounts().update(is_invited=True)
    for member in members:
        update_rating(member, emma, **WRITTEN)
    delete(operator, emma)
    upload_library(members[0], "Title,Author,My Rating\nEmma,Jane Austen,4")
    assert book("Emma").is_added and book("Emma").ratings.count() == 3

    operator.post(BOOKS, {"action": "accept", "_selected_action": book("Emma").id})
    assert not book("Emma").is_added


def test_deleting_an_heir_keeps_what_was_written_of_the_books_merged_into_it(
    shop, operator, reader, api_as
):
    first, second, heir = book("Emma"), book("Persuasion"), book("Jane Eyre")
    update_rating(reader, first, **WRITTEN)
    merge_books(first, second)
    merge_books(second, heir)
    delete(operator, heir)
    assert reader.ratings.values(*WRITTEN).get() == WRITTEN
    assert api_as(reader).get(f"/api/v1/me/books/{first.id}/").json()["note"] == "My note"
    assert "Persuasion" not in operator.get("/admin/books/merge/").text


def test_deleting_an_author_neither_names_nor_harms_a_readers_own_book(shop, operator, reader):
    own, _ = add_book(reader, Citation("A Secret Diary", "Isaac Asimov"))
    update_rating(reader, own, **WRITTEN, is_private=True)
    author = own.author
    question = delete(operator, author)
    assert "Foundation" in question and "Secret" not in question
    assert Author.objects.filter(id=author.id).exists()

    delete(operator, book("Foundation"))
    assert "Secret" not in delete(operator, author)
    assert not Author.objects.filter(id=author.id).exists()
    assert reader.ratings.get().book.author_name == "Isaac Asimov"


def test_deleting_an_account_says_what_goes_and_leaves_its_book_to_others(operator, reader):
    bob = account("bob", "public")
    added, _ = add_book(bob, Citation("Stripes", "Zed Zebra"))
    update_rating(reader, added, **WRITTEN)
    assert "ratings, reviews, notes" in delete(operator, bob)
    assert not Reader.objects.filter(username="bob").exists()
    assert reader.ratings.values(*WRITTEN).get() == WRITTEN


def test_a_private_added_book_does_not_show_through_a_shared_collection(api, reader):
    own, _ = add_book(reader, Citation("Stripes", "Zed Zebra"))
    collections.put_book(collections.create_collection(reader, "Open", visibility="public"), own)
    assert api.get(f"/api/v1/books/{own.id}/").status_code == 200
    update_rating(reader, own, is_private=True)
    assert api.get(f"/api/v1/books/{own.id}/").status_code == 404
    assert titles(api.get("/api/v1/books/?q=zebra")) == []
