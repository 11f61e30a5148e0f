from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from catalog.site.models import Site


def site(request: HttpRequest) -> dict[str, Any]:
    # Not named "site", which allauth's views overwrite.
    return {"shop": SimpleLazyObject(Site.load), "is_demo": settings.DEMO}
