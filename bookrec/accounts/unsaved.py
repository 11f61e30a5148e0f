"""Forms that were sent after their login had ended.

Every form names the account that it was drawn for. One that arrives without that account's login
waits in the browser's session, and is shown to that account alone, which may then send it again.
"""

import secrets
from typing import TypedDict

from django import template
from django.core import signing
from django.http import HttpRequest
from django.middleware.csrf import get_token
from django.utils.html import format_html

register = template.Library()

OWNER_FIELD, KEY_FIELD = "_drawn_for", "_unsaved"
SESSION_KEY = "unsaved_forms"
VISITOR = 0
MOST_KEPT = 10


class UnsavedForm(TypedDict):
    key: str
    owner: int
    action: str
    page: str
    fields: list[tuple[str, str]]
    # Only the names of the fields. The files have to be chosen again.
    files: list[str]


def csrf_input(request: HttpRequest) -> str:
    """The hidden fields of a form: Django's token, and the account that it was drawn for."""
    owner = signing.Signer(salt=OWNER_FIELD).sign(str(request.user.pk or VISITOR))
    field = '<input type="hidden" name="{}" value="{}">'
    token = format_html(field, "csrfmiddlewaretoken", get_token(request))
    return token + format_html(field, OWNER_FIELD, owner)


@register.simple_tag(takes_context=True)
def csrf_token(context: template.RequestContext) -> str:
    """Replaces Django's tag in the admin, so that none of its forms can leave the account out."""
    return csrf_input(context.request)


def owner_of(request: HttpRequest) -> int | None:
    """The id of the account that the form was drawn for, VISITOR, or None if it does not say."""
    try:
        return int(signing.Signer(salt=OWNER_FIELD).unsign(request.POST.get(OWNER_FIELD, "")))
    except signing.BadSignature:
        return None


def keep(request: HttpRequest, owner: int, page: str) -> None:
    fields = [
        (name, value)
        for name, values in request.POST.lists()
        for value in values
        if name not in ("csrfmiddlewaretoken", OWNER_FIELD, KEY_FIELD) and "password" not in name
    ]
    form = UnsavedForm(
        key=secrets.token_hex(8),
        owner=owner,
        action=request.get_full_path(),
        page=page,
        fields=fields,
        files=list(request.FILES),
    )
    others = [each for each in _all(request) if not _is_repeat(each, form)]
    request.session[SESSION_KEY] = [*others, form][-MOST_KEPT:]


def _is_repeat(kept: UnsavedForm, new: UnsavedForm) -> bool:
    # The session stores a pair as a list.
    has_same_fields = list(map(tuple, kept["fields"])) == new["fields"]
    return has_same_fields and (kept["owner"], kept["action"]) == (new["owner"], new["action"])


def forget(request: HttpRequest) -> None:
    """Let go of the kept form that this request sends again, or discards."""
    if key := request.POST.get(KEY_FIELD):
        request.session[SESSION_KEY] = [each for each in _all(request) if each["key"] != key]


def own(request: HttpRequest) -> list[UnsavedForm]:
    return [each for each in _all(request) if each["owner"] == request.user.pk]


def of_others(request: HttpRequest) -> list[UnsavedForm]:
    return [each for each in _all(request) if each["owner"] != request.user.pk]


def _all(request: HttpRequest) -> list[UnsavedForm]:
    forms: list[UnsavedForm] = request.session.get(SESSION_KEY, [])
    return forms
