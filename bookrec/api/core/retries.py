"""Making every write safe to send late, and safe to send twice."""

import hashlib
import json
import re
from collections.abc import Callable
from contextlib import nullcontext
from datetime import UTC, datetime

from django.core.exceptions import ValidationError
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from bookrec.api.core.structs import encode
from catalog.core.locks import lock_reader
from catalog.sync import journal
from catalog.sync.models import Receipt
from recommender.serving.current import CurrentBuild

KEY_HEADER, TIME_HEADER = "Idempotency-Key", "Made-At"
# Where a batch puts the time of each change.
MADE_AT = "bookrec.made_at"
KEY_PATTERN = r"^[A-Za-z0-9_.:-]{1,100}$"
QUOTED_KEY_PATTERN = f'^"?{KEY_PATTERN[1:-1]}"?$'
TIME_PATTERN = (
    r"^([0-9]{1,10}(\.[0-9]{1,9})?|20([0-9]{2}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)"
    r"|(0[13578]|1[02])-31)|([02468][048]|[13579][26])-02-29)"
    r"[Tt]([01][0-9]|2[0-3])(:[0-5][0-9]){2}(\.[0-9]{1,9})?([Zz]|[+-](0[0-9]|1[0-4]):[0-5][0-9]))$"
)


def key_of(request: Request) -> str:
    # The IETF's draft puts the key in quotes, and most clients do not.
    return _header(request, KEY_HEADER, QUOTED_KEY_PATTERN, "a key such as a UUID").strip('"')


def answer_once(request: Request, write: Callable[[], Response], needs_lock: bool) -> Response:
    """A refused write leaves no receipt, so it can be mended and sent under the same key."""
    key, fingerprint = key_of(request), _fingerprint(request)
    made_at = request.META.get(MADE_AT) or _made_at(request)
    receipts = Receipt.objects.filter(reader=request.user.pk or 0)
    # The first request after a rebuild checks the new build, which is slow.
    CurrentBuild.now()
    # The view's own look-ups are inside the lock, so what they find cannot be merged or deleted.
    lock = lock_reader(request.user.pk or 0) if needs_lock else nullcontext()
    with lock, journal.as_of(made_at):
        if key and (receipt := receipts.filter(key=key).first()):
            if receipt.fingerprint != fingerprint:
                raise ValidationError("That key was used for another change.", "key-reused")
            return Response(json.loads(receipt.body or "null"), receipt.status)
        response = write()
        if key and request.user.pk:
            body = encode(response.data).decode()
            answer = {"fingerprint": fingerprint, "status": response.status_code, "body": body}
            Receipt.objects.get_or_create(answer, reader_id=request.user.pk, key=key)
        return response


def _made_at(request: Request) -> datetime | None:
    text = _header(request, TIME_HEADER, TIME_PATTERN, "a time such as 2027-01-02T10:30:00Z")
    if "-" in text:
        return datetime.fromisoformat(text.upper())
    return datetime.fromtimestamp(float(text), UTC) if text else None


def _fingerprint(request: Request) -> str:
    text = json.dumps([request.method, request.path, request.data or {}], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def _header(request: Request, name: str, pattern: str, wanted: str) -> str:
    text = request.headers.get(name)
    if text is not None and not re.fullmatch(pattern, text):
        raise exceptions.ValidationError({name: [f"Give {wanted}."]})
    return text or ""
