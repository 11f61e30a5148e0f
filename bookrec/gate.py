"""What the operator's choices mean for every page."""

from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from bookrec.lookups import site_of

# The API answers for itself, with 401.
ALWAYS_OPEN = ("/accounts/", "/setup/", "/api/", "/healthz", "/robots.txt")


class Gate(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        if request.path.startswith(ALWAYS_OPEN) or request.user.is_authenticated:
            return None
        return (
            redirect_to_login(request.get_full_path()) if site_of(request).is_login_only else None
        )

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        is_page = response.status_code == 200 and "html" in response.get("Content-Type", "")
        if is_page and site_of(request).show_publisher_covers:
            response._csp_update = {"img-src": ["https:"]}  # type: ignore[attr-defined]
        return response
