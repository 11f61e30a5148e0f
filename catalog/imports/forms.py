from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from catalog.imports.models import DEFAULT_SOURCE, MAX_SCALE


class MultipleFileInput(forms.FileInput):
    allow_multiple_selected = True


class MultipleFileField(forms.FileField):
    widget = MultipleFileInput

    def clean(self, data: Any, initial: Any = None) -> list["UploadedFile[Any]"]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]


class ImportOptionsForm(forms.Form):
    """What the admin and the command both ask."""

    public_readers = forms.BooleanField(
        label="This is public data",
        required=False,
        help_text="Imported readers and their ratings can then be seen, under made-up names. "
        "Leave it off for your own borrowers or customers.",
    )
    source = forms.SlugField(
        required=False,
        max_length=50,
        help_text=f"A name for where the reader ids come from; {DEFAULT_SOURCE} if left empty. "
        "Reader 7 of one source is not reader 7 of another.",
    )
    scale = forms.IntegerField(
        label="Ratings are out of",
        required=False,
        min_value=1,
        max_value=MAX_SCALE,
        help_text="10 for Book-Crossing, if left empty. A rating of 0 means read, not scored.",
    )


class ImportForm(ImportOptionsForm):
    tables = MultipleFileField(
        label="Files", help_text="Books, users and ratings as CSV files or one zip, in any order."
    )
    show_covers = forms.BooleanField(
        label="Show publishers’ covers",
        required=False,
        help_text="Each cover is fetched from a third party, who learns what a reader looks at. "
        "Without them every book has a drawn cover.",
    )

    field_order = ["tables", "public_readers", "show_covers"]
