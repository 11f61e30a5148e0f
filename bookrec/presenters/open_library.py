"""What the pages and the API share of looking in Open Library."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil

from django.http import Http404, HttpRequest
from rest_framework.request import Request

from bookrec.presenters.lookups import site_of
from bookrec.runtime.counters import wait_after
from catalog.lookup.fetching import Unavailable

# For each reader: so many searches and additions in so many seconds.
LIMITS = [(20, 60), (300, 3600)]


class TryLater(Exception):
    """Its message is for the reader."""

    def __init__(self, message: str, status: int, seconds: float) -> None:
        super().__init__(message)
        self.status, self.seconds = status, ceil(seconds)


@contextmanager
def asking(request: HttpRequest | Request) -> Iterator[None]:
    """Around whatever a logged-in reader asks of Open Library."""
    if not site_of(request).use_open_library:
        raise Http404("This site does not look books up in Open Library.")
    for allowed, seconds in LIMITS:
        if wait := wait_after(f"look-ups:{request.user.pk}:{seconds}", 1, allowed, seconds):
            raise TryLater("You have made many look-ups. Wait a little, and try again.", 429, wait)
    try:
        yield
    except Unavailable as error:
        message = "Open Library cannot be reached just now. Try again in a little while."
        raise TryLater(message, 503, max(error.retry_after, 5)) from None
