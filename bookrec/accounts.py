"""Signing up and logging in, for pages and API alike."""

from typing import Any

from allauth.account import forms as allauth_forms
from allauth.account.adapter import DefaultAccountAdapter
from django import forms
from django.http import HttpRequest

from catalog.readers import writes
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def set_password(self, user: Reader, password: str) -> None:
        writes.set_password(user, password)

    def add_message(self, request: HttpRequest, level: int, *args: Any, **kwargs: Any) -> None:
        template = args[0] if args else kwargs.get("message_template", "")
        # The page itself shows who is logged in.
        if not template.endswith(("logged_in.txt", "logged_out.txt")):
            super().add_message(request, level, *args, **kwargs)


def visibility_field(required: bool) -> forms.ChoiceField:
    return forms.ChoiceField(
        label="Who may see my ratings",
        choices=Visibility.choices,
        initial=Visibility.FOLLOWERS,
        required=required,
        widget=forms.RadioSelect,
        help_text="Unless everyone may, your ratings count towards a book only unnamed, "
        "in groups of three or more.",
    )


class SignupForm(allauth_forms.SignupForm):  # type: ignore[misc]
    visibility = visibility_field(required=False)
    field_order = ["username", "password1", "visibility"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = "At least 8 characters, and not a common password."

    def custom_signup(self, request: HttpRequest, user: Reader) -> None:
        writes.set_visibility(user, self.cleaned_data["visibility"] or Visibility.FOLLOWERS)
