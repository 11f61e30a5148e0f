"""Changing the catalog from a long job, in short transactions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db.models import Model

from catalog.core.bulk import CHUNK_ROWS, Values, pause, update
from catalog.core.locks import lock_site
from catalog.site.models import record_change


@contextmanager
def step() -> Iterator[int]:
    """One short transaction of a long job that changes the catalog. Gives its revision."""
    with pause(), lock_site():
        yield record_change(bulk=True)


def update_in_steps(model: type[Model], columns: Sequence[str], rows: Sequence[Values]) -> None:
    for start in range(0, len(rows), CHUNK_ROWS):
        with step():
            update(model, columns, rows[start : start + CHUNK_ROWS])
