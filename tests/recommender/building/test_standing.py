"""What accounts without standing can do to others' lists, and that honest sites still work."""

from datetime import timedelta

import numpy as np
import pytest
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from catalog.books.models import Book
from catalog.collections.models import Collection, CollectionRating, Item
from catalog.ratings import standing
from catalog.ratings.counts import reader_counts
from catalog.ratings.models import Rating
from catalog.readers.models import Follow, Reader, Standing
from catalog.readers.writes import set_standing
from recommender.building import bursts
from recommender.building.snapshot import take_snapshot
from recommender.models import Burst
from recommender.serving.current import CurrentBuild
from recommender.serving.tallies import tallies_of
from tests.support import data
from tests.support.crowds import sign_up
from tests.support.data import book, rebuild, titles

TARGET, HELD = "The Great Barrier Reef", "/admin/recommender/burst/"


def crowd(count, scores, name="new", visibility=None, **options):
    """Every other one is public, unless told."""
    by_id = {book(title).id: score for title, score in scores.items()}
    return [
        sign_up(f"{name}{at}", by_id, visibility or ["public", "followers"][at % 2], **options)
        for at in range(count)
    ]


def lists(api):
    alike = api.get(f"/api/v1/books/{book('Emma').id}/similar/").json()["results"]
    found = [titles(api.get(f"/api/v1/popular/?order={order}")) for order in ("top", "read")]
    return *found, [each["book"]["title"] for each in alike if each["basis"] == "readers"]


def figures(api, title):
    found = api.get(f"/api/v1/books/{book(title).id}/").json()
    return found["rating_count"], found["rating_mean"]


@pytest.fixture
def bare(site):
    """A catalog, and no ratings."""
    data.import_files(data.books_file(*[(t, f"Ann {t}") for t in ("Emma", "Dune", TARGET)]))


def test_no_crowd_changes_what_the_lists_rest_on_or_much_of_a_mean(shop):
    def learned_from():
        site = take_snapshot()
        return [
            (site.reader_ids[votes.readers].tolist(), votes.books.tolist(), votes.scores.tolist())
            for votes in (site.votes, site.training_votes)
        ], reader_counts(Rating.objects.all())

    ids = list(Book.objects.values_list("id", flat=True))
    before, shown = learned_from(), tallies_of(CurrentBuild.now(), ids)
    gangs = st.tuples(
        st.integers(1, 12),
        st.dictionaries(st.sampled_from(ids), st.none() | st.integers(1, 10), min_size=1),
        st.sampled_from(["public", "followers", "private"]),
        st.sampled_from([0, 1, 15, 400]),
    )

    @settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=HealthCheck)
    @given(st.lists(gangs, min_size=1, max_size=3))
    def check(found):
        with transaction.atomic():
            for number, (size, scores, visibility, days) in enumerate(found):
                for at in range(size):
                    sign_up(f"gang{number}x{at}", scores, visibility, days)
            standing.admit_founders()
            after, now = learned_from(), tallies_of(CurrentBuild.now(), ids)
            transaction.set_rollback(True)
        assert after == before
        for pk in ids:
            added = np.subtract(now[pk].histogram, shown[pk].histogram)
            assert added.min() >= 0 and added[0] <= 3 and added[1:].sum() <= 3

    check()


def test_a_patient_crowd_moves_nothing_and_the_staff_are_told(shop, api, operator):
    before = lists(api)
    for day in range(10):
        crowd(3, {TARGET: 10, "Emma": 9, "Dune": 1}, f"day{day}x", days=20 + day)
    # Before any rebuild has looked at them.
    assert figures(api, "Dune") == (23, pytest.approx(203 / 23, abs=0.01))
    rebuild()
    assert lists(api) == before and figures(api, TARGET) == (3, 10)
    assert HELD in operator.get("/admin/").text and Burst.objects.count() == 10
    # Each day's third account is hidden, and alone.
    assert f"{TARGET}: 2 readers, 5.0 stars" in operator.get(HELD).text


def test_a_much_scored_book_takes_a_twentieth_more(bare, api):
    data.import_files(data.ratings_file(*[(reader, 0, 9) for reader in range(200)]))
    crowd(30, {"Emma": 1}, visibility="public")
    assert figures(api, "Emma")[0] == 210
    rebuild()
    assert figures(api, "Emma")[0] == 210


def test_a_class_counts_once_the_staff_vouch_for_it(shop, operator, api):
    def decide(action):
        operator.post(HELD, {"action": action, "_selected_action": Burst.objects.get().id})
        rebuild()
        return figures(api, "Emma")[0]

    crowd(30, {TARGET: 10, "Emma": 9})
    rebuild()
    assert f"{TARGET}: 30 readers, 5.0 stars" in operator.get(HELD).text
    assert (decide("discount"), decide("restore")) == (20, 23) and TARGET not in lists(api)[0]
    assert decide("vouch") == 50 and lists(api)[0][0] == TARGET
    assert "have no standing" not in operator.get("/admin/").text


def test_an_invited_class_counts_at_once(shop, api):
    crowd(30, {TARGET: 10}, is_invited=True)
    rebuild()
    assert lists(api)[0][0] == lists(api)[1][0] == TARGET and not Burst.objects.exists()


