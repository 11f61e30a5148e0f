import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.books.models import Book
from catalog.collections import writes as collections
from catalog.ratings import writes
from catalog.readers import follows
from catalog.workflows.deleting import delete_books
from catalog.workflows.erasing import delete_account
from catalog.workflows.merging import merge_books, undo_merge
from tests.support.data import account, book, books_file, import_files
from tests.support.phone import Phone, on_the_server


@pytest.fixture
def phone(shop, api_as, reader):
    return Phone(api_as(reader))


def ago(minutes):
    return timezone.now() - timedelta(minutes=minutes)


def test_a_retry_neither_repeats_nor_overwrites(phone, reader):
    def send(method, path, body, key):
        return method(f"/api/v1/{path}", body, headers={"Idempotency-Key": key})

    made = [send(phone.api.post, "collections/", {"title": "Once"}, "a") for _ in range(2)]
    assert made[0].json() == made[1].json() and made[1].status_code == 201
    assert reader.collections.count() == 1
    assert (
        send(phone.api.post, "collections/", {"title": "Two"}, "a").json()["code"] == "key-reused"
    )

    rating = (phone.api.put, f"me/ratings/{book('Emma').id}/", {"score": 8}, "b")
    send(*rating)
    writes.rate(reader, book("Emma"), 3)
    assert send(*rating).status_code == 200 and reader.ratings.get().score == 3


def test_an_old_change_gives_way_field_by_field_to_the_site(phone, reader_client, reader):
    emma, path = book("Emma"), f"me/books/{book('Emma').id}/"
    reader_client.post(f"/books/{emma.id}/shelve/", {"shelf": "reading", "review": "Newer"})
    phone.change("PATCH", path, {"shelf": "to-read", "note": "Kept"}, ago(9))
    phone.change("PATCH", path, {"review": "Older"}, ago(8))
    phone.change("DELETE", path, at=ago(7))
    assert phone.flush() == [200, 409, 409]
    assert reader.ratings.values_list("shelf", "review", "note").get() == (
        "reading",
        "Newer",
        "Kept",
    )


def test_wrong_clocks(phone, reader):
    emma, path = book("Emma"), f"me/ratings/{book('Emma').id}/"
    phone.change("PUT", path, {"score": 2}, ago(-600))
    assert phone.flush() == [200] and writes.rate(reader, emma, 3).score == 3
    slow = {"changes": [phone.change("PUT", path, {"score": 4}, ago(600))], "sent_at": ago(600)}
    phone.api.post("/api/v1/me/batch/", slow)
    assert reader.ratings.get().score == 4


def test_a_clock_that_was_reset_to_1970(phone, reader):
    emma = book("Emma")
    writes.rate(reader, emma, 3)
    change = phone.change("PUT", f"me/ratings/{emma.id}/", {"score": 4})
    batch = {"changes": [change | {"made_at": "1970-01-01T00:01:00Z"}]}
    answer = phone.api.post("/api/v1/me/batch/", batch | {"sent_at": "1970-01-01T01:00:00Z"})
    assert answer.json()["results"][0]["body"]["code"] == "stale"


@pytest.mark.parametrize("time", ["1600000000.5", "2020-09-13t12:26:40z"])
def test_spellings_of_a_time(phone, reader, time):
    writes.rate(reader, book("Emma"), 3)
    answer = phone.api.delete(f"/api/v1/me/books/{book('Emma').id}/", headers={"Made-At": time})
    assert answer.json()["code"] == "stale"


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_dates_that_cross_the_one_set_later_stands(phone, reader, order):
    path = f"me/books/{book('Emma').id}/"
    phone.change("PATCH", path, {"finished_on": "2020-04-01", "note": "Kept"}, ago(9))
    phone.change("PATCH", path, {"started_on": "2020-05-01"}, ago(8))
    phone.send(phone.queue[::order])
    entry = reader.ratings.get()
    assert (str(entry.started_on), entry.finished_on, entry.note) == ("2020-05-01", None, "Kept")
    assert phone.api.patch(f"/api/v1/{path}", {"finished_on": "2020-04-01"}).status_code == 409


