"""The forms that make, change, rate and save a collection."""

from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.forms import model_to_dict
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from bookrec.presenters import lookups
from bookrec.presenters.cards import make_collection_cards
from bookrec.web.decorators import errors_as_messages, with_reader_lock
from bookrec.web.editing import EditForm
from bookrec.web.ratings import SCORES
from bookrec.web.requests import (
    LoggedInRequest,
    is_htmx,
    return_address,
    whole_number,
)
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


@require_POST
@login_required
@with_reader_lock
def arrange(request: LoggedInRequest, collection_id: int, book_id: int) -> HttpResponse:
    """Add a book, move it to a position, or remove it."""
    found = lookups.own_collection(request.user, collection_id)
    book = lookups.book(request.user, book_id)
    if "remove" in request.POST:
        writes.remove_book(found, book)
    else:
        with errors_as_messages(request):
            writes.put_book(found, book, whole_number(request.POST.get("position"), digits=9))
    return redirect(return_address(request, found.get_absolute_url()))


@require_POST
@login_required
@with_reader_lock
def rate_or_save(request: LoggedInRequest, collection_id: int) -> HttpResponse:
    found = lookups.visible_collection(request.user, collection_id)
    try:
        if "save" in request.POST:
            writes.set_saved(request.user, found, request.POST["save"] == "yes")
        elif (choice := request.POST.get("score")) in (*SCORES, "clear"):
            writes.rate_collection(request.user, found, SCORES.get(choice))
        else:
            raise Http404
    except ValidationError:
        raise Http404("Its owner has just deleted it.") from None
    if not is_htmx(request):
        return redirect(found)
    [[card]] = make_collection_cards(request.user, [found])
    return render(request, "htmx/collection_rated.html", {"card": card})
