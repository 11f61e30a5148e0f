from allauth.account.views import PasswordChangeView
from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy

from bookrec.accounts import visibility_field
from bookrec.web.requests import ReaderRequest
from catalog.readers import hints, writes


class ProfileForm(forms.Form):
    visibility = visibility_field(required=True)
    age_band = forms.ChoiceField(
        required=False,
        choices=[("", "Rather not say"), *((band, band.capitalize()) for band in hints.AGE_BANDS)],
        help_text="This and your country are optional hints for your recommendations. Nobody "
        "sees them, and they count only where many readers share them.",
    )
    country = forms.ChoiceField(
        required=False, choices=lambda: [("", "Rather not say"), *hints.country_names().items()]
    )


@login_required
def account(request: ReaderRequest) -> HttpResponse:
    current = {name: getattr(request.user, name) for name in ProfileForm.base_fields}
    form = ProfileForm(request.POST or None, initial=current)
    if form.is_valid():
        writes.update_profile(request.user, **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect("account")
    return render(request, "pages/account.html", {"form": form})


change_password = PasswordChangeView.as_view(success_url=reverse_lazy("account"))
