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

from catalog.core import folders
from catalog.core.outages import describe_failure
from recommender.engine.arrays import Arrays
from recommender.engine.personal.digest import signals_digest
from recommender.models import BUILD_FORMAT, FOLDER_KIND, Build

# The one before the latest stays for requests that are about to open it.
FOLDERS_KEPT = 2
ROWS_KEPT = 100


@dataclass
class Draft:
    build: Build
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)


@contextmanager
def building(stage: Build.Stage, revision: int, **fields: Any) -> Iterator[Draft]:
    """Publish what is put in the draft, or record why not. Until then the last build serves."""
    started = time.monotonic()
    signals = signals_digest() if stage == Build.Stage.PERSONAL else ""
    build = Build.objects.create(
        stage=stage, revision=revision, format=BUILD_FORMAT, signals=signals, **fields
    )
    draft = Draft(build)
    row = Build.objects.filter(id=draft.build.id)
    try:
        yield draft
        size = sum(array.nbytes for array in draft.arrays.values())
        row.update(
            folder=store_arrays(FOLDER_KIND, draft.arrays),
            status=Build.Status.PUBLISHED,
            seconds=time.monotonic() - started,
            sizes=draft.sizes | {"kB on disk": -(-size // 1000)},
        )
    except Exception as error:
        row.update(
            status=Build.Status.FAILED,
            seconds=time.monotonic() - started,
            error=describe_failure(error),
            is_out_of_memory=isinstance(error, MemoryError),
        )
        raise
    for each in Build.Stage:
        _prune(each)


def settle_interrupted(was_killed: bool) -> None:
    """Only one rebuild runs at a time, so at its start no build is really running."""
    interrupted = Build.objects.filter(status=Build.Status.RUNNING)
    if was_killed:
        error = "Its process was killed, most likely for want of memory."
        interrupted.update(status=Build.Status.FAILED, is_out_of_memory=True, error=error)
    else:
        interrupted.delete()


def store_arrays(kind: str, arrays: Arrays, name: str = "") -> str:
    with folders.writing(kind, name) as folder:
        for key, array in arrays.items():
            np.save(folder / f"{key}.npy", array, allow_pickle=False)
    return folder.name


def open_arrays(folder: str) -> Arrays | None:
    """None if the folder is lost, which the schedule notices and mends."""
    path = folders.fetch(FOLDER_KIND, folder)
    try:
        return _kept_open(path) if path else None
    except FileNotFoundError:
        return None


def map_arrays(path: Path) -> Arrays:
    files = (file for file in path.iterdir() if file.suffix == ".npy")
    return {file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in files}


_kept_open = lru_cache(maxsize=2 * len(Build.Stage))(map_arrays)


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
    history = history.exclude(id__in=Build.objects.lately_out_of_memory())
    Build.objects.filter(id__in=list(history.values_list("id", flat=True)[ROWS_KEPT:])).delete()