def test_the_staff_vouch_for_the_regulars_alone(shop, operator):
    regular, idle = crowd(2, {TARGET: 10}, days=20)
    idle.activity.delete()
    rebuild()
    assert "2 (1 with an ordinary history)" in operator.get(HELD).text
    operator.post(
        HELD, {"action": "vouch_for_regulars", "_selected_action": Burst.objects.get().id}
    )
    assert list(Reader.objects.filter(standing=Standing.VOUCHED)) == [regular]


def test_a_decision_on_a_burst_spares_one_on_an_account(shop):
    crowd(30, {TARGET: 10})
    rebuild()
    burst = Burst.objects.get()
    set_standing(Reader.objects.filter(id=burst.reader_ids[0]), Standing.DISCOUNTED)
    assert [bursts.decide(burst, each) for each in (Standing.VOUCHED, Standing.USUAL)] == [29, 29]
    assert Reader.objects.get(id=burst.reader_ids[0]).standing == Standing.DISCOUNTED


def test_an_invited_club_counts_at_once_and_is_protected(bare, api):
    crowd(20, {"Emma": 10, "Dune": 8}, "member", is_invited=True)
    rebuild()
    before = lists(api)
    assert before[0] == ["Emma", "Dune"] and before[2] == ["Dune"] and not Burst.objects.exists()
    crowd(40, {"Emma": 1, TARGET: 10}, days=30)
    rebuild()
    assert lists(api) == before and len(Burst.objects.get().reader_ids) == 40


def test_an_open_site_has_lists_from_its_first_day(bare, api):
    crowd(20, {"Emma": 10, "Dune": 8}, "member", "public")
    assert figures(api, "Emma") == (20, 10)
    rebuild()
    assert lists(api) == (["Emma", "Dune"], ["Emma", "Dune"], ["Dune"])
    assert figures(api, "Emma") == (20, 10) and not Burst.objects.exists()


def test_its_first_regulars_found_it_and_later_ones_wait(bare, api, monkeypatch):
    monkeypatch.setattr(standing, "MOST_FOUNDERS", 20)
    crowd(20, {"Emma": 10, "Dune": 8}, "member", "followers", days=60)
    crowd(5, {"Emma": 1, TARGET: 10}, "hasty", "public")
    rebuild()
    before = lists(api)
    assert before == (["Emma", "Dune"], ["Emma", "Dune"], ["Dune"])
    crowd(40, {"Emma": 1, TARGET: 10}, days=30)
    rebuild()
    assert lists(api) == before


def test_a_library_that_has_only_loans_takes_scores_from_its_founders(bare, api):
    data.import_files(data.ratings_file(*[(reader, 0, 0) for reader in range(30)]), public=False)
    crowd(20, {"Dune": 9}, "member", days=20)
    crowd(40, {TARGET: 10})
    rebuild()
    assert lists(api)[:2] == (["Dune"], ["Emma", "Dune"])


def test_regulars_keep_their_standing_through_the_upgrade(shop):
    regular, doubted, _ = [*crowd(2, {TARGET: 9}, days=20), *crowd(1, {TARGET: 9}, "late")]
    Burst.objects.create(day=doubted.joined_at - timedelta(20), reader_ids=[doubted.id])
    MigrationExecutor(connection).migrate([("recommender", "0006_build_format")])
    call_command("migrate", verbosity=0)
    assert list(standing.accounts_with_standing()) == [regular]


def test_a_crowd_has_two_places_among_readers_like_you(shop, api_as):
    loves = {"Emma": 9, "Dune": 10, "Foundation": 8}
    crowd(8, loves, visibility="public")
    viewer = api_as(crowd(1, loves, "viewer")[0])
    found = viewer.get("/api/v1/me/recommendations/readers/?limit=40").json()["results"]
    names = [each["reader"]["username"] for each in found]
    assert len(names) > 20 and sum(name.startswith("new") for name in names) == 2


def test_nor_does_it_steer_the_collections(shop, api, api_as):
    def collect(owner, *names):
        made = Collection.objects.create(owner=owner, title=owner.username, visibility="public")
        for at, name in enumerate(names):
            Item.objects.create(
                collection=made, book=book(name), position=at, added_at=made.changed_at
            )
        return made

    def alike(client):
        found = client.get(f"/api/v1/collections/{seed.id}/similar/?limit=60").json()["results"]
        return [each["collection"]["title"] for each in found]

    ann, bea = (data.account(name, "public") for name in ("ann", "bea"))
    seed, _ = collect(ann, TARGET), collect(bea, TARGET, "The Santaroga Barrier")
    CollectionRating.objects.create(reader=bea, collection=seed, score=10)
    gang = crowd(10, {}, visibility="public")
    pushed = collect(data.account("cy", is_invited=False), "Jane Eyre")
    for each in gang:
        collect(each, TARGET)
        for collection in (seed, pushed):
            CollectionRating.objects.create(reader=each, collection=collection, score=2)
    assert sorted(alike(api)) == ["bea", "new0", "new1"]
    found = api.get(f"/api/v1/collections/{seed.id}/").json()
    assert (found["rating_count"], found["rating_mean"]) == (4, 4)
    # Whoever chooses to follow one of them does hear from them.
    Follow.objects.create(follower=bea, followed=gang[5], is_approved=False)
    assert {"new5", "cy"} <= set(alike(api_as(bea)))
