"""The storage, the data folder and Redis may hold other programs' things."""

import os
import uuid
import zipfile

import pytest
import redis
from django.core.cache import cache
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from catalog.core import folders
from catalog.imports import uploads
from catalog.imports.models import Import
from catalog.imports.tasks import discard_uploads
from recommender.tasks import tidy_up
from tests.bookrec.backups.test_backups import run
from tests.support.data import import_files, ratings_file, rebuild

# Other programs name their files by a random id too.
HEX = uuid.uuid4().hex
FOREIGN = [
    "uploads/poster.jpg",
    f"uploads/{HEX}",
    "reports/annual.csv",
    "builds/website.zip",
    f"builds/{HEX}.zip",
    "search/notes.txt",
    "blocks/plan.pdf",
]


def plant(folder, names):
    paths = [folder / name for name in names]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("theirs", "precious")
    return paths


def age(folder):
    for path in folder.rglob("*"):
        os.utime(path, (0, 0))


def test_tidying_removes_in_time_what_nothing_needs_and_only_our_own(shop, site):
    plant(site / "files", FOREIGN)
    needed = set(site.glob("files/*/*"))
    uploads.store([ContentFile(b"abandoned", "loans.csv")])
    import_files(ratings_file((1, 0, 11)))
    for kind, name in [("builds", ""), ("search", ""), ("blocks", f"{HEX}-3")]:
        with folders.writing(kind, name):
            pass
    (site / f"files/builds/{uuid.uuid4().hex}.zip").write_bytes(b"PK, cut short")
    tidy_up()
    assert len(set(site.glob("files/*/*")) - needed) == 6
    age(site / "files")
    tidy_up()
    discard_uploads()
    assert set(site.glob("files/*/*")) == needed


def test_a_rebuild_spares_foreign_folders_in_the_data_folder(shop, site):
    names = ["builds/website/index.html", "builds/.git/HEAD", f"builds/{HEX}/a", "search/old/a"]
    theirs = plant(site, names)
    age(site)
    for reader in range(3):
        import_files(ratings_file((90 + reader, 0, 8)))
        rebuild()
    # As for a build that failed before it had a folder.
    folders.remove("builds", "")
    assert all(path.exists() for path in theirs)


def test_foreign_files_are_neither_backed_up_nor_replaced(shop, site, tmp_path):
    theirs = plant(site / "files", FOREIGN)
    run("backup", tmp_path / "site.zip")
    with zipfile.ZipFile(tmp_path / "site.zip", "a") as archive:
        assert not set(FOREIGN) & set(archive.namelist())
        # Earlier releases took them in.
        archive.writestr("uploads/poster.jpg", "an older poster")
    theirs += plant(site / "files", ["uploads/later.jpg"])
    run("restore", tmp_path / "site.zip", "--replace")
    assert all(zipfile.ZipFile(path).read("theirs") == b"precious" for path in theirs)
    assert len(list(site.glob("files/uploads/*"))) == 3


def test_an_upload_of_an_earlier_release_is_known_by_its_import(shop, tmp_path):
    run("backup", tmp_path / "before.zip")
    path = default_storage.save(f"uploads/{HEX}", ContentFile(b"waiting"))
    Import.objects.create(kind=Import.KIND, status="draft", payload={"files": [{"path": path}]})
    run("backup", tmp_path / "after.zip")
    run("restore", tmp_path / "before.zip", "--replace")
    assert not default_storage.exists(path)
    run("restore", tmp_path / "after.zip", "--replace")
    assert default_storage.open(path).read() == b"waiting"


@pytest.mark.services_only
def test_a_restore_clears_only_our_keys_in_redis(shop, settings, tmp_path):
    server, theirs = redis.Redis.from_url(settings.REDIS_URL), ["orders", ":1:another-django-site"]
    server.mset(dict.fromkeys(theirs, "precious"))
    cache.set("ours", "stale")
    run("backup", tmp_path / "site.zip")
    run("restore", tmp_path / "site.zip", "--replace")
    assert server.mget(theirs) == [b"precious"] * 2
    assert cache.get("ours") is None
