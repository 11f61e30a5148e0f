from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from bookrec.lookups import site_of


def site(request: HttpRequest) -> dict[str, Any]:
    # Not named "site", which allauth's views overwrite.
    return {
        "shop": SimpleLazyObject(lambda: site_of(request)),
        "is_demo": settings.DEMO,
        "site_address": lambda: settings.SITE_URL or request.build_absolute_uri("/")[:-1],
    }
