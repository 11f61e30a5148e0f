"""Writing, publishing and opening builds."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from catalog import folders
from recommender.engine.arrays import Arrays
from recommender.models import FOLDER_KIND, Build

# The one before the latest stays for requests that are about to open it.
FOLDERS_KEPT = 2
ROWS_KEPT = 100


@dataclass
class Draft:
    build: Build
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)


@contextmanager
def building(stage: Build.Stage, revision: int, rests_on: Build | None = None) -> Iterator[Draft]:
    """Publish what is put in the draft, or record why not. Until then the last build serves."""
    started = time.monotonic()
    draft = Draft(Build.objects.create(stage=stage, revision=revision, rests_on=rests_on))
    row = Build.objects.filter(id=draft.build.id)
    try:
        yield draft
        with folders.writing(FOLDER_KIND) as folder:
            for name, array in draft.arrays.items():
                np.save(folder / f"{name}.npy", array, allow_pickle=False)
            size = sum(array.nbytes for array in draft.arrays.values())
            row.update(
                status=Build.Status.PUBLISHED,
                folder=folder.name,
                seconds=time.monotonic() - started,
                sizes=draft.sizes | {"kB on disk": -(-size // 1000)},
            )
    except Exception as error:
        row.update(
            status=Build.Status.FAILED,
            seconds=time.monotonic() - started,
            error=f"{type(error).__name__}: {error}",
        )
        raise
    for each in Build.Stage:
        _prune(each)


def forget_interrupted() -> None:
    """Only one rebuild runs at a time, so at its start no build is really running."""
    Build.objects.filter(status=Build.Status.RUNNING).delete()


def open_arrays(folder: str) -> Arrays | None:
    """None if the folder is gone, which the schedule notices and mends."""
    try:
        return _map_arrays(folders.locate(FOLDER_KIND, folder))
    except FileNotFoundError:
        return None


@lru_cache(maxsize=2 * len(Build.Stage))
def _map_arrays(path: Path) -> Arrays:
    return {file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in path.iterdir()}


def _prune(stage: Build.Stage) -> None:
    needed = (
        Build.objects.published(Build.Stage.PERSONAL).values_list("rests_on", flat=True).first()
    )
    for old in Build.objects.published(stage).exclude(folder="")[FOLDERS_KEPT:]:
        if old.id == needed:
            continue
        folders.remove(FOLDER_KIND, old.folder)
        Build.objects.filter(id=old.id).update(folder="")
    history = Build.objects.filter(stage=stage, folder="").order_by("-id")
    Build.objects.filter(id__in=list(history.values_list("id", flat=True)[ROWS_KEPT:])).delete()
