import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.books.models import Book
from catalog.collections import writes as collections
from catalog.collections.models import Collection, CollectionRating, Item
from catalog.ratings.models import Rating
from catalog.ratings.writes import rate, update_rating
from catalog.readers import follows
from catalog.readers.models import Follow, Reader
from catalog.readers.writes import update_profile
from tests.support.data import account, book, titles

# Menezes et al., Collaborative Filtering Recommender System for a Website, on a scale of 1 to 5.
PAPER = {
    "a": {1: 2.5, 2: 1, 3: 3, 4: 4, 5: 2.5, 6: 3.5},
    "b": {7: 2.5, 2: 1, 8: 3.5, 4: 3.5, 5: 3.5, 6: 1},
    "c": {9: 5, 10: 3.5, 3: 1},
    "d": {11: 5, 12: 3.5},
    "e": {7: 1.5, 10: 2.5, 8: 4, 13: 3.5, 14: 2.5, 6: 3.5},
    "f": {7: 3, 15: 1.5, 8: 3.5, 4: 3.5, 16: 2, 6: 3},
    "g": {11: 2.5},
}
THEIR_BOOKS = "/api/v1/me/recommendations/following/"
THEIR_COLLECTIONS = "/api/v1/me/recommendations/collections/"


def ranked(client, address):
    results = client.get(address).json()["results"]
    return {each["collection"]["title"]: each for each in results}


def collection_of_one(maker, title):
    """With a book that no other has."""
    made = collections.create_collection(maker, title)
    collections.put_book(made, Book.objects.create(title=f"In {title}"))
    return made


@pytest.fixture
def paper(site):
    maker = account("maker", "public")
    made = {number: collection_of_one(maker, f"c{number}") for number in range(1, 17)}
    readers = {name: account(name, "public") for name in PAPER}
    for name, scores in PAPER.items():
        for number, stars in scores.items():
            collections.rate_collection(readers[name], made[number], int(2 * stars))
    return readers, made


def test_the_papers_table_gives_collections_from_those_followed(paper, api_as):
    """Worked on paper, with scores doubled. Agreement is 1 - |difference| / 4.

    A agrees with B by 1 + 0.75 + 0.5 - 0.25 = 2, with E by 1, and with F by 0.75 + 0.75 = 1.5.
    All have six ratings, so the weights 0.02 + sum / 7 are 0.3057, 0.1629 and 0.2343. C agrees
    by 0 and D shares nothing: 0.02 each. With the prior of 5.5 at weight 0.3:

        c8  (7 B + 8 E + 7 F + 1.65) / 1.0029 = 6.714      c13 (7 E + 1.65) / 0.4629 = 6.028
        c9, c11 (10 * 0.02 + 1.65) / 0.32 = 5.781          c12 (7 * 0.02 + 1.65) / 0.32 = 5.594
        c10 (7 C + 5 E + 1.65) / 0.4829 = 5.393            c14 (5 E + 1.65) / 0.4629 = 5.324
        c7  (5 B + 3 E + 6 F + 1.65) / 1.0029 = 5.058      c16 4.842, c15 4.404
    """
    readers, _ = paper
    for name in "bcdef":
        follows.follow(readers["a"], readers[name])
    found = ranked(api_as(readers["a"]), THEIR_COLLECTIONS)
    assert list(found) == ["c8", "c13", "c9", "c11", "c12", "c10", "c14", "c7", "c16", "c15"]
    expected = [6.714, 6.028, 5.781, 5.781, 5.594, 5.393, 5.324, 5.058, 4.842, 4.404]
    assert [each["score"] for each in found.values()] == pytest.approx(expected, abs=0.002)
    assert found["c8"]["reason"] == "b, f and e gave it three and a half stars on average"


def test_the_papers_table_inverted_gives_collections_like_one(paper, api):
    """c4 has A 8, B 7, F 7. Agreement over sqrt((3 + 1) * (raters + 1)), before the square root:

    c8 (1 + 1) / 4 = 0.5; c7 (0.5 + 0.75) / 4 = 0.313; c5 (0.25 + 1) / sqrt(12) = 0.361;
    c6 (0.75 - 0.25 + 0.75) / sqrt(20) = 0.280; c3 0.5 / sqrt(12) = 0.144; c1 and c16
    0.25 / sqrt(8) = 0.088. c2 and c15 were rated unlike it.
    """
    found = ranked(api, f"/api/v1/collections/{paper[1][4].id}/similar/")
    assert list(found) == ["c8", "c5", "c7", "c6", "c3", "c1", "c16"]
    assert found["c8"]["score"] == pytest.approx(0.5**0.5, abs=1e-4)