def test_a_key_stands_for_a_book_that_turned_out_to_exist(phone, reader, settings):
    added = phone.change("POST", "books/", {"title": "Emma", "author": "Jane Austen"})
    phone.change("PUT", f"me/ratings/${added['key']}/", {"score": 9})
    assert phone.flush() == [200, 200] and reader.ratings.get().book == book("Emma")
    settings.SECRET_KEY = "as after a restore on another machine"
    assert phone.send([added])[0]["status"] == 200


def test_an_odd_change_stops_no_other(phone):
    phone.change("PUT", "me/follows/zoë/")
    phone.change("DELETE", f"me/books/{book('Emma').id}/")["body"] = None
    assert phone.flush() == [404, 204]


def test_a_hidden_collection_can_be_let_go(phone, reader):
    theirs = collections.create_collection(account("bob"), "Theirs", visibility="public")
    collections.rate_collection(reader, theirs, 7)
    collections.set_saved(reader, theirs, True)
    collections.describe(theirs, visibility="private")
    for part in ("rating", "saved", "saved"):
        phone.change("DELETE", f"collections/{theirs.id}/{part}/")
    assert phone.flush() == [204, 204, 404] and phone.sync() == {}


def test_what_cannot_be_batched(phone):
    for path in ("me/batch/", "me/deletion/", "auth/login/", "../../admin/", "nothing", "docs/"):
        phone.change("POST", path)
    phone.change("PUT", "collections/$unknown/saved/")
    phone.change("PUT", f"me/ratings/{book('Emma').id}/", {"score": 11})
    assert phone.flush() == [404] * 6 + [424, 400]


def test_a_change_that_answered_nothing_has_no_id_to_refer_to(phone):
    changes = [
        {"key": "a", "method": "PUT", "path": f"me/dismissed/{book('Emma').id}/"},
        {"key": "b", "method": "PUT", "path": "me/ratings/$a/", "body": {"score": 8}},
        {"key": "c", "method": "PUT", "path": f"me/dismissed/{book('Dune').id}/"},
    ]
    results = phone.api.post("/api/v1/me/batch/", {"changes": changes}).json()["results"]
    assert [each["status"] for each in results] == [204, 424, 204]


def test_sync_tells_of_what_others_did(phone, reader):
    bob, emma, dune = account("bob"), book("Emma"), book("Dune")
    theirs = collections.create_collection(bob, "Theirs", visibility="public")
    mine = collections.create_collection(reader, "Mine")
    for each in (emma, book("Foundation")):
        writes.rate(reader, each, 8)
        collections.put_book(mine, each)
    collections.rate_collection(reader, theirs, 7)
    follows.follow(reader, bob)
    follows.follow(bob, reader)

    def is_in_step():
        return phone.sync() == on_the_server(reader)

    assert is_in_step()
    follows.approve(bob, reader)
    merge = merge_books(emma, dune)
    assert is_in_step() and phone.things["merged-book", emma.id]["book"]["id"] == dune.id
    phone.change("PUT", f"me/ratings/{emma.id}/", {"score": 2}, ago(5))
    phone.change("PATCH", f"me/books/{emma.id}/", {"note": "Under its old id"})
    assert phone.flush() == [409, 200]
    undo_merge(merge)
    assert is_in_step() and ("merged-book", emma.id) not in phone.things
    delete_books(Book.objects.filter(title="Foundation"))
    delete_account(bob)
    assert is_in_step() and len(phone.summary()) == 3


def test_anothers_cursor_starts_from_nothing(phone, api_as, reader):
    writes.rate(reader, book("Emma"), 8)
    phone.sync()
    phone.api = api_as(account("bob"))
    assert phone.sync() == {}


