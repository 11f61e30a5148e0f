"""The folder that holds what a site stores."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

# What the site keeps in the folder. The folder itself may be shared, and so is left as it is.
OWN_ENTRIES = ("secret-key", "broker", "cache", "files", "builds", "search", "blocks", "demo")
OWN_LOCKS = ("migrate.lock", "builds.lock", "search.lock", "blocks.lock")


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


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        # Linking a finished file lets processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text()
