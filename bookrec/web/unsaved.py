"""What happens to a form that was sent after its login had ended."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views import csrf

from bookrec.accounts import unsaved
from bookrec.web.editing import OPENED
from bookrec.web.requests import (
    LoggedInRequest,
    is_from_this_site,
    redirect_whole_page,
    referring_page,
    return_address,
    to_login,
)

# Their forms hold little but passwords, and mean something else after another login.
LOGIN_PATHS = ("/accounts/", "/setup/")
LOGGED_OUT = "You were logged out, so that is not saved yet. Log in, and you can send it again."
ANOTHERS = "That form was opened under another account, and waits for that account to log in here."
EXPIRED = "That page was out of date, so nothing was saved. Try again."


def set_aside(request: HttpRequest, owner: int) -> HttpResponse:
    """Keep the form that was sent, and lead its owner to it."""
    # Read first, because that empties a session whose password has changed.
    reader_id, page = request.user.pk, referring_page(request)
    unsaved.keep(request, owner, page)
    if reader_id is None:
        messages.warning(request, LOGGED_OUT)
        return to_login(request, reverse("unsaved"))
    return redirect_whole_page(request, reverse("unsaved"))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Logging in changes the CSRF token, so this is also where a form from before that arrives."""
    if request.method != "POST" or not is_from_this_site(request):
        return csrf.csrf_failure(request, reason)
    owner = unsaved.owner_of(request)
    if owner == unsaved.VISITOR:
        owner = request.user.pk
    is_login_page = request.path.startswith(LOGIN_PATHS)
    if owner and not is_login_page:
        return set_aside(request, owner)
    if not request.COOKIES:
        return csrf.csrf_failure(request, reason)
    messages.warning(request, EXPIRED)
    back = request.get_full_path() if is_login_page else referring_page(request)
    return redirect_whole_page(request, back)


@login_required
def unsaved_forms(request: LoggedInRequest) -> HttpResponse:
    if request.method == "POST":
        unsaved.forget(request)
        return redirect(return_address(request, reverse("home")))
    forms = unsaved.own(request)
    if not forms:
        if unsaved.of_others(request):
            messages.warning(request, ANOTHERS)
        return redirect("home")
    shown = [(form, _readable(form)) for form in forms]
    return render(request, "account/unsaved.html", {"forms": shown})


def _readable(form: unsaved.UnsavedForm) -> list[tuple[str, str]]:
    return [
        (name.replace("_", " ").strip(), value)
        for name, value in form["fields"]
        if value and name not in ("next", OPENED) and not name.startswith(("_", "initial-"))
    ]
