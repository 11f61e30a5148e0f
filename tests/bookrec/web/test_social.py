import re

from catalog.books.models import Book
from catalog.collections.models import Collection
from catalog.collections.writes import create_collection, put_book
from catalog.ratings.models import Rating
from catalog.ratings.writes import update_rating
from catalog.readers import follows
from tests.support.data import account, book, titles
from tests.support.forms import Tab

HOSTILE = "<script>alert(1)</script>"


def test_one_form_shelves_reviews_and_collects(shop, reader, reader_client):
    emma = book("Emma")
    address = f"/books/{emma.id}/shelve/"
    assert (
        reader_client.post(address, {"new_collection": HOSTILE, "next": "/popular/"}).url
        == "/popular/"
    )
    assert not Rating.objects.of(reader).exists()
    made = Collection.objects.get(items__book=emma)

    form = {"shelf": "reading", "review": HOSTILE, "has_spoilers": "on", "collections": made.id}
    dates = {"started_on": "2020-02-02", "finished_on": "2020-01-01"}
    assert "cannot be finished before" in reader_client.post(address, form | dates).text
    assert not Rating.objects.of(reader).exists()
    page = reader_client.post(address, form, follow=True).text
    assert "This review has spoilers" in page and "&lt;script&gt;" in page
    for path in (
        emma.get_absolute_url(),
        made.get_absolute_url(),
        "/collections/",
        "/readers/ann/",
        address,
    ):
        assert HOSTILE not in reader_client.get(path).text
    assert "Emma" in reader_client.get("/my-books/?shelf=reading").text
    assert "Emma" not in reader_client.get("/my-books/?shelf=read").text

    Tab(reader_client, address).save(shelf="read", review="", collections=None)
    assert not made.items.exists() and not Rating.objects.reviews().exists()
    reader_client.post(address, {"remove": 1})
    assert not Rating.objects.of(reader).exists()


def test_a_collection_is_made_arranged_and_deleted(shop, reader_client):
    def shown():
        return [card.book.title for card in reader_client.get(address).context["cards"]]

    address = reader_client.post(
        "/collections/new/", {"title": "Summer", "visibility": "public"}
    ).url
    for title in ("Dune", "Emma", "Foundation"):
        reader_client.post(f"{address}books/{book(title).id}/")
    reader_client.post(f"{address}books/{book('Foundation').id}/", {"position": 2})
    reader_client.post(f"{address}books/{book('Dune').id}/", {"remove": 1})
    assert shown() == ["Foundation", "Emma"]
    renamed = {"title": "Winter", "visibility": "private"}
    assert "Winter" in reader_client.post(f"{address}edit/", renamed, follow=True).text
    reader_client.post(f"{address}edit/", {"delete": 1})
    assert reader_client.get(address).status_code == 404


def test_requests_are_announced_and_approved(reader, reader_client):
    follows.follow(account("bob"), reader)
    assert "1 reader has asked to follow you" in reader_client.get("/following/").text
    reader_client.post("/readers/bob/relate/", {"action": "approve"})
    assert reader.followers.get().is_approved
    refused = reader_client.post("/readers/ann/relate/", {"action": "follow"}, follow=True)
    assert "You cannot follow this reader" in refused.text


def test_a_review_with_a_rating_needs_no_shelf(shop, reader, reader_client):
    address, form = f"/books/{book('Emma').id}/shelve/", {"review": "Sly.", "score": 9}
    crossed = form | {"started_on": "2020-02-02", "finished_on": "2020-01-01"}
    assert "before it is started" in reader_client.post(address, crossed).text
    assert "are saved" in reader_client.post(address, form, follow=True).text
    assert reader.ratings.values_list("shelf", "score").get() == ("read", 9)
    assert '<option value="9" selected>' in reader_client.get(address).text


def test_finding_a_friend_and_hearing_of_a_request(shop, reader, reader_client):
    follows.follow(account("bob"), reader)
    account("cy", "private")
    assert reader_client.get("/readers/?name=Bob").url == "/readers/bob/"
    assert "Nobody whom you can follow" in reader_client.get("/readers/?name=cy").text
    assert "1 reader has asked to follow you" in reader_client.get("/").text


def test_adding_to_a_collection_from_its_page(shop, reader, reader_client):
    mine = create_collection(reader, "Wit")
    address = f"/collections/{mine.id}/books/{book('Emma').id}/"
    assert address in reader_client.get(f"/collections/{mine.id}/?find=emma").text
    reader_client.post(address)
    assert "No other book matches" in reader_client.get(f"/collections/{mine.id}/?find=emma").text


def test_the_form_publishes_nothing_by_the_way(shop, reader, reader_client, api_as):
    address = f"/books/{book('Emma').id}/shelve/"
    follows.follow(bob := account("bob"), reader)
    follows.approve(reader, bob)
    reader_client.post(address, {"note": "A gift?"})
    assert reader.ratings.get().note == "A gift?"
    assert api_as(bob).get("/api/v1/me/feed/").json()["results"] == []
    reader_client.post(address, {"shelf": "read", "is_private": "on", "new_collection": "Secrets"})
    assert reader.collections.get().visibility == "private"


def test_a_private_book_in_a_shared_collection_shows_to_its_owner_alone(
    shop, reader, reader_client, api, api_as
):
    shared = create_collection(reader, "Wit", visibility="public")
    for title in ("Emma", "Dune"):
        put_book(shared, book(title))
    address = f"/api/v1/collections/{shared.id}/"
    assert "Private: only you" not in reader_client.get(shared.get_absolute_url()).text
    update_rating(reader, book("Emma"), is_private=True)
    # Another reader's private entry hides nothing here.
    update_rating(account("bob"), book("Dune"), is_private=True)

    assert titles(api.get(f"{address}books/")) == ["Dune"]
    summary = api.get(address).json()
    assert (summary["book_count"], len(summary["mosaic"])) == (1, 1)
    assert reader_client.get(shared.get_absolute_url()).text.count("Private: only you") == 1
    own = api_as(reader).get(f"{address}books/").json()["results"]
    assert [(each["title"], each["is_private"]) for each in own] == [
        ("Emma", True),
        ("Dune", False),
    ]


def test_see_all_leads_to_the_whole_of_each_row(site, reader, reader_client):
    bob = account("bob", "public")
    follows.follow(reader, bob)
    for number in range(30):
        each = Book.objects.create(title=f"Book {number}")
        update_rating(bob, each, score=9, review="Good.")
        put_book(create_collection(bob, f"List {number}"), each)

    rows = {
        "/following/": {"Collections": "collection", "Books": "book"},
        "/readers/bob/": {
            "Favourite books": "book",
            "Collections": "collection",
            "Latest reviews": "book",
        },
    }
    for address, kinds in rows.items():
        page = reader_client.get(address).text
        links = dict(re.findall(r'<h2>([^<]+)</h2><a href="([^"]+)"[^>]*>See all', page))
        assert links.keys() == kinds.keys()
        for heading, kind in kinds.items():
            first, second = (reader_client.get(links[heading], {"page": n}).text for n in (1, 2))
            assert 'rel="next"' in first and 'rel="next"' not in second
            assert len(set(re.findall(rf'href="/{kind}s/(\d+)/"', first + second))) == 30
