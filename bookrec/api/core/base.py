"""The base classes of the API's views."""

from typing import Any

from django.http.response import HttpResponseBase
from rest_framework.exceptions import NotAuthenticated
from rest_framework.permissions import SAFE_METHODS, AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from bookrec.api.core.retries import answer_once
from bookrec.presenters.lookups import site_of
from catalog.readers.models import Device, Reader


class ApiView(APIView):
    """Needs a login. Its writes take `Idempotency-Key` and `Made-At`.

    A method returns a Struct for 200 or None for 204, and the schema follows its return type.
    For any other status, it returns a Response and describes that with `extend_schema`.
    """

    # Not for writes that are slow or that carry secrets.
    keeps_receipts = True
    # Not for a write that is slow, takes its own lock and is safe to repeat.
    needs_lock = True
    # Whether it refuses visitors on a site that is for members only.
    obeys_members_only = True

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.user.is_anonymous and self.obeys_members_only and site_of(request).is_login_only:
            raise NotAuthenticated("This site is for members only. Log in.")
        is_write = request.method not in SAFE_METHODS and request.method in self.allowed_methods
        if is_write and self.keeps_receipts:
            verb = str(request.method).lower()
            method = getattr(self, verb)

            def write() -> Any:
                return _as_response(method(request, *args, **kwargs))

            setattr(self, verb, lambda *_, **__: answer_once(request, write, self.needs_lock))

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response = _as_response(response)
        response.setdefault("Cache-Control", "private, no-cache")
        response["Vary"] = "Authorization"
        return super().finalize_response(request, response, *args, **kwargs)


class PublicView(ApiView):
    """Visitors may use it too."""

    permission_classes = [AllowAny]


class TokenRequest(Request):
    """A request with a valid token, as a view that needs a login receives it."""

    user: Reader
    auth: Device


def _as_response(returned: object) -> HttpResponseBase:
    if isinstance(returned, HttpResponseBase):
        return returned
    return Response(returned, 204 if returned is None else 200)
