"""Every address of the site and the API, as each kind of viewer.

Nothing hidden may show, even in a total, a reason or an order. So each answer must be the same as
it is once all that the viewer may not see has been deleted.
"""

import re
from types import SimpleNamespace

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from catalog.books.models import Book
from catalog.collections import writes as collections
from catalog.collections.models import Item
from catalog.ratings.models import Rating
from catalog.ratings.writes import rate, update_rating
from catalog.readers import follows
from catalog.readers.models import Device, Follow
from catalog.readers.writes import update_profile
from tests.support.data import account, book, upload_library

ROLES = ["owner", "follower", "pending", "blocked", "stranger", "visitor"]
AUDIENCE = {
    "public": {"owner", "follower", "pending", "stranger", "visitor"},
    "followers": {"owner", "follower"},
    "private": {"owner"},
}
# Each address's name, and its query or, for one that changes things, what to send.
READ = dict.fromkeys(
    """home book author popular my_books for_you dismissed welcome following people reader
    their_books collections collection new_collection edit_collection account report_review
    edit_rating report_book isbn
    report_collection account_signup account_login account_logout account_inactive unsaved
    account_change_password setup healthz account_reset_password new_password email devices
    genres new_book library reader_import matches match api:genres api:my_imports api:my_import
    api:my_matches delete_account api:home api:barcode api:authors_books api:my_devices api:sync
    api:docs robots sitemap following_books following_collections their_collections their_reviews
    api:books api:book api:similar api:popular api:me api:my_ratings api:for_me api:my_dismissals
    api:starter_books api:my_books api:my_book api:reviews api:readers_of_book api:reader
    api:their_ratings api:my_follows api:my_followers api:my_blocks api:feed api:their_books
    api:their_collections api:readers_like_me api:collection api:collection_books
    api:similar_collections api:fitting_books api:not_found""".split(),  # noqa: SIM905
    ("",),
) | {
    "search": ["q=emma"],
    "suggest": ["q=emma"],
    "look_up": ["q=emma"],
    "api:open_library": ["q=emma"],
    "cover": [""],
    "api:books": ["", "q=emma+unpublished", "ids={added_id}"],
    "people": ["", "name=owner", "tab=following", "tab=followers", "tab=blocked"],
    "collections": ["", "find=shelf", "find=emma", "find=foundation", "tab=saved"],
    "api:collections": ["", "q=shelf", "q=emma", "q=foundation", "owner=owner", "saved=true"],
    "api:collections_like": ["to={collection_id}", "to={open_id}"],
    "api:suggestions": ["books={book_id}"],
    # The same for everyone, and slow.
    "api:schema": [],
    # They hold the time, and are compared with their owner's rows in tests of their own.
    "export": [],
    "api:export": [],
}
WRITE = {
    "rate": ("post", {"score": 2}),
    "dismiss": ("post", {}),
    "add_found": ("post", {"key": "OL1W"}),
    "api:open_library": ("post", {"key": "OL1W"}),
    "ignore": ("post", {}),
    "edit_rating": ("post", {"shelf": "reading"}),
    "edit_collection": ("post", {"delete": 1}),
    "arrange_collection": ("post", {"remove": 1}),
    "judge_collection": ("post", {"score": 2}),
    "report_review": ("post", {"reason": "Rude."}),
    "report_collection": ("post", {"reason": "Rude."}),
    "report_book": ("post", {"reason": "Rude."}),
    "api:report_book": ("post", {"reason": "Rude."}),
    "relate": ("post", {"action": "approve"}),
    "api:signup": ("post", {}),
    "api:login": ("post", {}),
    "api:my_rating": ("delete", {}),
    "api:my_book": ("delete", {}),
    "api:my_dismissal": ("put", {}),
    "api:my_ignored": ("put", {}),
    "api:report_review": ("post", {"reason": "Rude."}),
    "api:report_collection": ("post", {"reason": "Rude."}),
    "api:collection_rating": ("put", {"score": 2}),
    "api:collection_saved": ("put", {}),
    "api:collection_book": ("delete", {}),
    "api:collection": ("delete", {}),
    "api:my_follow": ("put", {}),
    "api:my_follower": ("put", {}),
    "api:my_block": ("delete", {}),
    "api:ask_for_reset": ("post", {"login": "owner"}),
    "api:confirm_reset": ("post", {"token": "x", "password": "x"}),
    "api:my_password": ("post", {}),
    "api:my_email": ("put", {}),
    "api:my_deletion": ("post", {}),
    "api:my_device": ("delete", {}),
    "api:my_match": ("put", {"book_id": None}),
    "api:batch": ("post", {"changes": []}),
    "api:logout": ("post", {}),
}


