from allauth.account.adapter import get_adapter
from allauth.core import ratelimit
from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from bookrec.accounts import passwords
from bookrec.accounts.forms import NewPasswordForm
from catalog.readers.resets import reader_to_reset


class ForgottenForm(forms.Form):
    login = forms.CharField(label="Username or email", max_length=254)


def forgotten(request: HttpRequest) -> HttpResponse:
    form = ForgottenForm(request.POST or None)
    if not (settings.CAN_EMAIL and form.is_valid()):
        context = {"form": form, "refusal": not settings.CAN_EMAIL and passwords.NO_EMAIL}
        return render(request, "account/forgotten.html", context)
    login = form.cleaned_data["login"].lower()
    if not ratelimit.consume(request, action="reset_password", key=login):
        return render(request, "429.html", status=429)
    passwords.ask_for_reset(login)
    messages.success(request, "If that account has an email address, a link is on its way to it.")
    return redirect("account_login")


@never_cache
def new_password(request: HttpRequest, token: str) -> HttpResponse:
    reader = reader_to_reset(token)
    if reader is None:
        return render(request, "account/new_password.html", status=404)
    form = NewPasswordForm(request.POST or None, reader)
    if not form.is_valid():
        return render(request, "account/new_password.html", {"form": form})
    get_adapter().reset_password(reader, form.cleaned_data["password"])
    messages.success(request, "Your password is set. Log in with it.")
    return redirect("account_login")
