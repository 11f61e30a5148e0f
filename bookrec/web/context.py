from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from bookrec.presenters.lookups import site_of
from catalog.ratings.queries import hidden_reviews_of


def site(request: HttpRequest) -> dict[str, Any]:
    return {
        # Not named "site", which allauth's views overwrite.
        "shop": SimpleLazyObject(lambda: site_of(request)),
        "site_address": lambda: site_address(request),
        "hidden_reviews": lambda: hidden_reviews_of(request.user) if request.user.pk else [],
        "is_demo": settings.DEMO,
    }


def site_address(request: HttpRequest) -> str:
    return str(settings.SITE_URL) or request.build_absolute_uri("/")[:-1]
