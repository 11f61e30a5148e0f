"""The folder that holds what a site stores."""

import fcntl
import os
import secrets
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

# What the site keeps in the folder. The folder itself may be shared, and so is left as it is.
OWN_ENTRIES = (
    "secret-key",
    "broker",
    "cache",
    "files",
    "builds",
    "search",
    "blocks",
    "text-model",
    "demo",
)
OWN_LOCKS = ("migrate.lock", "builds.lock", "search.lock", "blocks.lock", "text-model.lock")


def prepare(folder: Path) -> Path:
    """From now on, whatever this process writes, wherever, is for its own user alone."""
    os.umask(0o077)
    folder = folder.expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "broker").mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot use {folder} for data ({error.strerror}). Set BOOKREC_DATA_DIR."
        ) from None
    for name in OWN_ENTRIES + OWN_LOCKS:
        _close_to_others(folder / name)
    return folder


def close_database_to_others(database: Path) -> None:
    """SQLite gives a new log the mode of its database, whatever the umask."""
    for ending in ("", "-wal", "-shm", "-queue", ".lock"):
        _close_to_others(Path(f"{database.resolve()}{ending}"))


def _close_to_others(path: Path) -> None:
    # It may not exist yet, or be another user's to change.
    with suppress(OSError):
        mode = path.stat().st_mode
        if mode & 0o077:
            path.chmod(mode & ~0o077)


def hold_caches_if_read_only(folder: Path) -> None:
    """Numba keeps compiled code beside ours or in the home folder, and fails if it can do neither.

    matplotlib keeps its list of fonts in the home folder. Both read these variables on import.
    """
    if not os.access(Path(__file__).parent, os.W_OK):
        os.environ.setdefault("NUMBA_CACHE_DIR", str(folder / "compiled"))
        os.environ.setdefault("MPLCONFIGDIR", str(folder / "compiled" / "matplotlib"))


def secret_key(folder: Path) -> str:
    """An empty file, as a power cut or a full disk may leave, counts as none."""
    path = folder / "secret-key"
    try:
        if not path.exists() or not path.read_text().strip():
            _write_key(path)
        return path.read_text()
    except (OSError, UnicodeError) as error:
        raise ImproperlyConfigured(f"Cannot use the secret key in {path}: {error}") from None


def _write_key(path: Path) -> None:
    with path.open("a") as file:
        # Processes that start together must agree on one key.
        fcntl.flock(file, fcntl.LOCK_EX)
        if not path.read_text().strip():
            file.write(secrets.token_urlsafe(50))
            file.flush()
            os.fsync(file)
