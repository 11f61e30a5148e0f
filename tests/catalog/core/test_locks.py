"""What one write waits for while another is under way."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

import pytest
from django.db import connection

from catalog.collections.writes import create_collection, delete_collection, set_saved
from catalog.core.locks import lock_reader, lock_site
from catalog.ratings.writes import rate
from catalog.readers import follows
from catalog.readers.writes import update_profile
from catalog.site.models import Revision
from catalog.workflows.merging import merge_books
from tests.support.data import account, book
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


def test_a_second_lock_in_one_transaction_is_refused(site, reader):
    with pytest.raises(RuntimeError), lock_reader(reader.id), lock_site():
        pass
