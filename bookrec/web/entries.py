"""All that a reader keeps about one book, in one form."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render

from bookrec import lookups
from bookrec.web.requests import ReaderRequest, in_turn, return_address
from bookrec.web.tags import stars
from catalog.books.models import Book
from catalog.collections import writes as collection_writes
from catalog.ratings import writes
from catalog.ratings.models import MAX_SCORE, Rating, Shelf
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility


class EntryForm(forms.ModelForm[Rating]):
    shelf = forms.ChoiceField(
        choices=[("", "None"), *Shelf.choices], required=False, widget=forms.RadioSelect
    )
    score = forms.TypedChoiceField(
        label="Rating",
        choices=[("", "None"), *((score, stars(score)) for score in range(MAX_SCORE, 0, -1))],
        coerce=int,
        empty_value=None,
        required=False,
    )
    collections = forms.TypedMultipleChoiceField(
        coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )
    new_collection = forms.CharField(
        label="Add it to a new collection, named", max_length=120, required=False
    )

    field_order = ["shelf", "score", "collections", "new_collection"]

    class Meta:
        model = Rating
        fields = ["started_on", "finished_on", "review", "has_spoilers", "note", "is_private"]
        labels = {
            "has_spoilers": "My review has spoilers",
            "note": "Private note",
            "is_private": "Keep this book, my rating and my review to myself",
        }
        widgets = {
            **dict.fromkeys(
                ["started_on", "finished_on"], forms.DateInput({"type": "date"}, "%Y-%m-%d")
            ),
            "review": forms.Textarea({"rows": 5}),
            "note": forms.Textarea({"rows": 2}),
        }

    def __init__(self, data: Any, reader: Reader, book: Book) -> None:
        self.reader, self.book = reader, book
        entry = Rating.objects.of(reader).filter(book=book).first()
        self.holding = set(reader.collections.filter(items__book=book).values_list("id", flat=True))
        initial: dict[str, Any] = {
            "shelf": entry.shelf if entry else "",
            "collections": list(self.holding),
        }
        initial["score"] = entry and entry.score
        super().__init__(data, instance=entry, initial=initial, label_suffix="")
        self.mine = {each.id: each for each in reader.collections.order_by("title")}
        collections, shelf = self.fields["collections"], self.fields["shelf"]
        assert isinstance(collections, forms.ChoiceField) and isinstance(shelf, forms.ChoiceField)
        collections.choices = [(pk, each.title) for pk, each in self.mine.items()]
        if entry:
            shelf.choices, shelf.required = Shelf.choices, True
        if not self.mine:
            del self.fields["collections"]

    def clean(self) -> None:
        super().clean()
        data = self.cleaned_data
        if data.get("shelf") == "" and any(map(data.get, ("score", "review", "finished_on"))):
            data["shelf"] = Shelf.READ
        # A note alone must not tell followers that the book was read.
        if not data.get("shelf") and any(map(data.get, self.Meta.fields)):
            self.add_error("shelf", "Choose a shelf for this entry.")

    @transaction.atomic
    def apply(self) -> None:
        changes = dict(self.cleaned_data)
        wanted, title = set(changes.pop("collections", ())), changes.pop("new_collection")
        # A field that was left alone must not count as newer than a change made offline.
        edited = {name: changes[name] for name in self.changed_data if name in changes}
        if changes["shelf"] and edited:
            writes.update_entry(self.reader, self.book, **edited)
        for pk in self.holding - wanted:
            collection_writes.remove_book(self.mine[pk], self.book)
        added = [self.mine[pk] for pk in wanted - self.holding]
        if title:
            visibility = Visibility.PRIVATE if changes["is_private"] else None
            added.append(collection_writes.create_collection(self.reader, title, "", visibility))
        for collection in added:
            collection_writes.put_book(collection, self.book)


@login_required
@in_turn
def entry(request: ReaderRequest, book_id: int) -> HttpResponse:
    book = lookups.book(request.user, book_id)
    back = return_address(request, book.get_absolute_url())
    if "remove" in request.POST:
        writes.remove_entry(request.user, book)
        return redirect(back)
    form = EntryForm(request.POST or None, request.user, book)
    if form.is_valid():
        try:
            form.apply()
            messages.success(request, f"Your changes to “{book.title}” are saved.")
            return redirect(back)
        except ValidationError as refusal:
            form.add_error(None, refusal)
    return render(
        request, "pages/entry.html", {"book": book, "form": form, "redirect_field_value": back}
    )
