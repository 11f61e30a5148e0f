import shutil
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.ratings.writes import rate
from catalog.search.tasks import reindex_if_stale
from recommender.models import Build
from recommender.tasks import rebuild_if_changed
from tests.support.data import book, import_files, ratings_file, rebuild, titles

BUILDS = "/admin/recommender/build/"


def schedule_rebuilds():
    rebuild_if_changed()
    jobs = list(Job.objects.unfinished())
    for job in jobs:
        queue.run(job.id)
    return bool(jobs)


def test_an_import_is_noticed_at_once_and_a_rating_after_the_interval(shop, reader, settings):
    assert not schedule_rebuilds()
    import_files(ratings_file((99, 0, 8)))
    assert schedule_rebuilds()
    rate(reader, book("Emma"), 8)
    assert not schedule_rebuilds()
    settings.REBUILD_INTERVAL = timedelta(0)
    assert schedule_rebuilds()
    assert not schedule_rebuilds()


def test_a_failed_rebuild_is_shown_and_leaves_the_last_one_serving(shop, operator, monkeypatch):
    def full_disk(*arguments, **options):
        raise OSError("No space left")

    before = titles(operator.get("/api/v1/popular/"))
    import_files(ratings_file((99, 0, 8)))
    monkeypatch.setattr("numpy.save", full_disk)
    with pytest.raises(CommandError, match="disk is full"):
        rebuild()
    assert titles(operator.get("/api/v1/popular/")) == before
    assert "disk is full" in operator.get(BUILDS).text
    assert not schedule_rebuilds()


def test_deleted_builds_come_back_and_old_ones_go(shop, site, client):
    shutil.rmtree(site / "builds")
    shutil.rmtree(site / "files")
    assert client.get(book("Dune").get_absolute_url()).status_code == 200
    assert schedule_rebuilds()
    for _ in range(3):
        rebuild()
    for place in ("builds", "files/builds"):
        assert len(list((site / place).iterdir())) == 2 * len(Build.Stage)


def damage(files):
    for file in files:
        data = bytearray(file.read_bytes())
        data[len(data) // 2 :] = bytes(len(data) - len(data) // 2)
        file.write_bytes(data)


@pytest.mark.parametrize("is_stored_copy_sound", [True, False])
def test_a_damaged_build_or_index_is_mended(shop, site, client, is_stored_copy_sound):
    damage([*site.glob("builds/*/*.npy"), *site.glob("search/*/*.term")])
    if not is_stored_copy_sound:
        damage(site.glob("files/*/*.zip"))
        assert client.get("/search/?q=emma").status_code == 200
        assert "damaged" in " ".join(client.get("/healthz").json()["problems"])
        reindex_if_stale()
        assert schedule_rebuilds()
    assert titles(client.get("/api/v1/popular/"))[0] == "Dune"
    assert titles(client.get("/api/v1/books/?q=emma")) == ["Emma"]
    assert "damaged" not in client.get("/healthz").text


def upgrade():
    """From the first release, whose builds named no format."""
    MigrationExecutor(connection).migrate([("recommender", "0005_published_votes")])
    call_command("migrate", verbosity=0)


def problems(client):
    return " ".join(client.get("/healthz").json()["problems"])


def test_a_build_in_another_format_counts_as_missing(shop, reader, reader_client, api):
    rate(reader, book("Emma"), 8)
    upgrade()
    for address in ("/", "/popular/", "/for-you/", book("Dune").get_absolute_url()):
        response = reader_client.get(address)
        assert response.status_code == 200 and "Dune Messiah" in response.text
    assert "New in the catalog" in reader_client.get("/popular/").text
    dune = api.get(f"/api/v1/books/{book('Dune').id}/").json()
    assert (dune["rating_count"], dune["rating_mean"]) == (20, 10)
    assert api.get(f"/api/v1/books/{book('Jane Eyre').id}/").json()["reader_count"] == 20
    assert "another version" in problems(api)

    assert schedule_rebuilds()
    assert titles(api.get("/api/v1/popular/"))[0] == "Dune"
    assert "another version" not in problems(api)
    assert not schedule_rebuilds()


def test_an_upgrade_does_not_wait_because_the_last_version_failed(shop):
    Build.objects.filter(stage="personal").update(status="failed")
    upgrade()
    assert schedule_rebuilds()


def test_a_ranker_with_other_signals_counts_as_missing(shop, reader, reader_client, api):
    rate(reader, book("Emma"), 8)
    Build.objects.filter(stage="personal").update(signals="ease.gone")
    assert "Because you gave Emma four stars" in reader_client.get("/").text
    assert titles(api.get("/api/v1/popular/"))[0] == "Dune"
    assert "another version" in problems(api)
    assert schedule_rebuilds()
    assert "another version" not in problems(api)


def test_the_admin_rebuilds_and_says_whether_a_worker_runs(shop, operator):
    page = operator.post(f"{BUILDS}rebuild/", follow=True).text
    assert "No worker is running" in page and "9 books" in page
    assert Job.objects.unfinished().get().kind == "rebuild"
    queue.note_worker_alive()
    assert "No worker is running" not in operator.get(BUILDS).text


def test_the_operator_sets_the_threshold(shop, operator):
    operator.post("/admin/recommender/tuning/", {"popular_threshold": 20, "similarity": "cosine"})
    assert schedule_rebuilds()
    assert "No book has more than 20 ratings yet" in operator.get("/popular/").text


def test_an_empty_site_rebuilds(site, client):
    rebuild()
    assert "import your books" in client.get("/").text
