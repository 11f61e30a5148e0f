"""The books that a visitor has looked at. They are kept in the browser, until it is closed."""

import re

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from recommender.serving.personal import MOST_SEEN

COOKIE = "seen"


def books_seen(request: HttpRequest) -> list[int]:
    """The latest first."""
    return [int(each) for each in re.findall(r"[0-9]{1,18}", request.COOKIES.get(COOKIE, ""))][
        :MOST_SEEN
    ]


def remember(request: HttpRequest, response: HttpResponse, book_id: int) -> HttpResponse:
    # The next person at a shared computer must not inherit what a logged-in reader looked at.
    if not request.user.is_authenticated:
        ids = list(dict.fromkeys([book_id, *books_seen(request)]))[:MOST_SEEN]
        secure = settings.SESSION_COOKIE_SECURE
        response.set_cookie(
            COOKIE, "-".join(map(str, ids)), httponly=True, samesite="Lax", secure=secure
        )
    return response
