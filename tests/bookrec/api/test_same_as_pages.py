"""Whatever a page does, the API does too: it stores the same rows, and lists the same things."""

import re
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from django.apps import apps
from django.contrib.auth.hashers import check_password
from django.core import mail
from django.core.cache import cache
from django.core.files.base import ContentFile
from django.db import transaction
from django.test import Client
from django.urls import resolve

from catalog.books.models import Book
from catalog.collections import writes as collections
from catalog.ratings import writes as ratings
from catalog.readers import follows
from catalog.readers.models import Reader
from catalog.readers.resets import reset_token
from catalog.readers.writes import add_device, set_email
from catalog.sync.models import Change, Kind
from catalog.workflows.adding import add_book, cite
from tests.bookrec.test_every_url import routes
from tests.support.data import PASSWORD, account, book, rebuild, run_jobs, upload_library
from tests.support.forms import Tab

NEW_PASSWORD = "another long passphrase"
EXPORT = "Title,Author,My Rating,Exclusive Shelf\n{},4,read\n"
REVIEW = {
    "shelf": "read",
    "score": 7,
    "started_on": "2020-01-02",
    "finished_on": "2020-03-04",
    "review": "Fine <b>.",
    "has_spoilers": True,
    "note": "Lent.",
    "is_private": True,
}
NEW_BOOK = {"title": "Ubik", "author": "Philip K. Dick", "year": 1969}
COLLECTION = {"title": "Trains", "description": "Long ones.", "visibility": "private"}
PROFILE = {"visibility": "private", "age_band": "25-34", "country": "PT"}
EMAIL = {"password": PASSWORD, "email": "new@example.org"}

# A page's address and what is sent to it; then the API's request and its body.
# fmt: off
WRITES = [
    ("/books/{emma}/rate/", {"score": 8}, "put me/ratings/{emma}/", {"score": 8}),
    ("/books/{emma}/rate/", {"score": "read"}, "put me/ratings/{emma}/", {"score": None}),
    ("/books/{dune}/rate/", {"score": "clear"}, "delete me/ratings/{dune}/", {}),
    ("/books/{emma}/shelve/", REVIEW, "patch me/books/{emma}/", REVIEW),
    ("/books/{dune}/shelve/", {"remove": 1}, "delete me/books/{dune}/", {}),
    ("/books/{emma}/dismiss/", {}, "put me/dismissed/{emma}/", {}),
    ("/books/{dismissed}/dismiss/", {"undo": 1}, "delete me/dismissed/{dismissed}/", {}),
    ("/books/{dune}/ignore/", {}, "put me/ignored/{dune}/", {}),
    ("/books/new/", NEW_BOOK, "post books/", NEW_BOOK),
    ("/for-you/", {"authors": "new"}, "patch me/", {"new_authors_only": True}),
    ("/collections/new/", COLLECTION, "post collections/", COLLECTION),
    ("/collections/{mine}/edit/", COLLECTION, "patch collections/{mine}/", COLLECTION),
    ("/collections/{mine}/edit/", {"delete": 1}, "delete collections/{mine}/", {}),
    ("/collections/{mine}/books/{emma}/", {"position": 1},
     "put collections/{mine}/books/{emma}/", {"position": 1}),
    ("/collections/{mine}/books/{dune}/", {"remove": 1},
     "delete collections/{mine}/books/{dune}/", {}),
    ("/collections/{bobs}/judge/", {"score": 6}, "put collections/{bobs}/rating/", {"score": 6}),
    ("/collections/{bobs}/judge/", {"save": "yes"}, "put collections/{bobs}/saved/", {}),
    ("/collections/{bobs}/report/", {"reason": "Rude."},
     "post collections/{bobs}/report/", {"reason": "Rude."}),
    ("/books/{added}/report/", {"reason": "Rude."},
     "post books/{added}/report/", {"reason": "Rude."}),
    ("/reviews/{review}/report/", {"reason": "Rude."},
     "post reviews/{review}/report/", {"reason": "Rude."}),
    ("/readers/cyd/relate/", {"action": "follow"}, "put me/follows/cyd/", {}),
    ("/readers/bob/relate/", {"action": "unfollow"}, "delete me/follows/bob/", {}),
    ("/readers/cyd/relate/", {"action": "approve"}, "put me/followers/cyd/", {}),
    ("/readers/cyd/relate/", {"action": "remove"}, "delete me/followers/cyd/", {}),
    ("/readers/bob/relate/", {"action": "block"}, "put me/blocks/bob/", {}),
    ("/readers/dee/relate/", {"action": "unblock"}, "delete me/blocks/dee/", {}),
    ("/library/", {"file": EXPORT.format("Emma,Jane Austen")},
     "post me/imports/", {"file": EXPORT.format("Emma,Jane Austen")}),
    ("/library/matches/{match}/", {"book": "{emma}"},
     "put me/matches/{match}/", {"book_id": "{emma}"}),
    ("/account/", PROFILE, "patch me/", PROFILE),
    ("/account/email/", EMAIL, "put me/email/", EMAIL),
    ("/account/devices/", {"device": "{tablet}"}, "delete me/devices/{tablet}/", {}),
    ("/account/delete/", {"password": PASSWORD}, "post me/deletion/", {"password": PASSWORD}),
    ("/accounts/password/change/",
     {"oldpassword": PASSWORD, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD},
     "post me/password/", {"password": PASSWORD, "new_password": NEW_PASSWORD}),
    ("/accounts/password/reset/", {"login": "ann"}, "post auth/reset/", {"login": "ann"}),
    ("/accounts/password/reset/{reset}/", {"password": NEW_PASSWORD},
     "post auth/reset/confirm/", {"token": "{reset}", "password": NEW_PASSWORD}),
    ("/accounts/signup/", {"username": "Eve", "password1": PASSWORD, "visibility": "public"},
     "post auth/signup/", {"username": "Eve", "password": PASSWORD, "visibility": "public"}),
]
# fmt: on
# These forms carry what they were loaded with, so they are opened before they are sent.
EDIT_FORMS = ("/shelve/", "/edit/", "/account/")
FOR_VISITORS = ("/accounts/signup/", "/accounts/password/reset/")
PAGES_ONLY = {"setup", "healthz", "robots", "sitemap", "account_inactive", "unsaved"}

