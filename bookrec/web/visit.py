"""What a viewer has looked at. It is kept in the browser, until that is closed."""

import re
from typing import Literal

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from recommender.serving.personal import MOST_SEEN

SeenType = Literal["books", "collections"]


def seen(request: HttpRequest, kind: SeenType) -> list[int]:
    """Ids, the latest first."""
    viewer, _, ids = request.COOKIES.get(f"seen-{kind}", "").partition("_")
    # The next person at a shared computer must not inherit what a reader looked at.
    if viewer != str(request.user.pk):
        return []
    return [int(each) for each in re.findall(r"[0-9]{1,18}", ids)][:MOST_SEEN]


def remember(request: HttpRequest, response: HttpResponse, kind: SeenType, pk: int) -> HttpResponse:
    ids = list(dict.fromkeys([pk, *seen(request, kind)]))[:MOST_SEEN]
    value = f"{request.user.pk}_{'-'.join(map(str, ids))}"
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(f"seen-{kind}", value, httponly=True, samesite="Lax", secure=secure)
    return response
