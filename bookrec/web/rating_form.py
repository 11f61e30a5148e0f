"""All that a reader keeps about one book, in one form."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render

from bookrec.presenters import lookups
from bookrec.web.decorators import with_reader_lock
from bookrec.web.editing import NOTHING_CHANGED, EditForm
from bookrec.web.filters import stars
from bookrec.web.requests import LoggedInRequest, return_address
from catalog.books.models import Book
from catalog.collections import writes as collection_writes
from catalog.collections.queries import ids_holding
from catalog.ratings import writes
from catalog.ratings.models import MAX_SCORE, MAX_TEXT, NO_SHELF, Shelf
from catalog.ratings.queries import own_rating
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility

RATING_FIELDS = [
    "shelf",
    "score",
    "started_on",
    "finished_on",
    "review",
    "has_spoilers",
    "note",
    "is_private",
]


def _date_field() -> forms.DateField:
    return forms.DateField(required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))


def _text_field(label: str, rows: int) -> forms.CharField:
    widget = forms.Textarea({"rows": rows})
    return forms.CharField(label=label, max_length=MAX_TEXT, required=False, widget=widget)


class RatingForm(EditForm):
    # The choices never change, since after Back a browser restores them by position.
    shelf = forms.ChoiceField(
        choices=[(NO_SHELF, "None"), *Shelf.choices], required=False, widget=forms.RadioSelect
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
    started_on = _date_field()
    finished_on = _date_field()
    review = _text_field("Review", rows=5)
    has_spoilers = forms.BooleanField(label="My review has spoilers", required=False)
    note = _text_field("Private note", rows=2)
    is_private = forms.BooleanField(
        label="Keep this book, my rating and my review to myself", required=False
    )

    def __init__(self, data: Any, reader: Reader, book: Book) -> None:
        self.reader, self.book = reader, book
        self.rating = next(iter(own_rating(reader, book)), None)
        self.holding = set(ids_holding(reader.id, book))
        initial: dict[str, Any] = {"shelf": NO_SHELF, "collections": list(self.holding)}
        if self.rating:
            initial |= {name: getattr(self.rating, name) for name in RATING_FIELDS}
        super().__init__(data, initial=initial, label_suffix="")
        # The oldest first, so that a new one moves no other's box.
        self.mine = {each.id: each for each in reader.collections.order_by("id")}
        collections = self.fields["collections"]
        assert isinstance(collections, forms.ChoiceField)
        collections.choices = [(pk, each.title) for pk, each in self.mine.items()]
        if not self.mine:
            del self.fields["collections"]

    def hides_more(self, name: str, sent: Any) -> bool:
        return name == "is_private" and bool(sent)

    def clean(self) -> None:
        data = self.cleaned_data
        is_unshelved = "shelf" in self.changed_data and data.get("shelf") == NO_SHELF
        if is_unshelved and any(map(data.get, ["score", "review", "started_on", "finished_on"])):
            self.add_error("shelf", "A book with a rating, a review or dates needs a shelf.")

    @transaction.atomic
    def apply(self) -> None:
        # A field that was left alone must not count as newer than a change made offline.
        if edited := {name: value for name, value in self.changes.items() if name in RATING_FIELDS}:
            self.rating = writes.update_rating(self.reader, self.book, **edited)
            if self.rating.shelf == NO_SHELF and not self.rating.has_details:
                writes.delete_rating(self.reader, self.book)
        wanted = set(self.cleaned_data.get("collections", ()))
        for pk in self.holding - wanted:
            collection_writes.remove_book(self.mine[pk], self.book)
        for pk in wanted - self.holding:
            collection_writes.put_book(self.mine[pk], self.book)
        title = self.cleaned_data["new_collection"]
        # After a double tap on Save, a collection of that name holds the book already.
        if title and title not in {self.mine[pk].title for pk in wanted}:
            visibility = Visibility.PRIVATE if self.cleaned_data["is_private"] else None
            made = collection_writes.create_collection(self.reader, title, "", visibility)
            collection_writes.put_book(made, self.book)


@login_required
@with_reader_lock
def edit_rating(request: LoggedInRequest, book_id: int) -> HttpResponse:
    book = lookups.book(request.user, book_id)
    back = return_address(request, book.get_absolute_url())
    form = RatingForm(request.POST or None, request.user, book)
    if "remove" in request.POST:
        if form.rating and any(map(form.was_changed_elsewhere, ["review", "note"])):
            messages.error(request, "Not removed: its review or note has changed. Here it is now.")
            return redirect(request.get_full_path())
        writes.delete_rating(request.user, book)
        return redirect(back)
    if form.is_valid():
        try:
            form.apply()
        except ValidationError as refusal:
            form.add_error(None, refusal)
        else:
            messages.success(request, _outcome(form))
            return redirect(back)
    context = {"book": book, "form": form, "redirect_field_value": back}
    return render(request, "pages/rating_form.html", context)


def _outcome(form: RatingForm) -> str:
    if not form.changes:
        return NOTHING_CHANGED
    saved = f"Your changes to “{form.book.title}” are saved."
    if form.rating and form.rating.is_review_hidden:
        return f"{saved} The review stays hidden, since it has words that the staff hid."
    return saved
