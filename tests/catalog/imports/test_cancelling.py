"""Stopping an import that waits or runs."""

import time

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError

from catalog.books.models import Author, Book
from catalog.imports import pipeline
from catalog.imports.models import Import, import_payload
from catalog.jobs import lease, queue
from catalog.ratings.models import Rating
from catalog.readers.models import Reader
from tests.support.data import books_file, import_files, ratings_file, run_jobs, titles

FILES = books_file(("Emma", "Jane Austen")), ratings_file((2, 0, 9))


def waiting_import():
    files = [ContentFile(text.encode(), f"{at}.csv") for at, text in enumerate(FILES)]
    job = queue.enqueue(Import.KIND, import_payload(files))
    return f"/admin/imports/import/{job.id}/change/", f"/admin/imports/import/{job.id}/cancel/"


def after_books(monkeypatch, action):
    import_books = pipeline.import_books

    def interrupted(*arguments, **options):
        outcomes = import_books(*arguments, **options)
        action()
        return outcomes

    monkeypatch.setattr(pipeline, "import_books", interrupted)


def press_ctrl_c():
    raise KeyboardInterrupt


def assert_sound(api):
    """The earlier rating has found the new book, search has it, and nothing is resumed."""
    run_jobs()
    assert Rating.objects.values_list("reader__external_id", "book__title").get() == ("1", "Emma")
    assert titles(api.get("/api/v1/books/?q=emma")) == ["Emma"]


def test_a_waiting_import_is_cancelled_and_never_runs(operator):
    page, cancel = waiting_import()
    assert cancel in operator.get(page).text and operator.get(cancel).status_code == 405
    operator.post(cancel)
    assert "Nothing had been saved" in operator.post(cancel, follow=True).text
    run_jobs()
    assert not Book.objects.exists()


def test_a_running_import_stops_and_says_what_it_had_saved(operator, api, monkeypatch):
    import_files(ratings_file((1, 0, 8)))
    page, cancel = waiting_import()
    monkeypatch.setattr(lease, "PROGRESS_SECONDS", 0.02)
    monkeypatch.setattr(lease, "RENEWAL_SECONDS", 0)
    after_books(monkeypatch, lambda: (operator.post(cancel), time.sleep(0.5)))
    run_jobs()
    assert "1 new book, 0 new readers and 0 ratings" in operator.get(page).text
    assert_sound(api)


def test_ctrl_c_does_the_same(site, api, monkeypatch):
    import_files(ratings_file((1, 0, 8)))
    after_books(monkeypatch, press_ctrl_c)
    with pytest.raises(CommandError, match="1 new book, 0 new readers") as stop:
        import_files(*FILES)
    assert stop.value.returncode == 130 and not list(site.glob("files/uploads/*"))
    assert_sound(api)


def test_no_author_is_left_without_a_book(site, monkeypatch):
    def saving(self, activity, share):
        if activity == "Saving books":
            press_ctrl_c()

    monkeypatch.setattr(lease.Lease, "report", saving)
    with pytest.raises(CommandError, match="0 new books"):
        import_files(*FILES)
    assert not Author.objects.exists()


def test_an_import_that_has_finished_stays_so(operator):
    _, cancel = waiting_import()
    run_jobs()
    assert "could not be cancelled" in operator.post(cancel, follow=True).text
    assert Import.objects.get().status == "done"


def test_only_those_who_may_import_may_cancel(reader_client, reader):
    Reader.objects.filter(id=reader.id).update(is_staff=True)
    assert reader_client.post(waiting_import()[1]).status_code == 403
