import io
import json
import os
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection, connections
from django.db.migrations.executor import MigrationExecutor

from bookrec.backups import writing
from catalog.books.models import Book, Contribution, Listing
from catalog.ratings.models import Rating
from catalog.ratings.writes import rate, update_rating
from catalog.readers.models import Invitation, Reader
from catalog.site.models import Revision, Site
from catalog.workflows.setup import issue_setup_token, migrate
from tests.support.data import account, book, upload_library
from tests.support.facts import import_library
from tests.support.site import RealSite


def run(*arguments):
    call_command(*map(str, arguments), stdout=io.StringIO())


def tables():
    models = [model for model in apps.get_models(True) if model is not Revision]
    return {model: list(model._base_manager.order_by("pk").values()) for model in models}


@pytest.fixture
def backup(shop, reader, tmp_path):
    update_rating(reader, book("Emma"), note="Tab\t, \\N, 🙂 and\na line", started_on="2020-02-29")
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


def test_credits_and_listings_come_back(site, tmp_path):
    import_library()
    before = tables()
    assert before[Contribution] and before[Listing]
    run("backup", tmp_path / "site.zip")
    Book.objects.all().delete()
    run("restore", tmp_path / "site.zip", "--replace")
    assert tables() == before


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


@pytest.fixture
def old_backup(shop, tmp_path):
    executor, earlier = MigrationExecutor(connection), ("site", "0003_libraries")
    executor.migrate([earlier])
    run("backup", tmp_path / "old.zip")
    migrate()
    manifest = json.loads(zipfile.ZipFile(tmp_path / "old.zip").read("manifest.json"))
    assert "signup" not in manifest["columns"]["site_site"]
    return tmp_path / "old.zip"


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for each, content in (members | {name: change(members[name])}).items():
            archive.writestr(each, content)


def test_a_backup_from_an_earlier_release_is_migrated(old_backup):
    before = tables()
    run("restore", old_backup, "--replace")
    assert tables() == before


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("tables/ratings_rating.jsonl", lambda text: text[:-9]),
        ("tables/readers_reader.jsonl", lambda text: b""),
        ("manifest.json", lambda text: b'{"bookrec_backup":1,"migrations":[],"columns":{}}'),
    ],
)
def test_a_restore_that_fails_leaves_even_the_newer_columns(old_backup, name, change):
    Site.objects.update_or_create(id=1, defaults={"signup": "closed"})
    before = tables()
    rewrite(old_backup, name, change)
    with pytest.raises(CommandError, match="damaged"):
        run("restore", old_backup, "--replace")
    assert tables() == before


def test_the_backups_files_replace_the_sites(shop, tmp_path):
    default_storage.save("reports/import-1-rejected.csv", ContentFile(b"kept"))
    run("backup", tmp_path / "site.zip")
    default_storage.delete("reports/import-1-rejected.csv")
    for name in ("reports/import-1-rejected.csv", "reports/import-2-rejected.csv"):
        default_storage.save(name, ContentFile(b"later"))
    run("restore", tmp_path / "site.zip", "--replace")
    assert default_storage.listdir("reports")[1] == ["import-1-rejected.csv"]
    assert default_storage.open("reports/import-1-rejected.csv").read() == b"kept"


def test_a_backup_follows_a_link_and_spares_the_sites_own_files(site, shop, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "far.zip")
    run("backup", tmp_path / "link")
    assert zipfile.is_zipfile(tmp_path / "far.zip")
    (site / "key").write_text("secret")
    os.mkfifo(tmp_path / "pipe")
    for path in (site / "key", tmp_path / "pipe", site):
        with pytest.raises(CommandError, match="cannot be replaced"):
            run("backup", path)


@pytest.mark.parametrize("start", [0, 40_000])
def test_a_backup_mends_a_damaged_database(backup, start):
    other = RealSite(DATABASE_URL="", REDIS_URL="")
    assert other.run("restore", backup).returncode == 0
    with (other.folder / "bookrec.sqlite3").open("r+b") as database:
        database.seek(start)
        database.write(bytes(400_000))
    assert "restore BACKUP --replace" in other.run("rebuild").stderr
    assert "moved to" in other.run("restore", backup, "--replace").stderr
    assert other.ask("Rating.objects.count()") == Rating.objects.count()


def test_an_empty_site_overwrites_no_backup(site, tmp_path):
    with pytest.raises(CommandError, match="BOOKREC_DATA_DIR"):
        run("backup", tmp_path / "site.zip")
    assert not (tmp_path / "site.zip").exists()


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode()


def test_a_backup_holds_nothing_that_lets_anyone_in(reader_client, reader, api_as, tmp_path):
    invitation, app = Invitation.objects.create(note="For Bea", uses_left=3), api_as(reader)
    issue_setup_token()
    secrets = [reader_client.session.session_key, invitation.code, Site.load().setup_token_hash]
    run("backup", tmp_path / "site.zip")
    text = contents(tmp_path / "site.zip")
    assert [each for each in secrets if each in text] == []

    run("restore", tmp_path / "site.zip", "--replace")
    restored = Invitation.objects.get(note="For Bea", uses_left=3)
    assert restored.code not in text and Invitation.objects.usable(restored.code)
    assert app.get("/api/v1/me/").status_code == 200


def test_an_earlier_backup_is_restored_without_its_sessions(reader_client, tmp_path):
    def as_released(text):
        manifest = json.loads(text)
        manifest.pop("withheld", None)
        return json.dumps(manifest)

    path, session = tmp_path / "site.zip", Session.objects.get()
    Invitation.objects.create()
    run("backup", path)
    row = [session.session_key, session.session_data, session.expire_date.isoformat()]
    rewrite(path, "tables/django_session.jsonl", lambda text: json.dumps([row]))
    rewrite(path, "manifest.json", as_released)
    run("restore", path, "--replace")
    assert "_auth_user_id" not in reader_client.session
    assert Invitation.objects.get().code in contents(path)