# What a page links to, the page's address, and the API's lists of the same.
LISTS = [
    ("book", "/", "home/"),
    ("book", "/books/{dune}/", "books/{dune}/"),
    ("book", "/isbn/B000000000/", "barcodes/B000000000/"),
    ("book", "/authors/{herbert}/", "authors/{herbert}/books/"),
    ("book", "/search/?q=barrier", "books/?q=barrier"),
    ("book", "/search/suggest/?q=barrier", "books/?q=barrier"),
    ("book", "/popular/", "popular/"),
    ("book", "/for-you/", "me/recommendations/"),
    ("book", "/for-you/not-interested/", "me/dismissed/"),
    ("book", "/welcome/", "starter-books/"),
    ("book", "/my-books/?order=title", "me/books/?order=title"),
    ("book", "/following/books/", "me/recommendations/following/"),
    ("book", "/readers/bob/books/?order=title", "readers/bob/ratings/?order=title"),
    ("book", "/collections/{bobs}/", "collections/{bobs}/books/ collections/{bobs}/suggestions/"),
    ("collection", "/collections/?find=shelf", "collections/?q=shelf"),
    ("collection", "/following/collections/", "me/recommendations/collections/"),
    ("collection", "/readers/bob/collections/", "collections/?owner=bob"),
    ("reader", "/readers/?tab=following", "me/follows/"),
    ("reader", "/readers/?tab=followers", "me/followers/"),
]
# A page's address, the API's, and how to pick from the API's answer texts that the page must show.
TEXTS = [
    (
        "/library/matches/",
        "me/matches/?how=title",
        lambda page: [each["book"]["title"] for each in page["results"]],
    ),
    ("/readers/bob/", "readers/bob/ratings/", lambda page: [page["results"][0]["review"]]),
    ("/readers/bob/reviews/", "readers/bob/ratings/", lambda page: [page["results"][0]["review"]]),
    (
        "/following/",
        "me/feed/",
        lambda page: [each["book"]["title"] for each in page["results"] if each["rating"]],
    ),
    (
        "/library/imports/{upload}/",
        "me/imports/{upload}/",
        lambda upload: [upload["name"], upload["report"]["problems"][0]["title"]],
    ),
]
# What is compared of each table. Ids and times differ from one run to the next.
STORED = {
    "readers.Reader": "username email visibility new_authors_only age location is_invited",
    "readers.Follow": "follower__username followed__username is_approved",
    "readers.Block": "blocker__username blocked__username",
    "books.Book": "title added_author year is_added",
    "ratings.Rating": "reader__username book__title score shelf shelf_before_rating started_on "
    "finished_on review has_spoilers note is_private is_ignored is_vote",
    "ratings.Dismissal": "reader__username book__title",
    "collections.Collection": "owner__username title description visibility",
    "collections.Item": "collection__title book__title position",
    "collections.CollectionRating": "reader__username collection__title score",
    "collections.SavedCollection": "reader__username collection__title",
    "reports.Report": "reporter__username review__review collection__title book__title reason",
}


