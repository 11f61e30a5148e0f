"""What every reader's page knows. Nothing is looked up until a template asks for it."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.middleware.csrf import get_token
from django.utils.functional import SimpleLazyObject
from markupsafe import escape

from bookrec.accounts import unsaved
from bookrec.presenters.lookups import site_address, site_of
from catalog.ratings.queries import hidden_reviews_of


def site(request: HttpRequest) -> dict[str, Any]:
    return {
        "site": SimpleLazyObject(lambda: site_of(request)),
        "site_address": lambda: site_address(request),
        "is_demo": settings.DEMO,
        "can_email": settings.CAN_EMAIL,
        "hidden_reviews": lambda: hidden_reviews_of(request.user) if request.user.pk else [],
        "unsaved_forms": lambda: unsaved.own(request),
        # These replace Django's, which name no account and are computed again for each form.
        "csrf_input": SimpleLazyObject(lambda: unsaved.csrf_input(request)),
        "csrf_token": SimpleLazyObject(lambda: escape(get_token(request))),
    }
