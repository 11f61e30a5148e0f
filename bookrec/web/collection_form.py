"""Making, editing and deleting a collection."""

from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import redirect, render

from bookrec.presenters import lookups
from bookrec.web.editing import EditForm
from bookrec.web.requests import LoggedInRequest, errors_as_messages, with_reader_lock
from catalog.collections import writes
from catalog.collections.models import Collection
from catalog.readers.visibility import Visibility


class NewCollectionForm(forms.Form):
    title = Collection._meta.get_field("title").formfield()
    description = Collection._meta.get_field("description").formfield(
        widget=forms.Textarea({"rows": 3})
    )
    visibility = forms.ChoiceField(
        label="Who may see it", choices=Visibility.choices, widget=forms.RadioSelect
    )


class CollectionForm(EditForm, NewCollectionForm):
    def hides_more(self, name: str, sent: Any) -> bool:
        if name != "visibility" or sent not in Visibility.values:
            return False
        return Visibility.values.index(sent) > Visibility.values.index(self.initial[name])


@login_required
@with_reader_lock
def new(request: LoggedInRequest) -> HttpResponse:
    reader = request.user
    form = NewCollectionForm(request.POST or None, initial={"visibility": reader.visibility})
    if form.is_valid():
        # A double tap on Save has made it already.
        made = reader.collections.filter(items=None, **form.cleaned_data).first()
        with errors_as_messages(request):
            return redirect(made or writes.create_collection(reader, **form.cleaned_data))
    return render(request, "pages/collection_form.html", {"form": form, "collection": None})


@login_required
@with_reader_lock
def edit(request: LoggedInRequest, collection_id: int) -> HttpResponse:
    found = lookups.own_collection(request.user, collection_id)
    if "delete" in request.POST:
        writes.delete_collection(found)
        return redirect("collections")
    saved = model_to_dict(found, list(CollectionForm.base_fields))
    form = CollectionForm(request.POST or None, initial=saved)
    if form.is_valid():
        with errors_as_messages(request):
            if form.changes:
                writes.describe(found, **form.changes)
            return redirect(found)
    return render(request, "pages/collection_form.html", {"form": form, "collection": found})
