"""A book moves to a shelf only when its reader means it to."""

import pytest

from catalog.ratings.writes import rate, update_rating
from catalog.readers.follows import follow
from tests.support.data import account, book


@pytest.fixture
def feed(shop, api_as):
    """What a follower of the open account "pat" sees."""
    follower = account("bob")
    follow(follower, account("pat", "public"))

    def shelves():
        events = api_as(follower).get("/api/v1/me/feed/").json()["results"]
        ratings = api_as(follower).get("/api/v1/readers/pat/ratings/").json()["results"]
        assert len(events) == len(ratings)
        return [event["rating"]["shelf"] for event in events]

    shelves.reader = follower.follows.get().followed
    return shelves


@pytest.mark.parametrize(
    ("sent", "announced"),
    [
        ({"note": "Ask Bo."}, []),
        ({"note": "Ask Bo.", "is_private": False, "review": ""}, []),
        ({}, []),
        ({"started_on": "2026-01-02"}, ["reading"]),
        ({"review": "Good."}, ["read"]),
        ({"score": None}, ["read"]),
    ],
)
def test_only_what_was_said_is_announced(feed, api_as, client, sent, announced):
    api, emma = api_as(feed.reader), book("Emma")
    before = api.get(f"/api/v1/books/{emma.id}/").json()["reader_count"]
    entry = api.patch(f"/api/v1/me/books/{emma.id}/", sent).json()
    assert feed() == announced and entry["is_shelved"] == bool(announced)
    assert entry["book"]["reader_count"] == before + (announced == ["read"])

    client.force_login(feed.reader)
    for address in ("/my-books/", "/readers/pat/books/", emma.get_absolute_url()):
        assert "Emma" in client.get(address).text
    api.put(f"/api/v1/me/ratings/{emma.id}/", {"score": 8})
    assert feed() == ["read"]


@pytest.mark.parametrize("shelf", ["to-read", "reading", "read", "did-not-finish"])
def test_removing_a_star_puts_the_book_back(shop, reader, reader_client, shelf):
    update_rating(reader, book("Emma"), shelf=shelf)
    for score in ("2", "9", "clear"):
        reader_client.post(f"/books/{book('Emma').id}/rate/", {"score": score})
    assert reader.ratings.values_list("shelf", "score").get() == (shelf, None)


def test_removing_a_star_leaves_a_note_unannounced(feed, api_as):
    update_rating(feed.reader, book("Emma"), note="Ask Bo.")
    rate(feed.reader, book("Emma"), 4)
    api_as(feed.reader).delete(f"/api/v1/me/ratings/{book('Emma').id}/")
    assert feed() == [] and feed.reader.ratings.get().note == "Ask Bo."


def test_a_book_that_was_reviewed_since_the_star_stays_read(shop, reader, api_as):
    update_rating(reader, book("Emma"), shelf="to-read")
    rate(reader, book("Emma"), 4)
    update_rating(reader, book("Emma"), review="Dull.")
    api_as(reader).delete(f"/api/v1/me/ratings/{book('Emma').id}/")
    assert reader.ratings.get().shelf == "read"


def test_a_books_page_knows_of_my_rating_at_once(shop, client):
    reef = book("The Great Barrier Reef")
    for visibility, words in [("private", "Yours is saved"), ("public", "1 rating")]:
        client.force_login(account(visibility, visibility))
        form = {"score": "8", "next": reef.get_absolute_url()}
        answer = client.post(f"/books/{reef.id}/rate/", form, headers={"HX-Request": "true"})
        for html in (answer.text, client.get(reef.get_absolute_url()).text):
            assert words in html and "Yours would help" not in html
            assert "Not interested in The Great" not in html