@pytest.fixture
def world(shop, reader, api_as, settings):
    settings.CAN_EMAIL, settings.SITE_URL = True, "https://books.example.org"
    bob, cyd, dee = account("bob", "public"), account("cyd"), account("dee")
    dune, emma = book("Dune"), book("Emma")
    set_email(reader, "ann@example.org")
    follows.follow(reader, bob)
    follows.follow(cyd, reader)
    follows.block(reader, dee)
    ratings.rate(reader, dune, 9)
    ratings.set_dismissed(reader, book("Jane Eyre"), True)
    ratings.rate(bob, book("Foundation"), 9)
    review = ratings.update_rating(bob, emma, score=10, review="Sharp and funny")
    mine = collections.create_collection(reader, "My shelf")
    collections.put_book(mine, dune)
    bobs = collections.create_collection(bob, "His shelf")
    collections.put_book(bobs, book("Foundation"))
    collections.put_book(bobs, emma)
    upload = upload_library(
        reader, EXPORT.format("Persuasion,Jane Austen") + "Foundation,Isaac Asimov,many,read\n"
    )
    add_device(reader, "Tablet")
    # Logging in ends a reset token, so it comes first.
    browser = Client()
    browser.force_login(reader)
    reader.refresh_from_db()
    ids = {
        "dune": dune.id,
        "emma": emma.id,
        "herbert": dune.author_id,
        "dismissed": book("Jane Eyre").id,
        "added": add_book(reader, cite("Spots", "Zed Zebra", "", None))[0].id,
        "mine": mine.id,
        "bobs": bobs.id,
        "review": review.id,
        "upload": upload.id,
        "match": reader.matches.get(title="Persuasion").id,
        "tablet": reader.devices.get().id,
        "reset": reset_token(reader),
    }
    return SimpleNamespace(ids=ids, browser=browser, api=api_as(reader))


def stored():
    rows = {
        label: sorted(apps.get_model(label).objects.values_list(*fields.split()), key=str)
        for label, fields in STORED.items()
    }
    # A profile enters the journal with its first device, which only the API makes.
    changes = Change.objects.exclude(kind=Kind.PROFILE)
    rows["journal"] = sorted(changes.values_list("reader__username", "kind"))
    passwords = Reader.objects.filter(username="ann").values_list("password", flat=True)
    rows["has the new password"] = [check_password(NEW_PASSWORD, each) for each in passwords]
    rows["has a tablet"] = Reader.objects.filter(devices__name="Tablet").exists()
    rows["emails"] = [(each.to, each.subject) for each in mail.outbox]
    return rows


def stored_after(send):
    """Everything is then put back as it was."""
    with transaction.atomic():
        response = send()
        assert response.status_code in (200, 201, 202, 204, 302), response.content
        run_jobs()
        rows = stored()
        transaction.set_rollback(True)
    mail.outbox.clear()
    cache.clear()
    return rows


def filled_in(fields, ids):
    """With ids for placeholders such as "{emma}", and a file for a file's text."""
    placeholders = {f"{{{name}}}": value for name, value in ids.items()}
    fields = {name: placeholders.get(value, value) for name, value in fields.items()}
    if "file" in fields:
        fields["file"] = ContentFile(fields["file"].encode(), "export.csv")
    return fields


