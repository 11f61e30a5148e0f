"""Deleting accounts, without taking what belongs to others or keeping them waiting."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

from django.contrib.auth.hashers import make_password
from django.db.models import CharField, QuerySet, Value
from django.db.models.functions import Cast, Concat

from catalog.books.models import Book, MergedItem
from catalog.collections.models import Collection, CollectionRating, Item, SavedCollection
from catalog.collections.writes import delete_collections
from catalog.core import bulk
from catalog.core.locks import lock_site
from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.ratings.models import Dismissal, Rating
from catalog.readers.administrators import keeping_an_administrator
from catalog.readers.models import Block, Device, Follow, Reader
from catalog.readers.visibility import Visibility
from catalog.site.models import record_change
from catalog.sync import journal
from catalog.sync.models import Change, Kind, Receipt

JOB_KIND = "erase"
# An account of more transactions than this is closed at once, and a job erases it.
MOST_STEPS_AT_ONCE = 4

type Rows = QuerySet[Any]


@keeping_an_administrator()
def delete_account(reader: Reader) -> None:
    delete_readers(Reader.objects.filter(id=reader.id))


@lock_site()
def delete_readers(readers: QuerySet[Reader]) -> None:
    ids = list(readers.values_list("id", flat=True))
    parts = _parts(ids)
    steps = sum(rows[: MOST_STEPS_AT_ONCE * size + 1].count() / size for rows, size, _ in parts)
    if steps <= MOST_STEPS_AT_ONCE:
        for rows, _, delete in parts:
            delete(rows)
    else:
        _close(ids)
        queue.enqueue(JOB_KIND, {"readers": ids})
    record_change()


def run_erasure(job: Job, progress: Progress) -> dict[str, Any]:
    parts = _parts(job.payload["readers"])
    for done, (rows, size, delete) in enumerate(parts):
        while ids := list(rows.values_list("pk", flat=True)[:size]):
            progress("Erasing a deleted account", done / len(parts))
            with bulk.pause(), lock_site():
                delete(rows.model._base_manager.filter(pk__in=ids))
    with lock_site():
        record_change()
    return {}


def _close(ids: list[int]) -> None:
    """Nobody sees anything of an inactive account, and its name is free again."""
    Device.objects.filter(user__in=ids).delete()
    Reader.objects.filter(id__in=ids).update(
        username=Concat(Value(f"deleted-{uuid4().hex[:12]}-"), Cast("id", CharField())),
        password=make_password(None),
        email="",
        visibility=Visibility.PRIVATE,
        is_active=False,
    )


def _parts(ids: list[int]) -> list[tuple[Rows, int, Callable[[Rows], object]]]:
    """What there can be much of: its rows, how many make a short transaction, and how they go."""
    # Readers' imports lie above this layer.
    uploads, matches = Reader.uploads.field.model, Reader.matches.field.model
    changes = Change.objects.filter(reader__in=ids)
    return [
        (Follow.objects.filter(followed__in=ids), 500, _delete_followers),
        (Follow.objects.filter(follower__in=ids), 500, _delete_follows),
        (Block.objects.filter(blocked__in=ids), 500, _delete_blocks),
        (Block.objects.filter(blocker__in=ids), 2000, _delete),
        (uploads._default_manager.filter(reader__in=ids).only("id"), 3, _delete),
        (Item.objects.filter(collection__owner__in=ids), 2000, _delete),
        (Collection.objects.filter(owner__in=ids), 50, delete_collections),
        (CollectionRating.objects.filter(reader__in=ids), 2000, _delete),
        (SavedCollection.objects.filter(reader__in=ids), 2000, _delete),
        (Rating.objects.filter(reader__in=ids), 500, _delete),
        (Dismissal.objects.filter(reader__in=ids), 2000, _delete),
        (matches._default_manager.filter(reader__in=ids), 1000, _delete),
        (MergedItem.objects.filter(reader__in=ids), 2000, _delete),
        (Receipt.objects.filter(reader__in=ids), 2000, _delete),
        # The journal's entry for a collection names every book in it.
        (changes.filter(kind=Kind.COLLECTION), 100, _delete),
        (changes, 2000, _delete),
        (Book.with_merged.filter(added_by__in=ids), 250, _delete_unheld),
        (Reader.objects.filter(id__in=ids), 50, _delete),
    ]


def _delete(rows: Rows) -> None:
    rows.delete()


def _delete_followers(follows: Rows) -> None:
    journal.touch(Kind.FOLLOW, follows.values_list("follower", "followed"))
    follows.delete()


def _delete_follows(follows: Rows) -> None:
    journal.touch(Kind.FOLLOWER, follows.values_list("followed", "follower"))
    follows.delete()


def _delete_blocks(blocks: Rows) -> None:
    journal.touch(Kind.BLOCK, blocks.values_list("blocker", "blocked"))
    blocks.delete()


def _delete_unheld(books: Rows) -> None:
    books.filter(is_added=True, ratings=None, items=None).delete()
    books.update(added_by=None)
