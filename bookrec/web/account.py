from allauth.account.views import PasswordChangeView
from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy

from bookrec.accounts import visibility_field
from bookrec.web.requests import ReaderRequest
from catalog.readers import writes


class PrivacyForm(forms.Form):
    visibility = visibility_field(required=True)


@login_required
def account(request: ReaderRequest) -> HttpResponse:
    form = PrivacyForm(request.POST or None, initial={"visibility": request.user.visibility})
    if form.is_valid():
        writes.set_visibility(request.user, form.cleaned_data["visibility"])
        messages.success(request, "Saved.")
        return redirect("account")
    return render(request, "pages/account.html", {"form": form})


change_password = PasswordChangeView.as_view(success_url=reverse_lazy("account"))
