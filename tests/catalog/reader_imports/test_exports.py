import csv
import io
import json
from datetime import date

from django.apps import apps
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.books.matching import Citation
from catalog.books.models import Book
from catalog.collections import writes as collections
from catalog.ratings import writes
from catalog.ratings.models import Rating, Shelf
from catalog.readers import follows
from catalog.readers.models import Reader
from catalog.readers.writes import update_profile
from catalog.workflows.adding import add_book
from catalog.workflows.erasing import delete_account
from recommender.models import Build
from tests.support.data import account, book, rebuild, upload_library

texts = st.text(st.characters(exclude_characters="\x00", exclude_categories=["Cs"]), max_size=12)
levels = st.sampled_from(["public", "followers", "private"])
positions = st.integers(0, 5)
rating = st.fixed_dictionaries(
    {
        "score": st.none() | st.integers(1, 10),
        "shelf": st.sampled_from(Shelf.values),
        "started_on": st.none() | st.dates(max_value=date(2000, 1, 1)),
        "finished_on": st.none() | st.dates(min_value=date(2000, 1, 1)),
        **dict.fromkeys(["review", "note"], texts),
        **dict.fromkeys(["has_spoilers", "is_private", "is_ignored"], st.booleans()),
    }
)
shelves = st.lists(
    st.tuples(st.sampled_from(["A", "=B"]), texts, levels, st.lists(positions, unique=True)),
    max_size=3,
)


def kept(reader):
    """Straight from the tables, with books by name."""
    reader.refresh_from_db()
    named = ("book__title", "book__isbn", "book__year", "book__volume", "book__added_author")
    fields = [f.name for f in Rating._meta.fields if f.name not in ("id", "reader", "book")]
    return [
        (reader.visibility, reader.age, reader.country, reader.new_authors_only),
        set(reader.ratings.values_list(*named, *fields)),
        set(reader.dismissals.values_list(*named)),
        [
            (
                each.title,
                each.description,
                each.visibility,
                *each.items.in_order().values_list(*named, "added_at"),
            )
            for each in reader.collections.order_by("id")
        ],
        set(reader.collection_ratings.values_list("collection", "score")),
        set(reader.saved_collections.values_list("collection")),
        set(reader.follows.values_list("followed", "is_approved")),
        set(reader.blocks.values_list("blocked")),
    ]


@settings(max_examples=25)
@given(
    st.dictionaries(positions, rating), st.sets(positions), shelves, levels, texts.filter(str.split)
)
def test_export_delete_import_is_lossless(shop, api_as, ratings, dismissed, shelves, level, title):
    Reader.objects.accounts().delete()
    Book.objects.added().delete()
    reader, bob, cy = account("ann"), account("bob", "public"), account("cy")
    books = [*Book.objects.order_by("id")[:4]]
    for name in (" ".join(title.split()), "Own (Saga, #2)"):
        books.append(add_book(reader, Citation(name, "Zed Zebra", (), 1999))[0])
    update_profile(reader, visibility=level, age_band="25-34", country="PT", new_authors_only=True)
    for at, fields in ratings.items():
        writes.update_rating(reader, books[at], **fields)
    for at in dismissed:
        writes.set_dismissed(reader, books[at], True)
    for name, description, visibility, held in shelves:
        collection = collections.create_collection(reader, name, description, visibility)
        for at in held:
            collections.put_book(collection, books[at])
    theirs = collections.create_collection(bob, "Theirs")
    collections.rate_collection(reader, theirs, 7)
    collections.set_saved(reader, theirs, True)
    follows.follow(reader, bob)
    follows.block(reader, cy)

    before, file = kept(reader), api_as(reader).get("/api/v1/me/export/bookrec/").content
    upload_library(reader, file)
    assert kept(reader) == before
    delete_account(reader)
    reader = account("ann", "public")
    for _ in range(2):
        assert upload_library(reader, file).report["problems"] == []
        assert kept(reader) == before


def test_an_old_json_export_overwrites_nothing_newer(shop, reader_client, reader):
    writes.update_rating(reader, book("Emma"), score=3, note="Old")
    shelf = collections.create_collection(reader, "Gone")
    file = reader_client.get("/library/export/bookrec/").content
    assert json.loads(file)["entries"][0]["note"] == "Old"
    writes.rate(reader, book("Emma"), 9)
    collections.delete_collection(shelf)
    upload_library(reader, file)
    assert reader.ratings.get().score == 9 and not reader.collections.exists()


def test_the_goodreads_csv_runs_no_formula_and_imports_again(shop, reader_client, reader):
    fields = {"score": 8, "review": "=1+1 <b>\n& so", "note": "@x", "finished_on": date(2026, 1, 2)}
    writes.update_rating(reader, book("Dune Messiah"), **fields)
    collections.put_book(collections.create_collection(reader, "-List"), book("Dune Messiah"))
    text = reader_client.get("/library/export/goodreads/").text
    assert not any(
        cell.startswith(tuple("=+-@")) for row in csv.reader(io.StringIO(text)) for cell in row
    )
    bob = account("bob")
    upload_library(bob, text)
    assert bob.ratings.values(*fields).get() == fields and bob.collections.get().title == "-List"


def test_nothing_is_left_of_a_deleted_account(shop, api_as):
    def counted():
        rebuild()
        return Build.objects.filter(stage="similar").last().sizes["ratings"]

    usual, reader = counted(), account("zelda", "public")
    upload_library(
        reader,
        "Title,Author,My Rating,Bookshelves\nEmma,Jane Austen,5,zelda\nZelda,Zelda,3,",
        "zelda.csv",
    )
    api_as(reader).post(
        "/api/v1/collections/", {"title": "Zelda"}, headers={"Idempotency-Key": "k"}
    )
    follows.follow(account("bob"), reader)
    assert counted() == usual + 1
    delete_account(reader)
    stored = [list(model._base_manager.values()) for model in apps.get_models()]
    assert "zelda" not in str(stored).lower() and counted() == usual
