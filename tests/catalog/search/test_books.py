import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.books import writes
from catalog.books.models import Book
from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.ratings.writes import update_rating
from catalog.search.books import search_books
from catalog.search.indexing import MOST_RECENT_BOOKS, reindex
from catalog.search.tasks import reindex_if_stale
from catalog.workflows.adding import cite, create_books
from catalog.workflows.deleting import delete_books
from tests.support.data import account, book, books_file, code, import_files, titles


def search(api, text):
    return titles(api.get("/api/v1/books/", {"q": text}))


def test_what_was_meant_comes_first(shop, api):
    meant = {
        "dune herbrt": "Dune",
        "DUNE": "Dune",
        "dune mess": "Dune Messiah",
        "persuasoin": "Persuasion",
        "bronte": "Jane Eyre",
        "Brontë jane": "Jane Eyre",
        "janeeyre": "Jane Eyre",
        "santa roga": "The Santaroga Barrier",
        "foundation by asimov": "Foundation",
        "barrier santa": "The Santaroga Barrier",
        code(3).lower(): "Emma",
    }
    assert {text: search(api, text)[0] for text in meant} == meant
    assert search(api, "zzzzzz") == search(api, "the zzzzzz") == []


def test_changes_are_found_at_once(shop, api):
    writes.save_edited_book(Book(title="Middlemarch"))
    emma = book("Emma")
    emma.title = "Sanditon"
    writes.save_edited_book(emma)
    delete_books(Book.objects.filter(title="Persuasion"))
    assert search(api, "middlem") == ["Middlemarch"]
    assert search(api, "austen") == ["Sanditon"]


def add_books(reader, title, count=1):
    return create_books(reader, [cite(title, f"Ann Author{n}", "", None) for n in range(count)])


@pytest.mark.parametrize("is_indexed", [False, True])
@pytest.mark.parametrize("count", [40, MOST_RECENT_BOOKS + 40])
def test_private_books_push_nothing_out(shop, reader, api, api_as, count, is_indexed):
    bob, cy = account("bob"), account("cy", "public")
    writes.save_edited_book(Book(title="The Barrier Method"))
    add_books(bob, "A Barrier of Bob’s")
    update_rating(cy, *add_books(cy, "A Barrier of Cy’s"), shelf="read")
    add_books(reader, "Barrier", count)
    if is_indexed:
        reindex()
    public = {"The Santaroga Barrier", "The Great Barrier Reef", "The Barrier Method"}
    public.add("A Barrier of Cy’s")
    assert sorted(search(api, "barrier")) == sorted(public)
    assert set(search(api_as(bob), "barrier")) == public | {"A Barrier of Bob’s"}
    own = search(api_as(reader), "barrier")
    assert len(own) == 20 and set(own) - public == {"Barrier"}


def test_nor_do_they_once_they_are_deleted(shop, reader, api):
    add_books(reader, "Santaroga", 40)
    reindex()
    delete_books(Book.objects.added())
    assert search(api, "santaroga") == ["The Santaroga Barrier"]


def test_a_deleted_index_is_written_again(shop, site, api):
    shutil.rmtree(site / "search")
    shutil.rmtree(site / "files/search")
    assert search(api, "emma") == ["Emma"]
    reindex_if_stale()
    queue.run(Job.objects.unfinished().get().id)
    reindex_if_stale()
    assert not Job.objects.unfinished().exists()
    assert list((site / "search").iterdir())


@settings(max_examples=60)
@given(
    st.text(st.characters(codec="utf-8"), max_size=300) | st.text('dune "*:()-^~\\', max_size=20)
)
def test_any_text_is_only_text(shop, client, text):
    assert client.get("/search/suggest/", {"q": text}).status_code == 200


def test_a_series_and_a_novel_come_before_their_tie_ins(site):
    titles = [
        "Red Fox: A Pop-Up Book",
        "Red Fox and the Owl (Red Fox, #1)",
        "Dusk: The Play",
        "Dusk",
    ]
    import_files(
        books_file(*[(title, f"Ann Author{'abcd'[at]}") for at, title in enumerate(titles)])
    )
    firsts = [search_books(None, text, 1)[0] for text in ("red fox", "dusk")]
    assert [Book.objects.get(id=pk).title for pk in firsts] == ["Red Fox and the Owl", "Dusk"]