def test_one_near_stranger_does_not_outrank_several_close_readers(shop, reader, api_as):
    maker, books = account("maker", "public"), list(Book.objects.all())
    loved, liked = (collection_of_one(maker, title) for title in ("By one", "By three"))
    for each in books[:4]:
        rate(reader, each, 9)
    for name in ("near", "close1", "close2", "close3"):
        other = account(name, "public")
        follows.follow(reader, other)
        for each in books[3:] if name == "near" else books[:4]:
            rate(other, each, 9)
        collections.rate_collection(other, *((loved, 10) if name == "near" else (liked, 8)))
    assert list(ranked(api_as(reader), THEIR_COLLECTIONS)) == ["By three", "By one"]


def test_making_a_collection_is_no_score_for_it(shop, reader, api_as):
    close, far, other = (account(name, "public") for name in ("close", "far", "other"))
    for each in Book.objects.all():
        rate(reader, each, 9)
        rate(close, each, 9)
    for followed in (close, far):
        follows.follow(reader, followed)
    panned = collection_of_one(close, "Panned")
    collections.rate_collection(close, panned, 10)
    collections.rate_collection(far, panned, 1)
    collections.rate_collection(far, collection_of_one(other, "Loved"), 10)
    collection_of_one(close, "By close")
    collection_of_one(far, "By far")
    found = ranked(api_as(reader), THEIR_COLLECTIONS)
    assert list(found) == ["Loved", "By close", "By far", "Panned"]
    assert found["Panned"]["reason"] == "Made by close · far gave it half a star"


def test_a_collection_with_no_book_to_show_is_never_recommended(shop, reader, api_as):
    bob, cy, api = account("bob", "public"), account("cy", "public"), api_as(reader)
    seed, full, secret = (collection_of_one(bob, title) for title in ("Seed", "Full", "Secret"))
    update_rating(bob, book("In Secret"), is_private=True)
    for each in (seed, full, secret, collections.create_collection(bob, "Empty")):
        collections.rate_collection(cy, each, 9)
    assert list(ranked(api, f"/api/v1/collections/{seed.id}/similar/")) == ["Full"]
    for followed in (bob, cy):
        follows.follow(reader, followed)
        assert set(ranked(api, THEIR_COLLECTIONS)) == {"Seed", "Full"}
        follows.unfollow(reader, followed)


def test_collections_are_alike_by_their_books_while_ratings_are_few(shop, reader, api, client):
    shelves = {"Sand": ["Dune", "Dune Messiah"], "Space": ["Dune", "Dune Messiah", "Foundation"]}
    shelves |= {"Mixed": ["Dune", "Emma", "Jane Eyre"], "Love": ["Emma"]}
    for title, books in shelves.items():
        made = collections.create_collection(reader, title, visibility="public")
        for each in books:
            collections.put_book(made, book(each))
    sand = Collection.objects.get(title="Sand")
    found = ranked(api, f"/api/v1/collections/{sand.id}/similar/")
    assert [(title, each["reason"]) for title, each in found.items()] == [
        ("Space", "Shares 2 books with “Sand”"),
        ("Mixed", "Shares 1 book with “Sand”"),
    ]
    assert "Foundation" in titles(api.get(f"/api/v1/collections/{sand.id}/suggestions/"))[:2]
    client.get(sand.get_absolute_url())
    assert client.get("/collections/").context["alike"][0].collection.title == "Space"
    assert [
        card.collection.title for card in client.get("/collections/?find=love").context["alike"]
    ] == ["Mixed"]


@pytest.fixture
def circle(shop, reader, api_as):
    """Ann follows Bob, who shares her taste, and Cy, who does not."""
    bob, cy = account("bob", "public"), account("cy", "public")
    for who, scores in {reader: (10, 2), bob: (10, 2), cy: (2, 10)}.items():
        for title, score in zip(["Dune", "Emma"], scores, strict=True):
            rate(who, book(title), score)
    rate(bob, book("Foundation"), 8)
    rate(bob, book("Jane Eyre"), 2)
    rate(cy, book("Persuasion"), 10)
    update_rating(bob, book("Dune Messiah"), shelf="to-read")
    collections.put_book(collections.create_collection(bob, "Bob's"), book("Dune"))
    return api_as(reader), bob, cy


