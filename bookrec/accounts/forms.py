"""Signing up and logging in, for pages and API alike."""

from typing import Any

from allauth.account import forms as allauth_forms
from allauth.account import views as allauth_views
from django import forms
from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.db import IntegrityError
from django.http import HttpRequest

from bookrec.accounts import logins
from catalog.readers import writes
from catalog.readers.models import Invitation, Reader
from catalog.readers.visibility import Visibility
from catalog.site.models import Site

PASSWORD_ADVICE = "At least 8 characters, and not a common password."


def visibility_field(required: bool) -> forms.ChoiceField:
    return forms.ChoiceField(
        label="Who may see my ratings",
        choices=Visibility.choices,
        initial=Visibility.FOLLOWERS,
        required=required,
        widget=forms.RadioSelect,
        help_text="Hidden ratings still help a book’s average, mixed with other people’s "
        "and never under your name.",
    )


def email_field() -> forms.EmailField:
    return forms.EmailField(
        label="Email (optional)",
        required=False,
        max_length=254,
        help_text="Nobody sees it. It is used only if you forget your password.",
    )


class LoginForm(allauth_forms.LoginForm):  # type: ignore[misc]
    remember = logins.remember_field()

    def login(self, request: HttpRequest, redirect_url: str | None = None) -> Any:
        response = super().login(request, redirect_url)
        logins.set_lifetime(request, self.cleaned_data["remember"])
        return response


class SignupForm(allauth_forms.SignupForm):  # type: ignore[misc]
    visibility = visibility_field(required=False)
    # Not named "email", which allauth would hold to be unique, and so give away who has joined.
    address = email_field()
    invitation = forms.CharField(
        max_length=300, help_text="This site is by invitation. The staff can give you a code."
    )
    remember = logins.remember_field()
    field_order = ["invitation", "username", "password1", "address", "visibility", "remember"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = PASSWORD_ADVICE
        if Site.load().signup != Site.Signup.INVITATION:
            # Nobody needs one here, but an invited account has standing from its first day.
            self.fields["invitation"].required = False
            self.fields["invitation"].help_text = ""
            if not (self.data.get("invitation") or self.initial.get("invitation")):
                del self.fields["invitation"]
        if not settings.CAN_EMAIL and not self.data.get("address"):
            del self.fields["address"]

    def clean_invitation(self) -> str:
        code: str = self.cleaned_data["invitation"].rpartition("=")[2]
        if Invitation.objects.usable(code).exists():
            return code
        if self.fields["invitation"].required:
            raise forms.ValidationError(writes.BAD_INVITATION)
        return ""

    def clean(self) -> Any:
        data = super().clean()
        if self.has_error("invitation"):
            # Only the invited may learn which names are taken.
            self.errors.pop("username", None)
        if not self.errors:
            # Hashing is slow on purpose, and must not hold up other writers.
            self.password_hash = make_password(data["password1"])
        return data


class SignupView(allauth_views.SignupView):  # type: ignore[misc]
    def get_initial(self) -> Any:
        return super().get_initial() | {"invitation": self.request.GET.get("invitation", "")}

    def form_valid(self, form: SignupForm) -> Any:
        try:
            response = super().form_valid(form)
        except forms.ValidationError, IntegrityError:
            form.add_error(None, "Somebody has just taken that name, or that invitation.")
            return self.form_invalid(form)
        logins.set_lifetime(self.request, form.cleaned_data["remember"])
        return response


class NewPasswordForm(forms.Form):
    password = forms.CharField(
        label="New password",
        strip=False,
        max_length=1000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=PASSWORD_ADVICE,
    )

    def __init__(self, data: Any, reader: Reader) -> None:
        super().__init__(data)
        self.reader = reader

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        validate_password(password, self.reader)
        return password


class ConfirmationForm(forms.Form):
    """For what somebody who only holds an unlocked device must not be able to do."""

    password = forms.CharField(
        label="Your password",
        strip=False,
        max_length=1000,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, data: Any, reader: Reader, **options: Any) -> None:
        super().__init__(data, **options)
        self.reader = reader

    def clean_password(self) -> None:
        if not self.reader.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.", "wrong")


class EmailForm(ConfirmationForm):
    email = email_field()
    field_order = ["email"]
