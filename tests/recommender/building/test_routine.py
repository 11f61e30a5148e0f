"""When the ranker is kept, when it is trained again, and how large it is made."""

import io
from datetime import timedelta

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from catalog.core import memory
from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.ratings import writes
from catalog.ratings.models import Shelf
from catalog.readers.writes import update_profile
from catalog.site.models import Revision
from recommender.building import personal
from recommender.building.builds import open_arrays
from recommender.building.schedule import retune
from recommender.engine.personal import network, training
from recommender.models import Build, Tuning
from tests.recommender.building.test_rebuild import BUILDS, schedule_rebuilds
from tests.support.data import account, book, books_file, import_files, ratings_file, titles

BOOKS = [(f"Tale {at} Alpha", f"Ann Writer{at // 4}") for at in range(40)]


def ratings_of(readers):
    rng = np.random.default_rng(readers.start)
    pairs = [(r, r % 2 * 20 + at) for r in readers for at in rng.choice(20, 6, replace=False)]
    return ratings_file(*((*pair, rng.choice([6, 8, 9])) for pair in pairs))


@pytest.fixture
def village(site, monkeypatch):
    """Too small to train on."""
    monkeypatch.setattr(training, "FEWEST_LISTS", 100)
    monkeypatch.setattr(network, "FEWEST_STEPS", 10)
    monkeypatch.setattr(memory, "total_bytes", lambda: 8 * 10**9)
    import_files(books_file(*BOOKS), ratings_of(range(1, 15)), rebuild=True)


@pytest.fixture
def town(village):
    import_files(ratings_of(range(15, 60)), rebuild=True)


def latest():
    return Build.objects.published("personal").first()


def rebuild(*options):
    output = io.StringIO()
    call_command("rebuild", *options, stdout=output)
    return output.getvalue()


def test_a_site_is_trained_once_it_is_big_enough(village):
    assert not latest().sizes["lists learned from"]
    import_files(ratings_of(range(15, 60)))
    assert schedule_rebuilds()
    assert latest().kind == "training" and latest().sizes["lists learned from"]


def test_a_routine_rebuild_keeps_the_ranker_and_knows_new_books(town, api_as, operator):
    before = open_arrays(latest().folder)
    new_ratings = [(reader, 40, 9) for reader in range(2, 30, 2)]
    import_files(books_file(*BOOKS, ("Newcomer", "Bo Writer")), ratings_file(*new_ratings))
    assert "ranker was kept" in rebuild("--quick")
    after = open_arrays(latest().folder)
    assert all(np.array_equal(after[name], before[name]) for name in before if "ranker." in name)
    assert after["readers"][40] == after["predictor.counts"][40] == len(new_ratings)
    ann = account("ann")
    writes.rate(ann, book("Tale 3 Alpha"), 9)
    assert "Newcomer" in titles(api_as(ann).get("/api/v1/me/recommendations/", {"limit": 40}))
    assert operator.get(BUILDS).text.count(">Routine<") == len(Build.Stage)
    assert "ranker was kept" not in rebuild()


def test_the_schedule_trains_daily_and_after_great_changes(town):
    def next_kind():
        return latest().kind if schedule_rebuilds() else None

    def a_day_passes():
        earlier = timezone.now() - timedelta(hours=25)
        Build.objects.update(trained_at=earlier, started_at=earlier)

    import_files(ratings_of(range(60, 66)))
    assert [next_kind(), next_kind()] == ["routine", None]
    a_day_passes()
    assert next_kind() == "training"
    a_day_passes()
    assert next_kind() is None
    import_files(ratings_of(range(66, 100)))
    assert next_kind() == "training"
    retune(Tuning(id=1, popular_threshold=3))
    assert next_kind() == "training"


def test_only_what_the_lists_rest_on_counts_as_a_change(shop, reader):
    emma, dune = book("Emma"), book("Dune")

    def is_noticed(write, *arguments, **changes):
        before = Revision.load().number
        write(reader, *arguments, **changes)
        return Revision.load().number != before

    def in_bulk(**changes):
        return is_noticed(writes.update_ratings, {emma.id: (changes, timezone.now())})

    assert is_noticed(writes.rate, emma, 8)
    assert not is_noticed(writes.rate, emma, 8)
    for changes in ({"note": "Lent"}, {"review": "Fine"}, {"finished_on": timezone.localdate()}):
        assert not is_noticed(writes.update_rating, emma, **changes)
    assert not in_bulk(note="Returned")
    assert in_bulk(score=9)
    assert is_noticed(writes.update_rating, emma, is_private=True)
    assert is_noticed(writes.delete_rating, emma)
    assert not is_noticed(writes.update_rating, dune, shelf=Shelf.READING)
    assert not is_noticed(writes.delete_rating, dune)
    assert is_noticed(writes.update_rating, dune, shelf=Shelf.READ)
    assert not is_noticed(update_profile, visibility="private")
    assert is_noticed(update_profile, visibility="public")


def test_a_small_machine_gets_a_smaller_ranker_and_is_told(town, monkeypatch, operator):
    assert operator.get("/healthz").json()["warnings"] == []
    monkeypatch.setattr(memory, "total_bytes", lambda: 500 * 10**6)
    assert "smaller ranker. The machine has 500 MB" in rebuild()
    assert latest().sizes["lists learned from"]
    assert "smaller ranker" in rebuild("--quick")
    for address in ("/healthz", "/admin/", BUILDS):
        assert "smaller ranker" in operator.get(address).text


def test_a_size_that_was_killed_is_not_tried_again_until_there_is_more_memory(town, monkeypatch):
    Build.objects.create(stage="personal", revision=0, model_size=1, machine_mb=8000)
    queue.run(Job.objects.create(kind="rebuild", kills=1).id)
    assert latest().model_size == 2
    rebuild()
    assert latest().model_size == 2
    monkeypatch.setattr(memory, "total_bytes", lambda: 16 * 10**9)
    rebuild()
    assert latest().model_size == 0


def test_a_refused_allocation_makes_the_next_rebuild_smaller(town, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(CommandError):
        patch.setattr(personal, "fit_personal_stage", lambda *_: bytearray(2**60))
        rebuild()
    rebuild()
    assert latest().model_size == 1


def test_the_last_resort_is_simple_scoring(town, api_as):
    queue.run(Job.objects.create(kind="rebuild", kills=4).id)
    assert "no ranker" in latest().warning
    ann = account("ann")
    writes.rate(ann, book("Tale 3 Alpha"), 9)
    assert titles(api_as(ann).get("/api/v1/me/recommendations/"))
    assert not schedule_rebuilds()


def test_a_rebuild_that_was_given_up_is_not_queued_again_at_once(shop):
    Build.objects.all().delete()
    job = Job.objects.create(kind="rebuild", status="failed", kills=5, finished_at=timezone.now())
    assert not schedule_rebuilds()
    Job.objects.filter(id=job.id).update(finished_at=timezone.now() - timedelta(hours=7))
    assert schedule_rebuilds()
