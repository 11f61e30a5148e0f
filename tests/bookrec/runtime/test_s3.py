import shutil
import uuid
from urllib.parse import urlsplit

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from bookrec.runtime import s3
from catalog.books.models import Book
from catalog.core import folders
from catalog.core.outages import is_passing
from catalog.jobs.models import Job
from catalog.search.models import FOLDER_KIND, SearchIndex
from tests.support import data, services
from tests.support.outages import Relay

FAULTS = [Relay.refuse, Relay.hang, Relay.answer_503]
BOOKS = data.books_file(("Emma", "Jane Austen"))


@pytest.fixture
def relay(site, settings, monkeypatch):
    env = services.storage_environment(uuid.uuid4().hex)
    relay = Relay(urlsplit(env["AWS_ENDPOINT_URL"]).port)
    for name, value in (env | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{relay.port}"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(s3, "TIMEOUT_SECONDS", 1)
    monkeypatch.setattr(s3, "PAUSE_SECONDS", 0)
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)
    storage = {
        "BACKEND": "bookrec.runtime.s3.S3Storage",
        "OPTIONS": {"url": env["BOOKREC_STORAGE"]},
    }
    settings.STORAGES = settings.STORAGES | {"default": storage}
    yield relay
    relay.refuse()


def upload(operator):
    return operator.post("/admin/imports/import/add/", {"tables": ContentFile(BOOKS, "books.csv")})


@pytest.mark.parametrize("fault", FAULTS)
def test_an_import_outlasts_an_outage(relay, operator, fault):
    operator.post(upload(operator).url)
    job = Job.objects.filter(kind="import")
    fault(relay)
    data.run_jobs()
    assert job.get().status == "queued" and job.get().error
    relay.mend()
    job.update(not_before=None)
    data.run_jobs()
    assert job.get().status == "done" and Book.objects.get().title == "Emma"


@pytest.mark.parametrize("fault", FAULTS)
def test_an_upload_is_told_to_try_later(relay, operator, fault):
    operator.raise_request_exception = False
    fault(relay)
    assert upload(operator).status_code == 503


@pytest.mark.parametrize("fault", FAULTS)
def test_a_search_goes_on_without_the_index(relay, site, api, monkeypatch, fault):
    data.import_files(BOOKS)
    shutil.rmtree(site / FOLDER_KIND)
    monkeypatch.setattr(folders, "_is_for_requests", True)
    monkeypatch.setattr(folders, "RETRY_SECONDS", 0)
    fault(relay)
    assert data.titles(api.get("/api/v1/books/?q=emma")) == ["Emma"]
    assert not list((site / FOLDER_KIND).iterdir())
    relay.mend()
    services.wait_until(lambda: folders.fetch(FOLDER_KIND, SearchIndex.objects.last().folder))


def test_silence_is_waited_out_only_once(relay, monkeypatch):
    monkeypatch.setattr(s3, "PAUSE_SECONDS", 60)
    relay.hang()
    for _ in range(3):
        with pytest.raises(OSError) as failure:
            default_storage.exists("anything")
        assert is_passing(failure.value)
    assert relay.accepted == 1


def test_a_missing_bucket_is_not_passing(relay):
    with pytest.raises(Exception, match="NoSuchBucket") as failure:
        s3.S3Storage("s3://misspelled").save("file", ContentFile(b"text"))
    assert not is_passing(failure.value)
