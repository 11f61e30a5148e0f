"""What holds for every page: the operator's choices, and what begins and ends with a login."""

from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.cache import patch_cache_control
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import trigger_client_event

from bookrec.accounts import logins, unsaved
from bookrec.presenters.lookups import site_of
from bookrec.web.requests import is_htmx, referring_page, to_login
from bookrec.web.unsaved import LOGIN_PATHS, set_aside

# They know nothing of a browser's login. The API answers for itself, with 401.
SESSIONLESS_PATHS = ("/api/", "/covers/", "/healthz", "/robots.txt")


class AccessMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        if request.path.startswith(LOGIN_PATHS + SESSIONLESS_PATHS):
            return None
        if request.method == "POST":
            owner = unsaved.owner_of(request)
            if owner and owner != request.user.pk:
                return set_aside(request, owner)
        if request.user.is_authenticated:
            # A page that polls would otherwise keep a deserted computer logged in.
            if not _is_in_background(request):
                logins.note_activity(request)
        elif site_of(request).is_login_only:
            return redirect_to_login(request.get_full_path())
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if request.path.startswith(SESSIONLESS_PATHS):
            return response
        if request.method == "POST" and response.status_code < 400:
            unsaved.forget(request)
        # A view that has not looked at the session has shown nothing of the reader's.
        if request.session.accessed and request.user.is_authenticated:
            # Otherwise Back shows the page from the browser's cache, after logging out too.
            patch_cache_control(response, private=True, no_store=True)
        elif _asks_for_login(response):
            return _fitting_login(request, response)
        return response


def _is_in_background(request: HttpRequest) -> bool:
    return request.method == "GET" and is_htmx(request)


def _asks_for_login(response: HttpResponse) -> bool:
    path, has_next, _ = response.get("Location", "").partition("?next=")
    return bool(has_next) and path in (reverse("account_login"), reverse("admin:login"))


def _fitting_login(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """A redirect that comes back to the same address suits only a page that was opened."""
    if _is_in_background(request):
        # The page stays as it is, with whatever is being typed into it.
        return trigger_client_event(HttpResponse(status=204), "loggedOut")
    # A form that was set aside already has its way back.
    if request.method == "POST" and not unsaved.owner_of(request):
        return to_login(request, referring_page(request))
    return response