def test_following_a_suggested_reader_brings_their_books_and_collections_at_once(circle):
    api, _, _ = circle
    match = api.get("/api/v1/me/recommendations/readers/").json()["results"][0]
    assert (match["reader"]["username"], match["books_in_common"]) == ("bob", 2)
    assert [each["title"] for each in match["both_loved"]] == ["Dune"]
    for name in ("BOB", "cy"):
        assert api.put(f"/api/v1/me/follows/{name}/").json()["status"] == "approved"
    books = api.get(THEIR_BOOKS).json()["results"]
    assert [(each["book"]["title"], each["reason"]) for each in books] == [
        ("Foundation", "bob gave it four stars"),
        ("Persuasion", "cy gave it five stars"),
    ]
    assert ranked(api, THEIR_COLLECTIONS)["Bob's"]["reason"] == "Made by bob"
    assert api.get("/api/v1/me/feed/").json()["results"][0]["kind"] == "collected"
    readers = api.get(f"/api/v1/books/{book('Dune').id}/following/").json()["results"]
    assert {each["reader"]["username"]: each["score"] for each in readers} == {"bob": 10, "cy": 2}


@pytest.mark.parametrize(
    "part",
    [
        lambda ann, bob: follows.unfollow(ann, bob),
        lambda ann, bob: follows.remove_follower(bob, ann),
        lambda ann, bob: follows.block(bob, ann),
        lambda ann, bob: update_profile(bob, visibility="private"),
    ],
)
def test_parting_takes_effect_on_the_next_request(circle, reader, part):
    api, bob, _ = circle
    follows.follow(reader, bob)
    follows.approve(bob, reader)
    bob.collections.update(visibility="followers")
    addresses = [THEIR_BOOKS, THEIR_COLLECTIONS, "/api/v1/me/feed/"]
    assert all(api.get(address).json()["results"] for address in addresses)
    part(reader, bob)
    assert not any(api.get(address).json()["results"] for address in addresses)


def test_every_list_takes_as_many_queries_for_a_thousand_follows_as_for_two(
    shop, reader, reader_client, api_as
):
    def follow_more(names):
        others = Reader.objects.bulk_create(
            Reader(username=f"r{n}", visibility="public") for n in names
        )
        Follow.objects.bulk_create(
            Follow(follower=pair[0], followed=pair[1], is_approved=True)
            for other in others[1:]
            for pair in [(reader, other), (other, reader)]
        )
        review = {
            "review": "Good.",
            "reviewed_at": "2020-01-01T00:00Z",
            "score": 9,
            "is_vote": True,
        }
        Rating.objects.bulk_create(
            Rating(reader=o, book=b, **review) for o in others for b in books
        )
        made = Collection.objects.bulk_create(
            Collection(owner=o, title="T", visibility="public") for o in others
        )
        Item.objects.bulk_create(
            Item(collection=c, book=books[1], position=1, added_at=c.changed_at) for c in made
        )
        CollectionRating.objects.bulk_create(
            CollectionRating(reader=o, collection=made[1], score=8) for o in others
        )

    def count(client, address):
        with CaptureQueriesContext(connection) as queries:
            assert client.get(address).status_code == 200
        return len(queries)

    def counts():
        reader_client.cookies.pop("seen-collections", None)
        return {
            address: count(api if "api" in address else reader_client, address)
            for address in addresses
        }

    books, api = [book("Dune"), book("Emma")], api_as(reader)
    rate(reader, books[0], 9)
    follow_more(range(3))
    first = Collection.objects.order_by("id")[1].id
    addresses = ["/following/", "/readers/", "/readers/?tab=following", "/readers/?tab=followers"]
    addresses += [
        "/following/books/",
        "/following/collections/",
        "/readers/r1/",
        "/collections/",
        f"/collections/{first}/",
        books[0].get_absolute_url(),
    ]
    paths = [
        "me/follows",
        "me/followers",
        "me/recommendations/readers",
        "collections",
        "readers/r1/ratings",
    ]
    paths += [
        f"books/{books[0].id}/reviews",
        f"books/{books[0].id}/following",
        f"collections/{first}/similar",
    ]
    addresses += [
        THEIR_BOOKS,
        THEIR_COLLECTIONS,
        *(f"/api/v1/{path}/" for path in [*paths, "me/feed"]),
    ]
    few = counts()
    follow_more(range(3, 1002))
    many = counts()
    assert reader.follows.count() == 1000
    assert [address for address in addresses if many[address] > few[address]] == []
