"""Derived data: folders that are written whole, never changed, and safe to delete.

Each travels as a zip in the site's storage. Every host that reads one keeps an unpacked copy.
"""

import json
import logging
import re
import shutil
import tempfile
import threading
import time
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from filelock import FileLock

from catalog.core import storage
from catalog.core.outages import is_passing

CHECKSUMS = ".checksums"
# A random id, and perhaps which part of a piece of work it holds.
NAME = r"[0-9a-f]{32}(-\w+)?"
DRAFT_PREFIX = ".bookrec-"
RETRY_SECONDS = 3
# How long requests wait for a folder. Then they go on without it, until it has come.
PATIENCE_SECONDS = 5
# A draft this old belongs to a process that died.
ABANDONED_SECONDS = 3600

logger = logging.getLogger(__name__)
_checked: set[Path] = set()
_failed_at: dict[Path, float] = {}
_is_for_requests = False
# The threads that are fetching, and when each began.
_fetching: dict[Path, tuple[threading.Thread, float]] = {}
_fetching_lock = threading.Lock()


def fetch_in_background() -> None:
    """For a web process, whose pages must not wait on the storage. A job waits, or is put off."""
    global _is_for_requests
    _is_for_requests = True


@contextmanager
def writing(kind: str, name: str = "") -> Iterator[Path]:
    """A new folder, which is stored if no error comes. Nobody reads it until a row names it."""
    name = name or uuid.uuid4().hex
    with _draft(kind, name) as folder:
        yield folder
        files = [file for file in folder.iterdir() if not file.name.endswith(".lock")]
        (folder / CHECKSUMS).write_text(json.dumps({f.name: _checksum(f) for f in files}))
        with tempfile.TemporaryFile(dir=folder.parent) as packed:
            with zipfile.ZipFile(packed, "w") as archive:
                for file in [*files, folder / CHECKSUMS]:
                    archive.write(file, file.name)
            packed.seek(0)
            default_storage.save(_stored(kind, name), File(packed))


def fetch(kind: str, name: str) -> Path | None:
    """This host's copy, checked once by each process. None if there is no sound one to be had."""
    path = settings.DATA_DIR / kind / name
    if path in _checked and (path / CHECKSUMS).exists():
        return path
    _checked.discard(path)
    if time.monotonic() < _failed_at.get(path, 0) + RETRY_SECONDS:
        return None
    if _is_for_requests:
        _wait_briefly_for(path)
    else:
        _make_sound(path)
    return path if path in _checked else None


def _wait_briefly_for(path: Path) -> None:
    with _fetching_lock:
        if path not in _fetching:
            thread = threading.Thread(target=_make_sound_in_background, args=[path], daemon=True)
            _fetching[path] = thread, time.monotonic()
            thread.start()
        thread = _fetching[path][0]
        # A page may need several folders, and a storage that is slow with one is slow with all.
        deadline = min(began for _, began in _fetching.values()) + PATIENCE_SECONDS
    if path not in _failed_at:
        thread.join(deadline - time.monotonic())


def _make_sound_in_background(path: Path) -> None:
    try:
        _make_sound(path)
    finally:
        with _fetching_lock:
            del _fetching[path]


def _make_sound(path: Path) -> None:
    kind, name = path.parent.name, path.name
    try:
        # A sound copy needs no lock, which another process may hold while it waits on the storage.
        if not _is_sound(path):
            with FileLock(settings.DATA_DIR / f"{kind}.lock"):
                if not _is_sound(path):
                    _download(kind, name)
    except Exception as error:
        # Each kind of storage has errors of its own, and pages must go on without the folder.
        if not is_passing(error):
            logger.warning(
                "%s/%s is missing or damaged (%s). It will be made again.", kind, name, error
            )
        elif _is_for_requests:
            logger.warning("%s/%s cannot be fetched just now: %s", kind, name, error)
        else:
            raise
        _failed_at[path] = time.monotonic()
    else:
        _failed_at.pop(path, None)
        _checked.add(path)


def is_stored(kind: str, name: str) -> bool:
    return bool(name) and default_storage.exists(_stored(kind, name))


def stored_paths(kind: str) -> list[str]:
    """The zips that are named as ours are. Ask `is_foreign` before removing one."""
    # The storage adds to a name that is taken, as when a task runs twice.
    return storage.paths_in(kind, rf"{NAME}(_\w{{7}})?\.zip")


def is_foreign(path: str) -> bool:
    """Other programs name zips by random ids too. One that is cut short is from a crash of ours."""
    try:
        with default_storage.open(path) as packed, zipfile.ZipFile(packed) as archive:
            return CHECKSUMS not in archive.namelist()
    except zipfile.BadZipFile:
        return False
    except OSError:
        # We can read all of our own.
        return True


def remove(kind: str, name: str) -> None:
    if not name:
        return
    default_storage.delete(_stored(kind, name))
    shutil.rmtree(settings.DATA_DIR / kind / name, ignore_errors=True)


def _stored(kind: str, name: str) -> str:
    return f"{kind}/{name}.zip"


def _download(kind: str, name: str) -> None:
    try:
        with _draft(kind, name) as folder, default_storage.open(_stored(kind, name)) as packed:
            zipfile.ZipFile(packed).extractall(folder)
    except zipfile.BadZipFile, EOFError, NotImplementedError:
        # The schedule notices that it is gone.
        remove(kind, name)
        raise


@contextmanager
def _draft(kind: str, name: str) -> Iterator[Path]:
    """It takes its place whole, by a rename."""
    root = settings.DATA_DIR / kind
    root.mkdir(parents=True, exist_ok=True)
    _drop_old_copies(kind)
    with tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX, dir=root) as scratch:
        (folder := Path(scratch) / name).mkdir()
        yield folder
        shutil.rmtree(root / name, ignore_errors=True)
        folder.rename(root / name)


def _drop_old_copies(kind: str) -> None:
    for path in (settings.DATA_DIR / kind).iterdir():
        with suppress(FileNotFoundError, PermissionError):
            if path.name.startswith(DRAFT_PREFIX):
                is_old = path.stat().st_mtime < time.time() - ABANDONED_SECONDS
            else:
                is_ours = re.fullmatch(NAME, path.name) and (path / CHECKSUMS).exists()
                is_old = bool(is_ours) and not is_stored(kind, path.name)
            if is_old:
                shutil.rmtree(path, ignore_errors=True)


def _is_sound(folder: Path) -> bool:
    try:
        expected = json.loads((folder / CHECKSUMS).read_bytes())
        return all(_checksum(folder / name) == expected[name] for name in expected)
    except OSError, ValueError:
        return False


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            total = zlib.crc32(block, total)
    return total