def test_sync_misses_nothing_under_concurrent_writes(site, api_as, reader):
    import_files(books_file(*[(f"Book {at}", f"Author {at}") for at in range(120)]))
    phone, books = Phone(api_as(reader)), list(Book.objects.all())

    def write(share):
        api = api_as(reader)
        api.post("/api/v1/collections/", {"title": "One"}, headers={"Idempotency-Key": "same"})
        for each in share:
            assert api.put(f"/api/v1/me/ratings/{each.id}/", {"score": 7}).status_code == 200
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, books[at::4]) for at in range(4)]
        while not all(writer.done() for writer in writers):
            phone.sync(limit=50)
    assert [writer.exception() for writer in writers] == [None] * 4
    assert phone.sync(limit=50) == on_the_server(reader) and len(phone.things) == 121


scores = st.integers(1, 10)
fields = {"score": scores, "note": st.sampled_from("abc"), "is_private": st.booleans()}
entries = st.fixed_dictionaries({}, optional=fields).filter(bool)
verbs = st.sampled_from(["PUT", "DELETE"])
switches = """me/dismissed/{book}/ me/follows/bob/ me/blocks/bob/ collections/{theirs}/saved/
    collections/{mine}/books/{book}/"""
edits = st.one_of(
    st.tuples(st.just("PATCH"), st.just("me/books/{book}/"), entries),
    st.tuples(st.just("PUT"), st.just("me/ratings/{book}/"), st.builds(dict, score=scores)),
    st.tuples(verbs, st.just("collections/{theirs}/rating/"), st.builds(dict, score=scores)),
    st.tuples(verbs, st.sampled_from(switches.split()), st.none()),
    st.sampled_from(
        [
            ("DELETE", "me/books/{book}/", None),
            ("DELETE", "me/ratings/{book}/", None),
            ("POST", "collections/", {"title": "New"}),
            ("PATCH", "collections/{mine}/", {"title": "Renamed"}),
            ("DELETE", "collections/{mine}/", None),
            ("PATCH", "me/", {"visibility": "public"}),
            ("PATCH", "me/", {"visibility": "private"}),
        ]
    ),
)
history = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1), edits), min_size=6, max_size=20)


@settings(max_examples=30)
@given(history, st.randoms(use_true_random=False))
def test_two_offline_devices_end_equal_to_the_server(shop, api_as, history, rng):
    reader, bob = account(uuid.uuid4().hex, "public"), account(uuid.uuid4().hex, "public")
    theirs = collections.create_collection(bob, "Theirs").id
    phones, book_ids = [Phone(api_as(reader)) for _ in "12"], [book("Emma").id, book("Dune").id]
    latest = [
        "$" + each.change("POST", "collections/", {"title": "First"}, ago(99))["key"]
        for each in phones
    ]
    newest = {}
    for at, (device, which, (method, path, body)) in enumerate(history):
        address = path.format(book=book_ids[which], theirs=theirs, mine=latest[device])
        change = phones[device].change(
            method, address.replace("bob", bob.username), body, ago(60 - at)
        )
        if method == "POST":
            latest[device] = "$" + change["key"]
        if path in ("me/books/{book}/", "me/ratings/{book}/"):
            erased = {"score": None} | (
                {"note": "", "is_private": False} if "books" in path else {}
            )
            newest |= {
                (book_ids[which], name): (value, method) for name, value in (body or erased).items()
            }
    made = [change for each in phones for change in each.queue]

    deliveries = [(each, change) for each in phones for change in each.queue * 2]
    rng.shuffle(deliveries)
    for sender, change in deliveries:
        sender.send([change], is_answer_lost=rng.random() < 0.3)
        if rng.random() < 0.3:
            rng.choice(phones).sync()
    for each in phones:
        each.flush()
        assert each.queue == []

    server = on_the_server(reader)
    assert [each.sync() for each in phones] == [server, server]
    created = {change["key"] for change in made if change["method"] == "POST"}
    deletions = {change["path"] for change in made if change["method"] == "DELETE"}
    spared = {key for key in created if f"collections/${key}/" not in deletions}
    assert len(spared) <= reader.collections.count() <= len(created)
    for (book_id, name), (value, method) in newest.items():
        if method != "DELETE":
            assert getattr(reader.ratings.get(book=book_id), name) == value
