"""Telling failures of the machine from faults in the code."""

import errno
import smtplib
import socket
import sqlite3
import ssl

from django import db

DISK_FULL = "The disk is full. Nothing more can be saved until some space is freed."
DAMAGED = "The database is damaged. Stop the site, and run: bookrec restore BACKUP --replace"
UNREACHABLE = "The database or the storage cannot be reached just now."

NETWORK_ERRORS = (ConnectionError, TimeoutError, socket.gaierror, ssl.SSLEOFError)
NETWORK_ERRNOS = (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTDOWN, errno.EHOSTUNREACH)
PASSING_SQLITE_CODES = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
)
# Whole classes of PostgreSQL's codes, and single ones.
PASSING_SQLSTATES = (
    "08",  # The connection failed.
    "25006",  # The server is read-only, as in a failover.
    "25P03",  # It ended a transaction that stood idle.
    "40",  # It rolled back, as after a deadlock.
    "53",  # It is short of memory or connections.
    "55P03",  # A lock was not to be had in time.
    "57",  # It is stopping or starting, or the statement was cancelled.
    "58030",  # Its disk failed to read or write.
)
PASSING_HTTP_STATUSES = (408, 429, 500, 502, 503, 504)


def is_disk_full(error: BaseException) -> bool:
    # SQLite's words, and those of libraries that pass on the system's.
    is_said = "disk is full" in str(error) or "No space left" in str(error)
    # PostgreSQL may speak another language.
    is_coded = getattr(error.__cause__ or error, "sqlstate", None) == "53100"
    return is_said or is_coded or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)


def is_damaged(error: BaseException) -> bool:
    return str(error) in ("database disk image is malformed", "file is not a database")


def is_passing(error: BaseException) -> bool:
    """Whether trying again soon may work."""
    if is_disk_full(error):
        return False
    if isinstance(error, db.Error):
        # Django's classes are too broad: a missing column is an OperationalError too.
        return error.__cause__ is not None and is_passing(error.__cause__)
    if isinstance(error, sqlite3.Error):
        # The higher bytes only add detail.
        return (getattr(error, "sqlite_errorcode", 0) & 0xFF) in PASSING_SQLITE_CODES
    if isinstance(error, smtplib.SMTPException):
        return _is_passing_in_smtp(error)
    # These libraries are large, so each is imported only where it has already raised an error.
    match type(error).__module__.partition(".")[0]:
        case "psycopg" | "psycopg_pool":
            return _is_passing_in_postgresql(error)
        case "botocore" | "s3transfer":
            return _is_passing_in_s3(error)
        case "redis" | "kombu":
            return _is_passing_in_redis(error)
    return isinstance(error, NETWORK_ERRORS) or getattr(error, "errno", None) in NETWORK_ERRNOS


def _is_passing_in_smtp(error: smtplib.SMTPException) -> bool:
    """A mail server says "try later" with a code of 4xx, and "never" with 5xx."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return any(400 <= code < 500 for code, _ in error.recipients.values())
    if isinstance(error, smtplib.SMTPResponseException):
        return 400 <= error.smtp_code < 500
    return isinstance(error, smtplib.SMTPServerDisconnected)


def _is_passing_in_postgresql(error: BaseException) -> bool:
    import psycopg

    if isinstance(error, psycopg.Error) and error.sqlstate:
        return error.sqlstate.startswith(PASSING_SQLSTATES)
    # A connection that could not be made, or was lost, has no code.
    return isinstance(error, psycopg.OperationalError)


def _is_passing_in_s3(error: BaseException) -> bool:
    from botocore import exceptions
    from s3transfer.exceptions import RetriesExceededError

    if isinstance(error, exceptions.ClientError):
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode")
        # S3 sends this one with status 400.
        is_timeout = error.response.get("Error", {}).get("Code") == "RequestTimeout"
        return is_timeout or status in PASSING_HTTP_STATUSES
    unreachable = (exceptions.ConnectionError, exceptions.HTTPClientError)
    cut_short = (exceptions.IncompleteReadError, RetriesExceededError)
    return isinstance(error, unreachable + cut_short)


def _is_passing_in_redis(error: BaseException) -> bool:
    import redis
    from kombu.exceptions import OperationalError

    return isinstance(error, redis.ConnectionError | redis.TimeoutError | OperationalError)


def describe_failure(error: BaseException) -> str:
    return DISK_FULL if is_disk_full(error) else f"{type(error).__name__}: {error}"
