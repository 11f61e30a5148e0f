from typing import Any

from allauth.account.views import PasswordChangeView
from allauth.decorators import rate_limit
from django import forms
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.contrib.humanize.templatetags.humanize import intcomma
from django.forms.utils import flatatt
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import ngettext

from bookrec.accounts.forms import ConfirmationForm, EmailForm, visibility_field
from bookrec.web.decorators import errors_as_messages, with_reader_lock
from bookrec.web.editing import NOTHING_CHANGED, EditForm
from bookrec.web.requests import LoggedInRequest, whole_number
from catalog.collections.writes import close_collections
from catalog.readers import hints, writes
from catalog.readers.visibility import Visibility
from catalog.workflows import erasing


class LongSelect(forms.Select):
    """Django's renders a template for each option."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        rows = ((key, " selected" if key == value else "", label) for key, label in self.choices)
        options = format_html_join("", '<option value="{}"{}>{}</option>', rows)
        return format_html("<select{}>{}</select>", flatatt({"name": name, **attrs}), options)


class ProfileForm(EditForm):
    visibility = visibility_field(required=True)
    age_band = forms.ChoiceField(
        required=False,
        choices=[("", "Rather not say"), *((band, band.capitalize()) for band in hints.AGE_BANDS)],
        help_text="This and your country are optional hints for your recommendations. Nobody "
        "sees them, and they count only where many readers share them.",
    )
    country = forms.ChoiceField(
        widget=LongSelect,
        required=False,
        choices=lambda: [("", "Rather not say"), *hints.country_names().items()],
    )


@login_required
@with_reader_lock
def account(request: LoggedInRequest) -> HttpResponse:
    reader = request.user
    if "close" in request.POST:
        close_collections(reader)
        messages.success(request, "Your collections are closed.")
        return redirect("account")
    saved = {name: getattr(reader, name) for name in ProfileForm.base_fields}
    form = ProfileForm(request.POST or None, initial=saved)
    if form.is_valid():
        writes.update_profile(reader, **form.changes)
        messages.success(request, "Saved." if form.changes else NOTHING_CHANGED)
        if form.changes.get("visibility") == Visibility.PUBLIC:
            _announce_unapproved(request)
        return redirect("account")
    open_collections = None
    if reader.visibility == Visibility.PRIVATE:
        open_collections = reader.collections.visible_to(None).latest_first()
    context = {"form": form, "open_collections": open_collections}
    return render(request, "pages/account.html", context)


def _announce_unapproved(request: LoggedInRequest) -> None:
    if count := request.user.followers.filter(is_approved=False).count():
        news = ngettext(
            "%s reader whom you have not approved can now follow you.",
            "%s readers whom you have not approved can now follow you.",
            count,
        )
        advice = "They see what everyone sees, and will wait for approval again if you switch back."
        messages.info(request, f"{news % intcomma(count)} {advice}")


@login_required
def devices(request: LoggedInRequest) -> HttpResponse:
    if request.method == "POST":
        if device_id := whole_number(request.POST.get("device")):
            writes.revoke_device(request.user, device_id)
        return redirect("devices")
    return render(request, "pages/devices.html", {"devices": request.user.logged_in_devices()})


@login_required
@rate_limit(action="change_password")  # type: ignore[untyped-decorator]
def email(request: LoggedInRequest) -> HttpResponse:
    form = EmailForm(request.POST or None, request.user, initial={"email": request.user.email})
    if not form.is_valid():
        return render(request, "account/email.html", {"form": form})
    writes.set_email(request.user, form.cleaned_data["email"])
    messages.success(request, "Saved.")
    return redirect("account")


@login_required
@rate_limit(action="change_password")  # type: ignore[untyped-decorator]
def delete_account(request: LoggedInRequest) -> HttpResponse:
    form = ConfirmationForm(request.POST or None, request.user)
    if form.is_valid():
        with errors_as_messages(request):
            erasing.delete_account(request.user)
            logout(request)
            messages.success(request, "Your account is deleted, with all that was in it.")
            return redirect("home")
    return render(request, "account/delete.html", {"form": form})


@login_required
def change_password(request: LoggedInRequest) -> HttpResponse:
    if not request.user.has_usable_password():
        return redirect("account_reset_password")
    view = PasswordChangeView.as_view(success_url=reverse("account"))
    return view(request)  # type: ignore[no-any-return]