@pytest.mark.parametrize(
    ("address", "typed", "call", "body"), WRITES, ids=[each[2] for each in WRITES]
)
def test_what_a_page_stores_the_api_stores(world, address, typed, call, body):
    address, typed = address.format(**world.ids), filled_in(typed, world.ids)
    method, path = call.format(**world.ids).split()

    def through_the_page():
        browser = Client() if address.startswith(FOR_VISITORS) else world.browser
        if address.endswith(EDIT_FORMS):
            return Tab(browser, address).save(**typed)
        return browser.post(address, typed)

    def through_the_api():
        encoding = "multipart" if "file" in body else "json"
        send = getattr(world.api, method)
        return send(f"/api/v1/{path}", filled_in(body, world.ids), format=encoding)

    before, by_page = stored(), stored_after(through_the_page)
    assert by_page != before
    assert stored_after(through_the_api) == by_page


def listed(kind, answer):
    """The ids or usernames of what the API lists, in order."""
    if "rows" in answer:
        results = [each for row in answer["rows"] for each in row["results"]]
    elif "similar" in answer:
        results = [*answer["in_series"], *answer["similar"], *answer["by_author"]]
        results = [each for each in results if each.get("id") != answer["id"]]
    else:
        results = answer["results"]
    things = [each.get(kind, each) for each in results]
    return list(dict.fromkeys(str(each.get("id") or each["username"]) for each in things))


def linked(kind, response):
    """The same, of what the page links to or offers to rate, apart from itself."""
    assert response.status_code == 200
    main = response.text.split("<main")[-1].split("</main>")[0]
    links = re.findall(rf'(?:href|action)="(/{kind}s/(\d+|bob|cyd|dee)/)(?:rate/)?"', main)
    return list(dict.fromkeys(key for link, key in links if link != response.wsgi_request.path))


@pytest.mark.parametrize(("kind", "address", "paths"), LISTS, ids=[each[1] for each in LISTS])
def test_what_a_page_lists_the_api_lists(world, kind, address, paths):
    page = world.browser.get(address.format(**world.ids), follow=True)
    expected = []
    for path in paths.format(**world.ids).split():
        expected += listed(kind, world.api.get(f"/api/v1/{path}").json())
    assert linked(kind, page) == expected != []


@pytest.mark.parametrize(("address", "path", "pick"), TEXTS, ids=[each[0] for each in TEXTS])
def test_what_the_api_tells_a_page_shows(world, address, path, pick):
    page = world.browser.get(address.format(**world.ids)).text
    texts = pick(world.api.get(f"/api/v1/{path}".format(**world.ids)).json())
    assert texts and all(texts)
    assert [text for text in texts if text not in page] == []


def test_both_list_the_same_genres(shop, client, api):
    Book.objects.update(subjects="Sea stories")
    rebuild()
    assert [each["name"] for each in api.get("/api/v1/genres/").json()["results"]] == ["Adventure"]
    assert "Adventure" in client.get("/genres/").text


def test_both_export_the_same_file(world):
    page = world.browser.get("/library/export/goodreads/").text
    assert "Dune" in page
    assert world.api.get("/api/v1/me/export/goodreads/").text == page


def test_both_log_in_and_out(reader, client, api):
    client.post("/accounts/login/", {"login": "ANN", "password": PASSWORD})
    token = api.post("/api/v1/auth/login/", {"username": "ANN", "password": PASSWORD}).json()
    api.credentials(HTTP_AUTHORIZATION=f"Bearer {token['token']}")
    assert (client.get("/account/").status_code, api.get("/api/v1/me/").status_code) == (200, 200)
    client.post("/accounts/logout/")
    api.post("/api/v1/auth/logout/")
    assert (client.get("/account/").status_code, api.get("/api/v1/me/").status_code) == (302, 401)


def test_every_page_is_compared():
    addresses = [each[0] for each in WRITES + TEXTS] + [each[1] for each in LISTS]
    addresses += ["/genres/", "/library/export/goodreads/", "/accounts/login/", "/accounts/logout/"]
    # tests/catalog/lookup compares these, since they need a server to ask.
    addresses += ["/search/open-library/", "/search/open-library/add/", "/covers/1/x.jpg"]
    compared = {
        resolve(urlsplit(re.sub(r"\{\w+\}", "1", address)).path).url_name for address in addresses
    }
    pages = {name for name, _ in routes() if not name.startswith("api:")}
    assert pages - compared == PAGES_ONLY
