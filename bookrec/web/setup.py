from django.contrib.auth import login
from django.contrib.auth.forms import BaseUserCreationForm
from django.forms import BooleanField
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from bookrec.accounts.forms import PASSWORD_ADVICE
from catalog.books.models import Book
from catalog.readers.models import Reader
from catalog.site.models import Site
from catalog.workflows.setup import create_first_administrator, is_setup_token
from recommender.text.choosing import OFFER, ask_to_install


class AdministratorForm(BaseUserCreationForm[Reader]):
    use_open_library = Site._meta.get_field("use_open_library").formfield()
    install_model = BooleanField(label="Install the text model", required=False, help_text=OFFER)

    class Meta:
        model = Reader
        fields = ["username"]


@never_cache
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not is_setup_token(token):
        raise Http404
    form = AdministratorForm(request.POST or None)
    form.fields["password1"].help_text = PASSWORD_ADVICE
    form.fields["password2"].help_text = ""
    if not form.is_valid():
        return render(request, "pages/setup.html", {"form": form})
    username, password = form.cleaned_data["username"], form.cleaned_data["password1"]
    administrator = create_first_administrator(
        token, username, password, form.cleaned_data["use_open_library"]
    )
    if administrator is None:
        raise Http404
    if form.cleaned_data["install_model"]:
        ask_to_install()
    login(request, administrator)
    return redirect("admin:index" if Book.objects.exists() else "admin:imports_import_add")
