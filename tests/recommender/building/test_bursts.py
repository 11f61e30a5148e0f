from datetime import timedelta

import pytest
from django.utils import timezone

from catalog.ratings.writes import rate
from catalog.readers.models import Reader, Standing
from catalog.readers.writes import set_standing
from recommender.building import bursts
from recommender.models import Burst
from tests.support import data
from tests.support.data import account, book, rebuild, titles

TARGET = "The Great Barrier Reef"


def crowd(count, scores, name="new", days_ago=0):
    for at in range(count):
        reader = account(f"{name}{at}", ["public", "followers"][at % 2])
        Reader.objects.filter(id=reader.id).update(joined_at=timezone.now() - timedelta(days_ago))
        for title, score in scores.items():
            rate(reader, book(title), score)


def lists(api):
    alike = api.get(f"/api/v1/books/{book('Emma').id}/similar/").json()["results"]
    found = [titles(api.get(f"/api/v1/popular/?order={order}")) for order in ("top", "read")]
    return *found, [each["book"]["title"] for each in alike if each["basis"] == "readers"]


@pytest.mark.parametrize("days_ago", [0, 400])
def test_a_burst_moves_nothing_up_or_down(shop, api, days_ago):
    top, _, alike = lists(api)
    crowd(30, {TARGET: 10, "Emma": 9, "Dune": 1}, days_ago=days_ago)
    rebuild()
    assert lists(api)[0] == top and lists(api)[2] == alike and TARGET not in lists(api)[1]
    assert api.get(f"/api/v1/books/{book('Dune').id}/").json()["rating_mean"] == 10


def test_the_staff_discount_restore_and_vouch(shop, operator, api):
    def decide(action):
        operator.post(page, {"action": action, "_selected_action": Burst.objects.get().id})
        rebuild()
        return api.get(f"/api/v1/books/{book('Emma').id}/").json()["rating_count"]

    page = "/admin/recommender/burst/"
    crowd(30, {TARGET: 10, "Emma": 9})
    rebuild()
    assert "See the bursts" in operator.get("/admin/").text
    assert f"{TARGET}: 30 readers, 5.0 stars" in operator.get(page).text
    assert (decide("discount"), decide("restore")) == (20, 50) and TARGET not in lists(api)[0]
    assert decide("vouch") == 50 and lists(api)[0][0] == TARGET


def test_a_decision_on_a_burst_spares_one_on_an_account(shop):
    crowd(30, {TARGET: 10})
    rebuild()
    burst = Burst.objects.get()
    set_standing(Reader.objects.filter(id=burst.reader_ids[0]), Standing.DISCOUNTED)
    assert [bursts.decide(burst, each) for each in (Standing.VOUCHED, Standing.USUAL)] == [29, 29]
    assert Reader.objects.get(id=burst.reader_ids[0]).standing == Standing.DISCOUNTED


def test_a_new_club_counts_at_once_and_is_then_protected(site, api):
    data.import_files(data.books_file(*[(t, f"Ann {t}") for t in ("Emma", "Dune", TARGET)]))
    crowd(20, {"Emma": 10, "Dune": 8}, "member", days_ago=2)
    rebuild()
    before = lists(api)
    assert before[0] == ["Emma", "Dune"] and before[2] == ["Dune"] and not Burst.objects.exists()
    crowd(40, {"Emma": 1, TARGET: 10})
    crowd(3, {"Dune": 8}, "latecomer", days_ago=1)
    rebuild()
    assert lists(api)[0] == before[0] and len(Burst.objects.get().reader_ids) == 40
