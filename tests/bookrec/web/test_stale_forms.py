"""A form that was opened earlier saves only what the reader changed in it."""

from catalog.collections.writes import create_collection, describe, put_book
from catalog.ratings.writes import delete_rating, update_rating
from catalog.readers.writes import update_profile
from tests.support.data import book
from tests.support.forms import Tab


def entry_tab(client):
    return Tab(client, f"/books/{book('Emma').id}/shelve/")


def test_an_older_tab_keeps_what_was_saved_since(shop, reader, reader_client):
    older, later = entry_tab(reader_client), create_collection(reader, "Later")
    newer = {"score": 9, "review": "Fine.\r\nVery.", "note": "Lent.", "is_private": "on"}
    entry_tab(reader_client).save(**newer, collections=[later.id])

    assert older.save(has_spoilers="on").status_code == 302
    saved = reader.ratings.values("shelf", "has_spoilers", *newer).get()
    assert saved == newer | {"shelf": "read", "has_spoilers": True, "is_private": True}
    assert later.items.count() == 1


def test_where_both_changed_a_field_both_are_shown(shop, reader, reader_client):
    older = entry_tab(reader_client)
    update_rating(reader, book("Emma"), review="From the <phone>.", score=3)

    page = older.save(review="From the desk.", note="Lent.").text
    assert "From the &lt;phone&gt;." in page and "From the desk." in page
    assert reader.ratings.get().review == "From the <phone>."
    older.save()
    assert reader.ratings.values_list("review", "note", "score").get() == (
        "From the desk.",
        "Lent.",
        3,
    )


def test_a_review_written_under_a_ticked_box_is_not_published(shop, reader, reader_client):
    update_rating(reader, book("Emma"), shelf="read", is_private=True)
    older = entry_tab(reader_client)
    delete_rating(reader, book("Emma"))

    assert "not ticked" in older.save(review="A secret.").text
    assert not reader.ratings.exists()
    older.save()
    assert reader.ratings.get().is_private


def test_an_older_tab_does_not_remove_a_newer_review(shop, reader, reader_client):
    update_rating(reader, book("Emma"), shelf="read")
    older = entry_tab(reader_client)
    update_rating(reader, book("Emma"), review="Newer.")
    older.press("remove")
    assert reader.ratings.get().review == "Newer."
    entry_tab(reader_client).press("remove")
    assert not reader.ratings.exists()


def test_the_shelves_keep_their_places_once_the_book_is_shelved(shop, reader, reader_client):
    """After Back, a browser restores radio buttons by their position."""
    before = entry_tab(reader_client).choices["shelf"]
    update_rating(reader, book("Emma"), shelf="reading")
    assert entry_tab(reader_client).choices["shelf"] == before


def test_a_collection_deleted_since_does_not_stop_the_form(shop, reader, reader_client):
    put_book(gone := create_collection(reader, "Gone"), book("Emma"))
    older = entry_tab(reader_client)
    gone.delete()
    older.save(review="Kept.")
    assert reader.ratings.get().review == "Kept."


def test_an_older_collection_form_does_not_open_it_again(reader, reader_client):
    collection = create_collection(reader, "Old", "", "public")
    older = Tab(reader_client, f"/collections/{collection.id}/edit/")
    describe(collection, visibility="private", description="Newer.")
    older.save(title="New")
    saved = reader.collections.values_list("title", "description", "visibility").get()
    assert saved == ("New", "Newer.", "private")


def test_an_older_account_form_does_not_open_it_again(reader, reader_client):
    update_profile(reader, visibility="public")
    older = Tab(reader_client, "/account/")
    update_profile(reader, visibility="private")
    older.save(country="PT")
    reader.refresh_from_db()
    assert (reader.visibility, reader.country) == ("private", "PT")


def test_a_double_tap_makes_one_collection(shop, reader, reader_client):
    new, entry = Tab(reader_client, "/collections/new/"), entry_tab(reader_client)
    assert new.save(title="Once").url == new.save(title="Once").url
    for _ in range(2):
        assert entry.save(new_collection="Twice", review="Same.").status_code == 302
    assert sorted(reader.collections.values_list("title", flat=True)) == ["Once", "Twice"]
