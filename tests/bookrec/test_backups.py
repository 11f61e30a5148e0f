import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection, connections
from django.db.migrations.executor import MigrationExecutor

from bookrec.backups import writing
from bookrec.backups.archive import Manifest
from catalog.ratings.writes import rate, update_entry
from catalog.readers.models import Reader
from catalog.site.models import Revision
from tests.support.data import account, book, upload_library


def run(*arguments):
    call_command(*map(str, arguments), stdout=io.StringIO())


def tables():
    models = [model for model in apps.get_models(True) if model is not Revision]
    return {model: list(model._base_manager.order_by("pk").values()) for model in models}


@pytest.fixture
def backup(shop, reader, tmp_path):
    update_entry(reader, book("Emma"), note="Tab\t, \\N, 🙂 and\na line", started_on="2020-02-29")
    upload_library(reader, "Title,Author,My Rating\nUnknown,Nobody Else,4")
    run("backup", tmp_path / "site.zip")
    return tmp_path / "site.zip"


def test_every_table_comes_back_and_devices_start_afresh(backup, reader, api_as):
    before, era = tables(), Revision.load().era
    rate(account("later"), book("Dune"), 3)
    with pytest.raises(CommandError, match="--replace"):
        run("restore", backup)
    run("restore", backup, "--replace")
    assert tables() == before and Revision.load().era != era
    assert account("newest").id > reader.id and backup.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "damage", [lambda d: d[:-50], lambda d: d[:900] + b"xx" + d[902:], lambda d: b""]
)
def test_a_damaged_backup_changes_nothing(backup, damage):
    backup.write_bytes(damage(backup.read_bytes()))
    before = tables()
    with pytest.raises(CommandError, match="damaged"):
        run("restore", backup, "--replace")
    assert tables() == before


def test_a_backup_is_of_one_moment_and_keeps_nobody_waiting(shop, reader, tmp_path, monkeypatch):
    def meanwhile(archive):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(lambda: (account("late"), connections.close_all())).result(20)

    monkeypatch.setattr(writing, "_write_files", meanwhile)
    run("backup", tmp_path / "site.zip")
    run("restore", tmp_path / "site.zip", "--replace")
    assert list(Reader.objects.accounts()) == [reader]


def test_a_backup_from_an_earlier_release_is_migrated(shop, tmp_path, monkeypatch):
    executor, earlier = MigrationExecutor(connection), ("site", "0003_libraries")
    nodes = [node for node in executor.loader.graph.leaf_nodes() if node[0] != "site"] + [earlier]
    before = tables()
    executor.migrate([earlier])
    with monkeypatch.context() as patch, (tmp_path / "old.zip").open("wb") as file:
        patch.setattr(writing, "Manifest", lambda version, _, columns: Manifest(1, nodes, columns))
        writing.write_backup(file)
    assert (
        "signup"
        not in json.loads(zipfile.ZipFile(file.name).read("manifest.json"))["columns"]["site_site"]
    )
    run("restore", tmp_path / "old.zip", "--replace")
    assert tables() == before


def test_an_empty_site_overwrites_no_backup(site, tmp_path):
    with pytest.raises(CommandError, match="BOOKREC_DATA_DIR"):
        run("backup", tmp_path / "site.zip")
    assert not (tmp_path / "site.zip").exists()
