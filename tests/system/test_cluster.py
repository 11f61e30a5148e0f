"""Hosts that share no folder. BOOKREC_TEST_IMPORT may name a larger file to import."""

import os
from pathlib import Path

import pytest
import redis

from bookrec.demo.setup import read_catalog
from bookrec.demo.simulation import simulate_ratings
from tests.support.data import PASSWORD, books_file, ratings_file
from tests.support.operator import Operator
from tests.support.services import wait_until
from tests.support.site import Cluster, RealSite

pytestmark = [pytest.mark.database, pytest.mark.services_only]

ON_SQLITE = {"DATABASE_URL": "", "REDIS_URL": ""}


def files(folder):
    if given := os.environ.get("BOOKREC_TEST_IMPORT"):
        return [Path(given)]
    books = read_catalog()
    ratings = simulate_ratings(books).query("reader < 200")
    (folder / "b.csv").write_text(books_file(*books[["Title", "Author"]].to_numpy()))
    (folder / "r.csv").write_text(ratings_file(*ratings.to_numpy().tolist()))
    return [folder / "b.csv", folder / "r.csv"]


def lists(site):
    def entries(path, **options):
        found = site.api(path, **options)["results"]
        return [(each["book"]["isbn"], round(each["score"], 3), each["reason"]) for each in found]

    popular = [each["book"] for each in site.api("popular/?order=read")["results"]]
    account = {"username": f"reader{site.port}", "password": PASSWORD, "visibility": "private"}
    token = site.api("auth/signup/", "POST", account)["token"]
    for book in popular[5:10]:
        site.api(f"me/ratings/{book['id']}/", "PUT", {"score": 9}, token)
    return {
        "top": entries("popular/?limit=100"),
        "similar": [entries(f"books/{book['id']}/similar/") for book in popular],
        "mine": entries("me/recommendations/", token=token),
        "found": site.api("books/?q=dune")["results"][0]["isbn"],
    }


def test_a_cluster_gives_the_same_lists_and_serves_without_redis(tmp_path):
    paths, alone = files(tmp_path), RealSite(**ON_SQLITE, BOOKREC_REBUILD_MINUTES="999")
    assert alone.run("import_csv", *paths, "--public-readers").returncode == 0
    with alone.serving():
        expected = lists(alone)
    assert len(expected["mine"]) == 20

    with Cluster(BOOKREC_SHARE_OUT_FROM="1", BOOKREC_REBUILD_MINUTES="999").serving() as cluster:
        operator = Operator(cluster.webs[0])
        operator.confirm(operator.upload(*paths))
        wait_until(lambda: "lists learned" in operator.get("/admin/recommender/build/"), 1500)
        assert lists(cluster.webs[0]) == expected
        assert redis.Redis(port=cluster.redis.port).keys("bookrec:*:block:*")
        assert [host.output for host in cluster.hosts if "WARNING" in host.output] == []

        cluster.redis.kill()
        assert lists(cluster.webs[1]) == expected
        operator.post("/admin/recommender/survey/")
        assert "No worker is running" in operator.get("/admin/")
        cluster.redis.start()
        wait_until(lambda: "Sparsity" in operator.get("/admin/recommender/survey/"), 120)


def test_a_backup_moves_from_sqlite_to_postgresql_and_back(tmp_path):
    def tables(site):
        return site.ask(
            "{model._meta.db_table: __import__('msgspec').json.encode("
            "list(model._base_manager.order_by('pk').values()), order='sorted').decode()"
            " for model in __import__('django').apps.apps.get_models(True)"
            " if model not in (Revision, Session)}"
        )

    demo, other, third = RealSite(BOOKREC_DEMO="1"), RealSite(), RealSite(**ON_SQLITE)
    with demo.serving("--demo"):
        demo.api("auth/signup/", "POST", {"username": "ann", "password": PASSWORD})
        assert demo.run("backup", tmp_path / "live.zip").returncode == 0
    assert other.run("restore", tmp_path / "live.zip").returncode == 0
    with other.serving():
        token = other.api("auth/login/", "POST", {"username": "ann", "password": PASSWORD})["token"]
        assert other.api("collections/", "POST", {"title": "New"}, token)["id"] > 100
        wait_until(lambda: other.api("popular/")["results"][0]["score"])
    for source, target in ((demo, other), (other, third)):
        source.run("backup", tmp_path / "site.zip")
        # Like sessions, the set-up link is in no backup.
        source.ask("Site.objects.update(setup_token_hash='')")
        assert target.run("restore", tmp_path / "site.zip", "--replace").returncode == 0
        assert tables(target) == tables(source)
