"""How long a browser stays logged in.

By default, until it is closed or has been idle for SESSION_COOKIE_AGE, as suits a shared computer.
"""

import time
from contextlib import suppress
from datetime import timedelta

from django import forms
from django.contrib.sessions.backends.base import UpdateError
from django.db import OperationalError
from django.http import HttpRequest

REMEMBERED_FOR = timedelta(weeks=2)
RENEWAL_SECONDS = 60


def remember_field() -> forms.BooleanField:
    return forms.BooleanField(
        label="Keep me logged in for two weeks (not on a shared computer)",
        label_suffix="",
        required=False,
    )


def set_lifetime(request: HttpRequest, is_remembered: bool) -> None:
    request.session.set_expiry(int(REMEMBERED_FOR.total_seconds()) if is_remembered else None)
    request.session["renewed_at"] = time.time()


def note_activity(request: HttpRequest) -> None:
    """Saving a session starts its idle time again."""
    session = request.session
    is_due = time.time() - session.get("renewed_at", 0) > RENEWAL_SECONDS
    if not (is_due and session.get_expire_at_browser_close()):
        return
    session["renewed_at"] = time.time()
    # Reading must go on when nothing can be written, so this is not left to the middleware.
    session.modified = False
    with suppress(UpdateError, OperationalError):
        session.save()
