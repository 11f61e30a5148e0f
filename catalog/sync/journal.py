"""Recording what readers change, and when they did, so that devices can catch up.

A change made offline arrives late. It counts as of the moment at which it was made, and gives way,
part by part, to any that was made after it.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from typing import Any

from django.contrib.auth import get_user_model
from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from catalog.core.prepared import prepared
from catalog.sync.models import Change, Kind

# The stamp of a thing's removal, and that of a thing which has no parts.
_REMOVED, _WHOLE = "removed", "whole"

_moment: ContextVar[datetime | None] = ContextVar("moment", default=None)


class Stale(ValidationError):
    def __init__(self) -> None:
        super().__init__("A newer change has replaced this one.", code="stale")


@dataclass
class History:
    """When a reader changed one thing. What they never did was done in 1970."""

    stamps: dict[str, float]

    @property
    def removed(self) -> datetime:
        return datetime.fromtimestamp(self.stamps.get(_REMOVED, 0), UTC)

    @property
    def last_changed(self) -> datetime:
        return datetime.fromtimestamp(max(self.stamps.values(), default=0), UTC)

    def last_set(self, part: str) -> datetime:
        """A removal sets every part."""
        return max(self.removed, datetime.fromtimestamp(self.stamps.get(part, 0), UTC))


def histories(reader_id: int, kind: Kind, keys: Collection[int]) -> dict[int, History]:
    changes = Change.objects.filter(reader=reader_id, kind=kind, key__in=keys)
    stamps = dict(changes.values_list("key", "stamps"))
    return {key: History(stamps.get(key, {})) for key in keys}


@contextmanager
def as_of(moment: datetime | None) -> Iterator[None]:
    """A clock that runs fast must not lock out the changes that really follow."""
    token = _moment.set(moment and min(moment, timezone.now()))
    try:
        yield
    finally:
        _moment.reset(token)


def now() -> datetime:
    """When the change in hand was made."""
    return _moment.get() or timezone.now()


def is_late() -> bool:
    return _moment.get() is not None


def reserve(reader_ids: Iterable[int]) -> None:
    """Keep others from writing to these readers' journals until the transaction ends.

    Every write to a journal does so itself. A change that concerns several readers calls this
    first, for all of them at once, so that two such changes cannot wait for each other.
    """
    if connection.features.has_select_for_no_key_update:
        readers = get_user_model().objects.filter(id__in=list(reader_ids)).order_by("id")
        list(readers.select_for_update(no_key=True).values_list("id"))


def reserve_with(reader_id: int, *others: QuerySet[Any, int]) -> None:
    """Reserve a reader, and those whose ids these queries give: their followers, say."""

    def concerned() -> set[int]:
        return {reader_id}.union(*(ids.all() for ids in others))

    while True:
        with transaction.atomic():
            reserved = concerned()
            reserve(reserved)
            if concerned() <= reserved:
                return
            # Somebody joined while this waited. Adding them now could deadlock, so start again.
            transaction.set_rollback(True)


def accept(reader_id: int, kind: Kind, key: int, parts: Collection[str] = (_WHOLE,)) -> list[str]:
    """Record a change. Returns the parts that it may set, and raises Stale if there are none."""
    change = _advanced(reader_id, kind, key)
    fresh = _stamp(change, parts, now())
    if fresh is None:
        raise Stale
    change.save()
    return fresh


def accept_many(
    reader_id: int, kind: Kind, edits: Iterable[tuple[int, Collection[str], datetime]]
) -> list[list[str]]:
    """The same for many (key, parts, moment). A stale one gets no parts."""
    edits = list(edits)
    reserve([reader_id])
    stored = Change.objects.filter(reader=reader_id, kind=kind, key__in={edit[0] for edit in edits})
    changes = {key: Change(stamps=stamps) for key, stamps in stored.values_list("key", "stamps")}
    results, accepted = [], {}
    for key, parts, moment in edits:
        change = changes.setdefault(key, Change())
        results.append(_stamp(change, parts, min(moment, timezone.now())) or [])
        if results[-1]:
            accepted[reader_id, key] = change.stamps
    _renumber(kind, accepted, ["number", "stamps"])
    return results


def _stamp(change: Change, parts: Collection[str], when: datetime) -> list[str] | None:
    moment = when.timestamp()
    fresh = [part for part in parts if moment >= change.stamps.get(part, 0)]
    if moment < change.stamps.get(_REMOVED, 0) or (parts and not fresh):
        return None
    change.stamps |= dict.fromkeys(fresh, moment)
    return fresh


def accept_removal(reader_id: int, kind: Kind, key: int) -> None:
    """Removing a thing would take with it any part that has been set since."""
    change, moment = _advanced(reader_id, kind, key), now().timestamp()
    if moment < max(change.stamps.values(), default=0):
        raise Stale
    change.stamps = {_REMOVED: moment}
    change.save()


def forget(reader_id: int, kind: Kind, key: int) -> None:
    """Let no change that has been made to a thing stand in the way of an older one."""
    Change.objects.filter(reader=reader_id, kind=kind, key=key).update(stamps={})


def overrule(reader_id: int, kind: Kind, key: int) -> None:
    """Record a change that stands whatever came after it, as when another reader ends a follow."""
    change = _advanced(reader_id, kind, key)
    change.stamps[_WHOLE] = max(change.stamps.get(_WHOLE, 0), now().timestamp())
    change.save()


def touch(kind: Kind, things: Iterable[tuple[int, int | None]]) -> None:
    """Have devices fetch these (reader, key) again, since something else has changed them."""
    _renumber(kind, {(who, key): {} for who, key in things if key is not None}, ["number"])


def _renumber(
    kind: Kind, stamps: dict[tuple[int, int], dict[str, float]], fields: list[str]
) -> None:
    if not stamps:
        return
    numbers = _next_numbers({reader_id for reader_id, _ in stamps})
    Change.objects.bulk_create(
        [
            Change(reader_id=who, kind=kind, key=key, number=next(numbers[who]), stamps=each)
            for (who, key), each in stamps.items()
        ],
        update_conflicts=True,
        unique_fields=["reader", "kind", "key"],
        update_fields=fields,
        batch_size=1000,
    )


def hand_on(kind: Kind, key: int, heir_key: int) -> None:
    """When two things become one, what was newer than a change to either is newer still."""
    for old in Change.objects.filter(kind=kind, key=key).exclude(stamps={}):
        heir = _advanced(old.reader_id, kind, heir_key)
        for part, moment in old.stamps.items():
            heir.stamps[part] = max(moment, heir.stamps.get(part, 0))
        heir.save()


def hand_on_part(kind: Kind, part: str, heir_part: str) -> None:
    for change in Change.objects.filter(kind=kind, stamps__has_key=part):
        change.stamps[heir_part] = max(change.stamps[part], change.stamps.get(heir_part, 0))
        change.save()


def _advanced(reader_id: int, kind: Kind, key: int) -> Change:
    number = next(_next_numbers([reader_id])[reader_id])
    which = {"reader_id": reader_id, "kind": kind, "key": key}
    change = Change.objects.filter(**which).first() or Change(**which)
    change.number = number
    return change


def _next_numbers(reader_ids: Collection[int]) -> dict[int, Iterator[int]]:
    """Each reader's journal counts by itself."""
    reserve(reader_ids)
    return {pk: count((last or 0) + 1) for pk, last in _last_numbers(list(reader_ids))}


@prepared
def _last_numbers(reader_ids: list[int]) -> QuerySet[Any, Any]:
    latest = Change.objects.filter(reader=OuterRef("id")).order_by("-number").values("number")
    readers = get_user_model().objects.filter(id__in=reader_ids)
    return readers.values_list("id", Subquery(latest[:1]))
