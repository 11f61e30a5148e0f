"""Making, editing and deleting a collection."""

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render

from bookrec import lookups
from bookrec.web.requests import (
    ReaderRequest,
    explaining_refusals,
    in_turn,
)
from catalog.collections import writes
from catalog.collections.models import Collection
from catalog.readers.visibility import Visibility


class CollectionForm(forms.ModelForm[Collection]):
    visibility = forms.ChoiceField(
        label="Who may see it", choices=Visibility.choices, widget=forms.RadioSelect
    )

    class Meta:
        model = Collection
        fields = ["title", "description", "visibility"]
        widgets = {"description": forms.Textarea({"rows": 3})}


@login_required
@in_turn
def edit(request: ReaderRequest, collection_id: int | None = None) -> HttpResponse:
    found = None if collection_id is None else lookups.own_collection(request.user, collection_id)
    if found and "delete" in request.POST:
        writes.delete_collection(found)
        return redirect("collections")
    initial = {} if found else {"visibility": request.user.visibility}
    form = CollectionForm(request.POST or None, instance=found, initial=initial)
    if form.is_valid():
        with explaining_refusals(request):
            if found:
                writes.describe(
                    found, **{name: form.cleaned_data[name] for name in form.changed_data}
                )
            return redirect(found or writes.create_collection(request.user, **form.cleaned_data))
    return render(request, "pages/collection_form.html", {"form": form, "collection": found})
