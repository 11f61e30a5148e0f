"""What the operator's choices mean for every page."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from bookrec.lookups import site_of
from bookrec.web.requests import to_login

# The API answers for itself, with 401.
ALWAYS_OPEN = ("/accounts/", "/setup/", "/api/", "/healthz", "/robots.txt")


class Gate(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        if request.path.startswith(ALWAYS_OPEN) or request.user.is_authenticated:
            return None
        if not site_of(request).is_login_only:
            return None
        return to_login(request, request.get_full_path() if request.method == "GET" else "/")

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        is_page = response.status_code == 200 and "html" in response.get("Content-Type", "")
        if is_page and site_of(request).show_publisher_covers:
            response._csp_update = {"img-src": ["https:"]}  # type: ignore[attr-defined]
        return response
