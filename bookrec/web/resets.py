"""Django's password-reset views, with our links, limits and mail."""

from typing import Any

from allauth.account.adapter import get_adapter
from allauth.core import ratelimit
from django import forms
from django.conf import settings
from django.contrib.auth import views
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse_lazy

from bookrec.accounts import passwords
from bookrec.accounts.forms import NewPasswordForm
from catalog.readers.models import Reader
from catalog.readers.resets import reader_to_reset


class ForgottenPasswordForm(forms.Form):
    login = forms.CharField(label="Username or email", max_length=254)

    def save(self, **mail_options: Any) -> None:
        passwords.ask_for_reset(self.cleaned_data["login"])


class ForgottenPasswordView(SuccessMessageMixin[Any], views.PasswordResetView):
    form_class = ForgottenPasswordForm  # type: ignore[assignment]
    template_name = "account/forgotten.html"
    extra_context = {"no_email_advice": passwords.NO_EMAIL}
    success_url = reverse_lazy("account_login")
    success_message = "If that account has an email address, a link is on its way to it."

    def form_valid(self, form: Any) -> HttpResponse:
        if not settings.CAN_EMAIL:
            return self.form_invalid(form)
        login = form.cleaned_data["login"].lower()
        if not ratelimit.consume(self.request, action="reset_password", key=login):
            return render(self.request, "429.html", status=429)
        return super().form_valid(form)


class ResetPasswordForm(NewPasswordForm):
    def __init__(self, user: Reader, data: Any = None, **options: Any) -> None:
        super().__init__(data, user)

    def save(self) -> None:
        get_adapter().reset_password(self.reader, self.cleaned_data["password"])


class NewPasswordView(SuccessMessageMixin[Any], views.PasswordResetConfirmView):
    form_class = ResetPasswordForm  # type: ignore[assignment]
    template_name = "account/new_password.html"
    success_url = reverse_lazy("account_login")
    success_message = "Your password is set. Log in with it."

    def get_user(self, uidb64: str) -> Reader | None:
        return reader_to_reset(self.kwargs["token"])

    def dispatch(self, request: HttpRequest, token: str) -> HttpResponseBase:
        # Django would store the key and redirect. The form stays at the link instead, so that
        # it lasts as long as the link does, and not only as long as the session.
        reader_id, _, key = token.partition("-")
        if self.get_user(reader_id):
            request.session[views.INTERNAL_RESET_SESSION_TOKEN] = key
        response = super().dispatch(request, uidb64=reader_id, token=self.reset_url_token)
        if not self.validlink:
            response.status_code = 404
        return response
