"""Following an open account is not the same as being approved by its reader."""

import pytest

from catalog.collections.writes import create_collection
from catalog.ratings.writes import rate
from tests.support.data import account, book
from tests.support.phone import Phone, on_the_server


@pytest.fixture
def bob(api_as):
    return api_as(account("bob"))


def test_a_collection_for_followers_needs_approval_on_an_open_account(shop, client, bob):
    ann = account("ann", "public")
    address = f"/api/v1/collections/{create_collection(ann, 'Friends', '', 'followers').id}/"
    rate(ann, book("Emma"), 8)

    assert bob.put("/api/v1/me/follows/ann/").json()["status"] == "approved"
    assert len(bob.get("/api/v1/me/feed/").json()["results"]) == 1
    assert bob.get(address).status_code == 404

    client.force_login(ann)
    assert "asked to follow" not in client.get("/").text
    assert 'value="approve"' in client.get("/readers/?tab=followers").text
    client.post("/readers/bob/relate/", {"action": "approve"})
    assert bob.get(address).status_code == 200


def test_a_request_waits_again_once_the_account_is_no_longer_open(shop, reader, reader_client, bob):
    phone = Phone(bob)
    bob.put("/api/v1/me/follows/ann/")
    follower = reader.followers.get().follower
    for visibility, status, notice in [
        ("public", 200, "1 reader whom you have not approved can now follow you"),
        ("followers", 403, "1 reader has asked to follow you"),
    ]:
        phone.sync()
        page = reader_client.post("/account/", {"visibility": visibility}, follow=True)
        assert notice in page.text
        assert bob.get("/api/v1/readers/ann/ratings/").status_code == status
        assert phone.sync() == on_the_server(follower)


def test_going_private_lists_the_open_collections_and_closes_them(reader, reader_client, api):
    shared = create_collection(reader, "For all", "", "public")
    page = reader_client.post("/account/", {"visibility": "private"}, follow=True)
    assert f'<a href="{shared.get_absolute_url()}">For all</a>' in page.text
    assert api.get(f"/api/v1/collections/{shared.id}/").status_code == 200

    assert "For all" not in reader_client.post("/account/", {"close": 1}, follow=True).text
    assert api.get(f"/api/v1/collections/{shared.id}/").status_code == 404


def test_the_api_can_close_collections_with_the_account(reader, api_as, api):
    shared = create_collection(reader, "For all", "", "public")
    api_as(reader).patch("/api/v1/me/", {"visibility": "private", "close_collections": True})
    assert api.get(f"/api/v1/collections/{shared.id}/").status_code == 404
