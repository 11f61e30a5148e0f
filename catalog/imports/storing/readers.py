"""Storing imported readers."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from catalog.core import bulk
from catalog.core.frames import as_rows
from catalog.core.locks import lock_site
from catalog.imports.report import RowOutcome, RowOutcomes
from catalog.jobs.progress import Progress
from catalog.readers.handles import make_handles
from catalog.readers.models import Follow, Reader, Source
from catalog.readers.visibility import Visibility
from catalog.site.steps import step, update_in_steps
from catalog.sync import journal
from catalog.sync.models import Kind

LocationAndAge = tuple[str, int | None]


def import_users(
    rows: pd.DataFrame, source: Source, public: bool, progress: Progress
) -> RowOutcomes:
    """A blank cell leaves what is stored. Of two rows for one reader, the first counts."""
    readers = Reader.objects.filter(source=source)
    fields = ("id", "external_id", "location", "age")
    stored = {each.external_id: each for each in readers.values_list(*fields, named=True)}
    outcomes = np.zeros(len(rows), np.int8)
    new: dict[str, LocationAndAge] = {}
    changed = []
    is_first = (~rows.reader.duplicated()).tolist()
    for at, (external_id, location, age) in enumerate(as_rows(rows, ["reader", "location", "age"])):
        if not is_first[at]:
            continue
        if (old := stored.get(external_id)) is None:
            new[external_id], outcomes[at] = (location, age), RowOutcome.CREATED
        elif (location and location != old.location) or (age and age != old.age):
            changed.append((location or old.location, age or old.age, old.id))
            outcomes[at] = RowOutcome.UPDATED
    _create(new, source, public, progress)
    update_in_steps(Reader, ["location", "age"], changed)
    return outcomes


def ensure_readers(external_ids: Iterable[str], source: Source, public: bool) -> dict[str, int]:
    """Our id for each of the source's, creating readers that no users file has named."""
    ids = dict(Reader.objects.filter(source=source).values_list("external_id", "id"))
    new: dict[str, LocationAndAge] = {each: ("", None) for each in external_ids if each not in ids}
    return ids | _create(new, source, public, Progress())


def set_visibilities(reader_ids: Iterable[int], source: Source, visibility: Visibility) -> int:
    """Returns how many changed."""
    others = Reader.objects.filter(source=source).exclude(visibility=visibility)
    changing = set(others.values_list("id", flat=True)).intersection(reader_ids)
    update_in_steps(Reader, ["visibility"], [(visibility.value, each) for each in changing])
    # Follows of them have begun to work, or have become requests again.
    follows = Follow.objects.filter(followed__source=source).values_list("follower", "followed")
    with lock_site():
        journal.touch(Kind.FOLLOW, [(by, of) for by, of in follows if of in changing])
    return len(changing)


def _create(
    new: Mapping[str, LocationAndAge], source: Source, public: bool, progress: Progress
) -> dict[str, int]:
    if not new:
        return {}
    handles = make_handles(len(new), set(Reader.objects.values_list("username", flat=True)))
    ids = bulk.reserve_ids(Reader, len(new))
    fixed = (source.id, (Visibility.PUBLIC if public else Visibility.PRIVATE).value, "!", False)
    columns = ["id", "username", "external_id", "location", "age"]
    columns += ["source_id", "visibility", "password", "is_superuser"]
    rows = [
        (reader_id, handle, external_id, *details, *fixed)
        for reader_id, handle, (external_id, details) in zip(ids, handles, new.items(), strict=True)
    ]
    for start in range(0, len(rows), bulk.CHUNK_ROWS):
        progress("Saving readers", start / len(rows))
        with step():
            bulk.insert(Reader, columns, rows[start : start + bulk.CHUNK_ROWS])
    return dict(zip(new, ids, strict=True))
