"""Telling failures of the machine from faults in the code."""

import errno

from django.db import InterfaceError, OperationalError

DISK_FULL = "The disk is full. Nothing more can be saved until some space is freed."
DAMAGED = "The database is damaged. Stop the site, and run: bookrec restore BACKUP --replace"
UNREACHABLE = "The database or the storage cannot be reached just now."


def is_disk_full(error: BaseException) -> bool:
    # SQLite's words, and PostgreSQL's.
    is_said = "disk is full" in str(error) or "No space left" in str(error)
    return is_said or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)


def is_damaged(error: BaseException) -> bool:
    return str(error) in ("database disk image is malformed", "file is not a database")


def is_passing(error: BaseException) -> bool:
    """Whether trying again soon may work."""
    is_s3 = type(error).__module__.startswith("botocore") and "Connect" in type(error).__name__
    is_lost = is_s3 or isinstance(error, OperationalError | InterfaceError | ConnectionError)
    return is_lost and not is_disk_full(error)


def describe_failure(error: BaseException) -> str:
    return DISK_FULL if is_disk_full(error) else f"{type(error).__name__}: {error}"