def routes(patterns=None, namespace=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if not isinstance(each, URLResolver):
            yield namespace + str(each.name), list(each.pattern.regex.groupindex)
        elif each.namespace != "admin":
            yield from routes(each.url_patterns, f"{each.namespace}:" if each.namespace else "")


def test_every_address_is_in_the_table():
    assert dict(routes()).keys() == READ.keys() | WRITE.keys()


def test_the_admin_is_for_staff(reader_client):
    [admin] = [
        each for each in get_resolver().url_patterns if getattr(each, "namespace", "") == "admin"
    ]
    sections = [
        f"/admin/{each.pattern}" for each in admin.url_patterns if isinstance(each, URLResolver)
    ]
    assert len(sections) > 8
    for address in ["/admin/", "/admin/activity/", *sections]:
        assert reader_client.get(address).url.startswith("/admin/login/")


def build_world(visibility):
    """The owner and what they keep; and others who have read and collected much the same."""
    readers = {role: account(role, "public") for role in [*ROLES[:-1], "neighbour"]}
    owner, emma = readers["owner"], book("Emma")
    open_list = collections.create_collection(readers["neighbour"], "Open shelf")
    collections.put_book(open_list, emma)
    collections.put_book(open_list, book("Foundation"))
    for reader in readers.values():
        rate(reader, book("Dune"), 9)
        collections.rate_collection(reader, open_list, 4 if reader == owner else 8)
    review = update_rating(owner, emma, score=10, review="Shared review", note="Own note")
    update_rating(owner, book("Foundation"), score=9, review="Own review", is_private=True)
    shared, own = (
        collections.create_collection(owner, title, visibility=level)
        for title, level in [("Shared shelf", visibility), ("Own shelf", "private")]
    )
    # To anyone else this one is empty, since its only book is private.
    bare = collections.create_collection(owner, "Bare shelf", visibility=visibility)
    for collection in (shared, own, bare):
        collections.put_book(collection, book("Foundation"))
    collections.rate_collection(readers["neighbour"], bare, 8)
    for collection in (shared, own):
        collections.put_book(collection, emma)
        for role in ROLES[1:-1]:
            collections.set_saved(readers[role], collection, True)
        collections.rate_collection(readers["neighbour"], collection, 8)
    for role in ROLES[1:-1]:
        follows.follow(readers[role], readers["neighbour"])
    for role in ("follower", "blocked"):
        follows.follow(readers[role], owner)
        follows.approve(owner, readers[role])
    follows.block(owner, readers["blocked"])
    update_profile(owner, visibility=visibility)
    Follow.objects.create(follower=readers["pending"], followed=owner, is_approved=False)
    ids = {"book_id": emma.id, "author_id": emma.author_id, "review_id": review.id, "token": "x"}
    ids |= {"collection_id": shared.id, "open_id": open_list.id, "own_id": own.id}
    ids |= {"username": "owner", "signature": "x"}
    upload = upload_library(owner, "Title,Author,My Rating\nEmma Unpublished,Jane Austen,0")
    update_rating(owner, book("Emma Unpublished"), is_private=True)
    collections.put_book(shared, book("Emma Unpublished"))
    ids |= {"import_id": upload.id, "match_id": owner.matches.get().id}
    ids["added_id"] = book("Emma Unpublished").id
    ids |= {"isbn": emma.isbn, "device_id": Device.objects.create(owner)[0].id}
    return SimpleNamespace(readers=readers, owner=owner, ids=ids, own=own)


def sender(world, role):
    client, headers = Client(), {}
    if role != "visitor":
        client.force_login(world.readers[role])
        headers["Authorization"] = f"Bearer {Device.objects.create(world.readers[role])[1]}"

    def send(name, method="get", data=None, query="", **ids):
        address = reverse(
            name, kwargs={key: (world.ids | ids)[key] for key in dict(routes())[name]}
        )
        options = {"content_type": "application/json"} if "api:" in name and method != "get" else {}
        for cookie in ("seen-books", "seen-collections"):
            client.cookies.pop(cookie, None)
        address += "?" + query.format(**world.ids)
        return getattr(client, method)(address, data, headers=headers, **options)

    return send


def read_everything(world, send):
    answers = {(name, query): send(name, query=query) for name in READ for query in READ[name]}
    for name in ("collection", "api:collection", "api:similar_collections"):
        answers[name, "open"] = send(name, collection_id=world.ids["open_id"])
        answers[name, "own"] = send(name, collection_id=world.ids["own_id"])
    for name in ("book", "api:book", "api:reviews", "api:readers_of_book"):
        answers[name, "own"] = send(name, book_id=book("Foundation").id)
        answers[name, "added"] = send(name, book_id=world.ids["added_id"])
    assert all(response.status_code < 500 for response in answers.values())
    return {
        key: (
            response.status_code,
            re.sub(r'token" value="\w+"|seconds": \d+|· (now|[^<]* ago)<', "", response.text),
        )
        for key, response in answers.items()
    }


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("visibility", AUDIENCE)
def test_nothing_hidden_shows(shop, visibility, role):
    world = build_world(visibility)
    send, may_see = sender(world, role), role in AUDIENCE[visibility]
    answers = read_everything(world, send)
    text = " ".join(body for _, body in answers.values())
    for secret in ("Shared review", "Shared shelf"):
        assert (secret in text) == may_see
    for secret in ("Own note", "Own review", "Own shelf", "Emma Unpublished"):
        assert (secret in text) == (role == "owner")
    if role == "owner":
        return

    hidden = Rating.objects.filter(reader=world.owner)
    private_books = hidden.filter(is_private=True).values("book")
    Item.objects.filter(collection__owner=world.owner, book__in=private_books).delete()
    hidden.filter(is_private=True).delete()
    hidden.update(note="")
    Book.objects.added().delete()
    world.own.delete()
    if not may_see:
        world.owner.collections.all().delete()
        world.owner.collection_ratings.all().delete()
        if visibility == "public":
            # A public score counts towards its book for everyone, so it only changes hands.
            unnamed = account("unnamed", "public")
            follows.block(unnamed, world.readers[role])
            hidden.update(reader=unnamed, review="", reviewed_at=None)
        hidden.delete()
    without = read_everything(world, send)
    # It lists the viewer's own bookmarks, which went with the collection.
    answers.pop(("api:sync", ""))
    assert [key for key in answers if answers[key] != without[key]] == []


@pytest.mark.parametrize("role", ROLES[1:])
def test_no_write_reaches_what_is_anothers(shop, role):
    def owners():
        rows = (world.owner.ratings, world.owner.collections, Item.objects, world.owner.blocks)
        rows += (world.owner.devices,)
        approved = world.owner.followers.filter(is_approved=True)
        return [list(each.order_by("id").values()) for each in (*rows, approved)]

    world = build_world("followers")
    send, before = sender(world, role), owners()
    for name, (method, data) in WRITE.items():
        response = send(name, method, data)
        assert response.status_code < 500 and owners() == before, name
        if role != "follower" and {"collection_id", "review_id"} & set(dict(routes())[name]):
            assert response.status_code in (401, 404) or "/login/" in response.url, name
