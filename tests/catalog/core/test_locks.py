"""What one write waits for while another is under way."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

import pytest
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.db import connection, transaction

from catalog.books.models import Book
from catalog.books.writes import save_edited_book
from catalog.collections.models import Collection
from catalog.collections.writes import create_collection, delete_collection, set_saved
from catalog.core.locks import lock_reader, lock_site
from catalog.imports.models import import_payload
from catalog.jobs import queue
from catalog.ratings.models import Rating
from catalog.ratings.writes import rate, set_dismissed
from catalog.reader_imports.json_export import write_json_export
from catalog.readers import follows
from catalog.readers.models import Reader, Source, Standing
from catalog.readers.writes import make_private, set_standing, update_profile
from catalog.site.models import Revision, record_change
from catalog.workflows.adding import add_book, cite
from catalog.workflows.admitting import accept_into_catalog
from catalog.workflows.merging import merge_books
from tests.support.data import account, book, books_file, import_files, ratings_file, upload_library
from tests.support.phone import Phone, on_the_server


def in_thread(pool, work):
    def run():
        try:
            return work()
        finally:
            connection.close()

    return pool.submit(run)


@contextmanager
def in_the_middle_of_a_rating(reader):
    """It has written all that it writes, and has not committed."""
    written, may_end = threading.Event(), threading.Event()

    def unfinished():
        with lock_reader(reader.id):
            rate(reader, book("Emma"), 8)
            written.set()
            may_end.wait(60)

    with ThreadPoolExecutor(3) as pool:
        first = in_thread(pool, unfinished)
        try:
            assert written.wait(30)
            yield pool
        finally:
            may_end.set()
    first.result()


@pytest.mark.services_only
def test_two_readers_do_not_wait_for_each_other(shop, reader, api_as):
    bob, before = api_as(account("bob")), Revision.load().number

    def bobs_writes():
        rating = bob.put(f"/api/v1/me/ratings/{book('Emma').id}/", {"score": 3})
        return rating.status_code, bob.post("/api/v1/collections/", {"title": "A"}).status_code

    with in_the_middle_of_a_rating(reader) as pool:
        assert in_thread(pool, bobs_writes).result(30) == (200, 201)
    assert Revision.load().number == before + 2


def test_a_merge_and_the_same_readers_write_do_wait(shop, reader):
    with in_the_middle_of_a_rating(reader) as pool:
        own = in_thread(pool, lambda: rate(reader, book("Dune"), 5))
        merge = in_thread(pool, lambda: merge_books(book("Emma"), book("Persuasion")))
        assert not wait([own, merge], timeout=1).done
    assert set(reader.ratings.values_list("book__title", flat=True)) == {"Dune", "Persuasion"}


def test_readers_who_write_to_each_other_neither_deadlock_nor_miss_a_change(site, api_as):
    readers = [account(name, "public") for name in ("ann", "bob", "cy")]
    phones = [Phone(api_as(each)) for each in readers]

    def busy(me, others):
        for turn in range(12):
            mine = create_collection(me, "Passing")
            for other in others:
                follows.follow(me, other)
                set_saved(me, create_collection(other, "Theirs"), True)
                follows.remove_follower(me, other)
                set_saved(other, mine, True)
            delete_collection(mine)
            update_profile(me, visibility="followers" if turn % 2 else "public")

    with ThreadPoolExecutor(3) as pool:
        work = [
            in_thread(pool, lambda me=me: busy(me, [each for each in readers if each != me]))
            for me in readers
        ]
        while not all(each.done() for each in work):
            for phone in phones:
                phone.sync()
    assert [each.exception() for each in work] == [None] * 3
    assert [phone.sync() for phone in phones] == [on_the_server(each) for each in readers]


@pytest.mark.services_only
@pytest.mark.parametrize("change", ["deletion", "visibility"])
def test_a_reader_who_joins_while_a_change_waits_causes_no_deadlock(site, change):
    ann, bob = account("ann"), account("bob", "public")
    shelf, other = create_collection(bob, "Going"), create_collection(bob, "Staying")
    changes = {
        "deletion": lambda: delete_collection(shelf),
        "visibility": lambda: update_profile(bob, visibility="followers"),
    }
    is_reserved, may_go_on = threading.Event(), threading.Event()

    def pause_after_reserving(execute, sql, *arguments):
        result = execute(sql, *arguments)
        if "FOR NO KEY UPDATE" in sql:
            is_reserved.set()
            may_go_on.wait(60)
        return result

    def bobs_change():
        with connection.execute_wrapper(pause_after_reserving):
            changes[change]()

    with ThreadPoolExecutor(2) as pool:
        with lock_reader(ann.id):
            set_saved(ann, shelf, True)
            follows.follow(ann, bob)
            bobs = in_thread(pool, bobs_change)
            wait([bobs], timeout=1)
        assert is_reserved.wait(30)
        anns = in_thread(pool, lambda: set_saved(ann, other, True))
        wait([anns], timeout=1)
        may_go_on.set()
    assert (bobs.exception(), anns.exception()) == (None, None)


@pytest.mark.services_only
@pytest.mark.parametrize("change", ["standing", "privacy"])
def test_the_staffs_changes_to_readers_do_not_deadlock_with_an_import(shop, change):
    readers = Reader.objects.exclude(source=None)
    changes = {
        "standing": lambda: set_standing(readers, Standing.DISCOUNTED),
        "privacy": lambda: make_private(Source.objects.all()),
    }
    with ThreadPoolExecutor(1) as pool, lock_site():
        record_change(bulk=True)
        staffs = in_thread(pool, changes[change])
        wait([staffs], timeout=1)
        readers.update(age=30)
    assert staffs.result() == 40


def test_a_stale_copy_does_not_bring_back_a_merged_book(shop, reader):
    emma, (added, _) = book("Emma"), add_book(reader, cite("Sanditon", "Jane Austen", "", None))
    for each in (emma, added):
        merge_books(each, book("Persuasion"))
    with pytest.raises(ValidationError):
        save_edited_book(emma)
    accept_into_catalog(added)
    assert not Book.objects.filter(id__in=[emma.id, added.id]).exists()


def test_a_book_merged_during_a_restore_is_dismissed_as_its_heir(shop, reader):
    for title in ("Dune", "Emma"):
        set_dismissed(reader, book(title), True)
    bob, merges = account("bob"), [lambda: merge_books(book("Emma"), book("Persuasion"))]

    def merge_after_the_first_dismissal(execute, sql, *arguments):
        if merges and sql.startswith('INSERT INTO "ratings_dismissal"'):
            transaction.on_commit(merges.pop())
        return execute(sql, *arguments)

    with connection.execute_wrapper(merge_after_the_first_dismissal):
        upload_library(bob, write_json_export(reader))
    assert set(bob.dismissals.values_list("book__title", flat=True)) == {"Dune", "Persuasion"}


def test_ratings_follow_a_book_that_is_merged_during_their_import(site):
    import_files(books_file(("Emma", "Jane Austen"), ("Persuasion", "Jane Austen")))
    payload = import_payload([ContentFile(ratings_file((1, 0, 8)).encode(), "ratings.csv")])
    emma = Book.objects.filter(title="Emma")

    def merge_before_saving(activity, share):
        if activity == "Saving ratings" and emma.exists():
            merge_books(emma.get(), book("Persuasion"))

    queue.run(queue.enqueue("import", payload).id, merge_before_saving)
    assert Rating.objects.votes().get().book.title == "Persuasion"


def test_devices_learn_that_an_import_has_emptied_saved_favourites(site, reader, api_as):
    books = books_file(*[(title, "Ann Author") for title in ("Ash", "Elm", "Fir", "Oak", "Yew")])
    import_files(books, ratings_file(*[(1, at, 9) for at in range(5)]))
    set_saved(reader, Collection.objects.get(), True)
    phone = Phone(api_as(reader))
    phone.sync()
    import_files(ratings_file(*[(1, at, 6) for at in range(5)]))
    assert not Collection.objects.exists()
    assert phone.sync() == on_the_server(reader)


@pytest.mark.parametrize("by", ["staff", "import"])
def test_devices_learn_that_a_followed_reader_was_made_private(shop, reader, api_as, by):
    follows.follow(reader, Reader.objects.get(external_id="1"))
    phone = Phone(api_as(reader))
    before = dict(phone.sync())
    if by == "staff":
        make_private(Source.objects.all())
    else:
        import_files(ratings_file((1, 6, 9)), public=False)
    assert phone.sync() == on_the_server(reader) != before


def test_a_second_lock_in_one_transaction_is_refused(site, reader):
    with pytest.raises(RuntimeError), lock_reader(reader.id), lock_site():
        pass
