"""Derived data: folders that are written whole, never changed, and safe to delete."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings


def locate(kind: str, name: str) -> Path:
    return settings.DATA_DIR / kind / name


@contextmanager
def writing(kind: str) -> Iterator[Path]:
    """A new folder, removed again on failure. Nobody reads it until a row names it."""
    folder = locate(kind, uuid.uuid4().hex)
    folder.mkdir(parents=True)
    try:
        yield folder
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def remove(kind: str, name: str) -> None:
    shutil.rmtree(locate(kind, name), ignore_errors=True)
