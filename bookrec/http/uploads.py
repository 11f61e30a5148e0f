"""Which addresses take large bodies, and from whom. It is decided from the headers alone."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth import get_user
from django.http import HttpRequest
from django.urls import reverse
from rest_framework.exceptions import AuthenticationFailed

from bookrec.api.core.guards import DeviceAuthentication
from bookrec.http.failures import Refused
from catalog.imports.reading.limits import MAX_BYTES
from catalog.reader_imports.importing import MOST_JSON_BYTES


class UploadAddress(NamedTuple):
    most_bytes: int
    # Raises Refused.
    check_sender: Callable[[HttpRequest], None]


@cache
def upload_addresses() -> dict[str, UploadAddress]:
    return {
        reverse("library"): UploadAddress(MOST_JSON_BYTES, _check_login),
        reverse("api:my_imports"): UploadAddress(MOST_JSON_BYTES, _check_token),
        reverse("admin:imports_import_add"): UploadAddress(MAX_BYTES, _check_staff),
    }


def too_large(most_bytes: int, advice: str = "") -> Refused:
    cause = f"That is too large. This address takes at most {most_bytes / 2**20:,g} MB{advice}."
    return Refused(413, "too-large", cause)


def _check_login(request: HttpRequest) -> None:
    _open_session(request)
    if not get_user(request).is_authenticated:
        raise too_large(settings.DATA_UPLOAD_MAX_MEMORY_SIZE, " until you log in")


def _check_staff(request: HttpRequest) -> None:
    _open_session(request)
    user = get_user(request)
    if not (user.is_staff and user.has_perm("imports.add_import")):
        advice = " until you log in with the right to import"
        raise too_large(settings.DATA_UPLOAD_MAX_MEMORY_SIZE, advice)


def _check_token(request: HttpRequest) -> None:
    try:
        if DeviceAuthentication().authenticate(request) is None:
            raise Refused(401, "not-authenticated", "An upload needs a token. Log in.")
    except AuthenticationFailed as failure:
        raise Refused(401, "authentication-failed", str(failure)) from None


def _open_session(request: HttpRequest) -> None:
    key = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
