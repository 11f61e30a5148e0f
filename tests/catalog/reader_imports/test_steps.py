"""No transaction of an import, a correction or a deletion grows with the size of the library."""

from contextlib import contextmanager

import pytest
from django.apps import apps
from django.db import connection

from catalog.collections.models import Item
from catalog.reader_imports import csv_reading, importing, report, shelving
from catalog.reader_imports.correcting import correct_match
from catalog.reader_imports.json_export import write_json_export
from catalog.readers.models import Reader
from catalog.workflows.erasing import delete_account
from tests.support.data import account, run_jobs, table, upload_library

HEADER = ["Title", "Author", "My Rating", "Bookshelves"]


def library(books, shelves):
    names = ",".join(f"s{n}" for n in range(shelves))
    return table(HEADER, *[(f"Zelda {n}", "Zed Zebra", 4, names) for n in range(books)])


@contextmanager
def transactions():
    """Gives the number of statements in each transaction, and of rows that it changed."""
    sizes = [[0, 0]]

    def count(execute, sql, params, many, context):
        result = execute(sql, params, many, context)
        if connection.in_atomic_block:
            if not sizes[-1][0]:
                connection.on_commit(lambda: sizes.append([0, 0]))
            sizes[-1][0] += 1
            sizes[-1][1] += 0 if sql.startswith("SELECT") else max(context["cursor"].rowcount, 0)
        return result

    with connection.execute_wrapper(count):
        yield sizes


def test_many_shelves_are_filled_corrected_and_erased_in_short_transactions(reader):
    with transactions() as sizes:
        assert upload_library(reader, library(140, 60)).report["problem_count"] == 0
        assert Item.objects.count() == 8400
        first, second = reader.matches.order_by("id")[:2]
        correct_match(first, second.book)
        assert Item.objects.count() == 8340
        delete_account(reader)
        assert not Reader.objects.filter(is_active=True) and account("ann")
        run_jobs()
    assert max(count for count, _ in sizes) < 150 and max(rows for _, rows in sizes) <= 2000
    stored = [list(model._base_manager.values()) for model in apps.get_models()]
    assert "zelda" not in str(stored).lower() and Reader.objects.count() == 1


def test_a_long_collection_is_restored_in_order_and_in_steps(reader):
    upload_library(reader, library(1100, 1))
    bob = account("bob")
    with transactions() as sizes:
        upload_library(bob, write_json_export(reader))
    items = bob.collections.get().items.in_order()
    assert list(items.values_list("book__title", flat=True)) == [f"Zelda {n}" for n in range(1100)]
    assert max(rows for _, rows in sizes) < 1000


def test_an_interrupted_import_still_fills_its_shelves(reader, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(AssertionError):
        patch.setattr(shelving, "missing_from", None)
        upload_library(reader, library(3, 3))
    assert upload_library(reader, library(3, 3)).report["problem_count"] == 0
    assert Item.objects.count() == 9


@pytest.mark.parametrize("limit", ["MOST_SHELVES", "MOST_SHELVED"])
def test_too_many_shelves_are_refused_before_anything_is_written(reader, monkeypatch, limit):
    monkeypatch.setattr(csv_reading, limit, 4)
    assert "more than 4 " in upload_library(reader, library(2, 5)).report["error"]
    assert not reader.added_books.exists()


def test_an_export_that_packs_too_large_is_refused_at_once(reader, monkeypatch):
    monkeypatch.setattr(importing, "MOST_BYTES", 50)
    with pytest.raises(importing.ValidationError, match="compressed"):
        upload_library(reader, write_json_export(reader))


def test_rows_past_a_books_limit_are_counted_and_the_first_are_listed(reader, monkeypatch):
    monkeypatch.setattr(report, "MOST_PROBLEMS", 5)
    done = upload_library(reader, table(HEADER, *[("Zelda", "Zed Zebra", 4, "")] * 1010)).report
    assert (done["rows"], done["rejected"], done["problem_count"]) == (1010, 10, 10)
    assert len(done["problems"]) == 5 and reader.ratings.get().score == 8
