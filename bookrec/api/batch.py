"""Many queued writes in one request. Each goes through the view that it would reach alone."""

import io
import json
import re
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, ClassVar

from django.core.handlers.exception import convert_exception_to_response
from django.core.handlers.wsgi import WSGIRequest
from django.urls import Resolver404, resolve, reverse
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import serializers
from rest_framework.response import Response

from bookrec.api.core.base import ApiView, TokenRequest
from bookrec.api.core.errors import problem
from bookrec.api.core.fields import Serializer, ZonedDateTimeField, parsed
from bookrec.api.core.guards import IN_BATCH, spend
from bookrec.api.core.retries import KEY_PATTERN, MADE_AT
from bookrec.api.core.structs import doc, encode

TAG = "batch"

MOST_CHANGES = 200

_EXAMPLE_KEY = "0b9f6c1e-52d4-4c7b-9a53-7d1f4e8a2c60"
_EPOCH = datetime.fromtimestamp(0, UTC)
_REFERENCE = re.compile(r"(?<=/)\$([^/]+)")


class QueuedChangeSerializer(Serializer):
    key = serializers.RegexField(
        KEY_PATTERN, help_text="Its `Idempotency-Key`, such as a UUID.", initial=_EXAMPLE_KEY
    )
    method = serializers.ChoiceField(["POST", "PUT", "PATCH", "DELETE"], initial="PUT")
    path = serializers.CharField(
        max_length=300,
        help_text="Below `/api/v1/`. `$KEY` stands for the id that the change with that key made.",
        initial="me/ratings/1/",
    )
    body = serializers.DictField(required=False, allow_null=True, initial={"score": 9})
    made_at = ZonedDateTimeField(
        required=False, help_text="By the device's clock. Now, if left out."
    )


class BatchSerializer(Serializer):
    changes = QueuedChangeSerializer(many=True, max_length=MOST_CHANGES)  # type: ignore[call-arg]
    sent_at = ZonedDateTimeField(
        required=False, help_text="By the same clock, so that its error can be allowed for."
    )


class BatchResultResponse(Struct):
    component_name: ClassVar[str] = "Outcome"

    key: Annotated[str, doc(example=_EXAMPLE_KEY)]
    status: Annotated[int, doc(example=200)]
    body: Annotated[dict[str, Any] | None, doc("What the write alone would answer.")]


class BatchResponse(Struct):
    component_name: ClassVar[str] = "Outcomes"

    results: list[BatchResultResponse]


class MyBatch(ApiView):
    keeps_receipts = False

    @extend_schema(request=BatchSerializer)
    def post(self, request: TokenRequest) -> BatchResponse:
        """Apply queued changes in order, and answer for each. One that fails stops no other."""
        batch = parsed(BatchSerializer, request.data)
        spend(request, len(batch["changes"]))
        lag = timezone.now() - batch["sent_at"] if "sent_at" in batch else timedelta()
        results = []
        for change in batch["changes"]:
            status, body = _apply(request, change, lag)
            results.append(BatchResultResponse(change["key"], status, json.loads(encode(body))))
        return BatchResponse(results)


def _apply(request: TokenRequest, change: dict[str, Any], lag: timedelta) -> tuple[int, Any]:
    root = reverse("api:not_found")
    path = root + change["path"].removeprefix(root).lstrip("/")
    for key in _REFERENCE.findall(path):
        answered = request.user.receipts.filter(key=key).values_list("body", flat=True).first()
        made = json.loads(answered or "null")
        # A book that turned out to exist has an id too, though nothing was made.
        if made is None or "id" not in made:
            return 424, problem(424, f"No change with the key {key} has made anything.", "not-yet")
        path = _REFERENCE.sub(str(made["id"]), path, count=1)
    try:
        match = resolve(path)
    except Resolver404:
        match = None
    view = getattr(match.func, "cls", None) if match else None
    if match is None or not (view and issubclass(view, ApiView) and view.keeps_receipts):
        return 404, problem(404, "No write at that path can be part of a batch.", "not-found")

    content = json.dumps(change.get("body") or {}).encode()
    environ = request.META | {
        IN_BATCH: True,
        "REQUEST_METHOD": change["method"],
        "PATH_INFO": path,
        "QUERY_STRING": "",
        "CONTENT_LENGTH": str(len(content)),
        "wsgi.input": io.BytesIO(content),
        "HTTP_IDEMPOTENCY_KEY": change["key"],
        MADE_AT: max(change["made_at"] + lag, _EPOCH) if "made_at" in change else timezone.now(),
    }
    answer: Any = convert_exception_to_response(lambda inner: match.func(inner, **match.kwargs))
    response = answer(WSGIRequest(environ))
    body = response.data if isinstance(response, Response) else json.loads(response.content)
    return response.status_code, body
