"""Who is calling, and how often they may."""

from contextlib import suppress
from typing import Any

from allauth.account.adapter import get_adapter
from allauth.core import ratelimit
from django.conf import settings
from django.db import OperationalError
from django.utils import timezone
from knox.auth import TokenAuthentication
from knox.crypto import hash_token
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from bookrec.runtime import rates
from bookrec.runtime.counters import wait_after
from catalog.readers.queries import devices_with

# A library's visitors share one address.
VISITORS_AN_ADDRESS = 5
# Marks the requests inside a batch, which has paid for them. No header can set it.
IN_BATCH = "bookrec.in_batch"


class DeviceAuthentication(TokenAuthentication):  # type: ignore[misc]
    def authenticate_credentials(self, token: bytes) -> Any:
        """One query. knox's own reads all of the reader's tokens, and fails on bad UTF-8."""
        device = next(iter(devices_with(hash_token(token.decode("latin-1")))), None)
        if device is None or device.expiry <= timezone.now():
            raise exceptions.AuthenticationFailed(
                "That token is unknown, expired or revoked. Log in again."
            )
        # Reading must go on when nothing can be written.
        with suppress(OperationalError):
            self.renew_token(device)
        return self.validate_user(device)


class GeneralThrottle(BaseThrottle):
    """One counter a window. DRF's own would read and write a list of every recent request."""

    def allow_request(self, request: Request, view: Any) -> bool:
        if IN_BATCH not in request.META:
            spend(request, 1)
        return True


def spend(request: Request, cost: int) -> None:
    """Whoever has any allowance left may overdraw it, so that no batch is too large to pass."""
    if not settings.API_RATE:
        return
    [(allowed, seconds)] = rates.count_and_seconds(settings.API_RATE)
    if request.user.is_anonymous:
        allowed *= VISITORS_AN_ADDRESS
    caller = request.user.pk or get_adapter().get_client_ip(request._request)
    if wait := wait_after(f"requests:{caller}", cost, allowed, seconds):
        raise exceptions.Throttled(wait)


def limit(request: Request, action: str, key: str | None = None) -> None:
    """Count towards one of the limits that the API shares with the site."""
    if not ratelimit.consume(request._request, action=action, key=key, user=request.user):
        raise too_often(action)


def too_often(action: str) -> exceptions.Throttled:
    windows = rates.count_and_seconds(settings.ACCOUNT_RATE_LIMITS[action])
    return exceptions.Throttled(max(seconds for _, seconds in windows))
