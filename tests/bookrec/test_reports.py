"""What the staff hide stays hidden, and everybody is told what is so."""

import pytest
from django.test import Client

from catalog.collections.writes import create_collection, delete_collection
from catalog.ratings.writes import delete_rating, update_rating
from catalog.reports.models import Report
from tests.support.data import account, book
from tests.support.forms import Tab

SPAM = "Cheap watches for sale, this week only, ask me how."


@pytest.fixture
def writer(shop, api):
    reader = account("pat", "public")
    review = update_rating(reader, book("Emma"), review=SPAM)
    api.post(f"/api/v1/reviews/{review.id}/report/", {"reason": "Spam."})
    return reader


def decide(operator, action):
    chosen = {"action": action, "_selected_action": Report.objects.latest("id").id}
    return operator.post("/admin/reports/report/", chosen, follow=True).text


def reviews(api, title="Emma"):
    found = api.get(f"/api/v1/books/{book(title).id}/reviews/").json()["results"]
    return [each["review"] for each in found]


@pytest.mark.parametrize("again", [SPAM, SPAM.upper(), f"Also: {SPAM} Really."])
def test_a_hidden_review_stays_hidden_when_it_is_posted_again(writer, operator, api, api_as, again):
    decide(operator, "uphold")
    delete_rating(writer, book("Emma"))
    for title in ("Emma", "Dune"):
        api_as(writer).patch(f"/api/v1/me/books/{book(title).id}/", {"review": again})
        assert reviews(api, title) == []
    decide(operator, "dismiss")
    assert reviews(api) == [again]


def test_a_review_posted_again_before_the_decision_is_hidden_too(writer, operator, api):
    delete_rating(writer, book("Emma"))
    update_rating(writer, book("Emma"), review=SPAM)
    decide(operator, "uphold")
    assert reviews(api) == []


def test_the_writer_is_told_and_can_write_another(writer, operator, api):
    decide(operator, "uphold")
    client, form = Client(), f"/books/{book('Emma').id}/shelve/"
    client.force_login(writer)
    for address in ("/", book("Emma").get_absolute_url(), form):
        assert "The staff have hidden your review" in client.get(address).text, address

    Tab(client, form).save(review="A fair word on it.")
    assert reviews(api) == ["A fair word on it."]
    assert "The staff have hidden" not in client.get("/").text
    assert "Rewritten, and showing" in operator.get("/admin/reports/report/").text


def test_a_hidden_collection_stays_hidden_when_it_is_made_again(writer, operator, api):
    first = create_collection(writer, "Watches", SPAM)
    api.post(f"/api/v1/collections/{first.id}/report/", {"reason": "Spam."})
    decide(operator, "uphold")
    delete_collection(first)
    second = create_collection(writer, "Watches", SPAM)
    assert api.get(f"/api/v1/collections/{second.id}/").status_code == 404


def test_the_staff_see_a_count_and_a_link(writer, operator):
    assert "1 report is waiting" in operator.get("/admin/").text
    link = f'href="{book("Emma").get_absolute_url()}#reviews"'
    assert link in operator.get("/admin/reports/report/").text
    update_rating(writer, book("Emma"), is_private=True, review="Between us.")
    page = decide(operator, "dismiss")
    assert link not in page and "Between us" not in page and "is waiting" not in page
