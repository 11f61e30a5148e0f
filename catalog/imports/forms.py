from collections.abc import Iterator
from typing import Any, NamedTuple

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.forms import BoundField

from catalog.imports.formats import registry
from catalog.imports.formats.base import RAW
from catalog.imports.formats.columns import LOANS, TO_READ
from catalog.imports.models import MAX_SCALE, Import, without_options
from catalog.imports.questions import Questions, questions_about, unanswered
from catalog.imports.reading.files import open_parts, read_import, recognise_as_stated
from catalog.imports.reading.layout import decode_lines
from catalog.imports.reading.recognition import NotATable, RecognisedFile
from catalog.imports.unmatched import find_unmatched
from catalog.jobs.progress import Progress
from catalog.jobs.queue import JobError

PREVIEW_ROWS = 5


class MultipleFileInput(forms.FileInput):
    allow_multiple_selected = True


class MultipleFileField(forms.FileField):
    widget = MultipleFileInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile[Any]]:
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
        help_text="A name for where the reader ids come from. Reader 7 of one source is not "
        "reader 7 of another. If left empty, it is the name of the files’ format: "
        f"{', '.join(each.name for each in registry.formats())}.",
    )
    scale = forms.IntegerField(
        label="Ratings are out of",
        required=False,
        min_value=1,
        max_value=MAX_SCALE,
        help_text="Leave it empty for a published data set, whose scale is known. "
        "A rating of 0 means read, not scored.",
    )
    unrated = forms.ChoiceField(
        label="Rows in a table with no ratings are",
        required=False,
        choices=[("", "—"), (LOANS, "Loans or purchases"), (TO_READ, "Books to read")],
    )

    complete = forms.BooleanField(
        label="These files are the source’s whole catalog",
        required=False,
        help_text="The source’s other books are withdrawn: they leave search and lists, and stay "
        "on readers’ shelves.",
    )

    background = forms.BooleanField(
        label="Use it only as background",
        required=False,
        help_text="It informs the recommendations of the books that this site has, and adds no "
        "book, reader or rating that anyone sees.",
    )

    def clean_background(self) -> bool:
        is_background = bool(self.cleaned_data["background"])
        if is_background and self.cleaned_data.get("complete"):
            raise forms.ValidationError("A background is no catalog, so it cannot be a whole one.")
        return is_background

    def clean_source(self) -> str:
        return str(self.cleaned_data["source"]).lower()


class ImportFilesForm(forms.Form):
    tables = MultipleFileField(
        label="Files",
        help_text="Books, readers, ratings or loans, in any order: CSV, .xlsx, .gz or .zip. "
        "You will see what was recognised before anything is imported.",
    )


class FilePreview(NamedTuple):
    name: str
    kinds: list[str]
    # Each column's header, and the choice of what it holds.
    columns: list[tuple[str, BoundField]]
    rows: list[list[str]]
    left_out: list[str]


class ImportPreviewForm(ImportOptionsForm):
    """What was recognised in an upload, for the operator to correct."""

    show_covers = forms.BooleanField(
        label="Show publishers’ covers",
        required=False,
        help_text="This server fetches each cover once, from a third party, and then serves it. "
        "Without them every book has a drawn cover.",
    )
    field_order = ["public_readers", "show_covers"]

    def __init__(self, data: Any, job: Import, show_covers: bool) -> None:
        super().__init__(data, initial=job.payload | {"show_covers": show_covers})
        self.payload = job.payload
        self._readings, self.left_out_files = readings_of(job.payload)
        # What the job stopped to ask, until the choices change.
        self.questions = _for_page(job.questions)
        if not any(reading.is_unrated or not reading.kinds for reading in self._readings.values()):
            del self.fields["unrated"]
        self.options = [self[name] for name in self.fields]
        for file, reading in self._readings.items():
            held = {at: column for column, at in reading.columns.items()}
            for at, header in enumerate(reading.layout.header):
                choices = [("", "Leave out"), *registry.labels().items()]
                if held.get(at, "").startswith(RAW) and reading.own_format:
                    choices.insert(1, (held[at], f"Used: {reading.own_format.name}"))
                self.fields[f"column-{file}-{at}"] = forms.ChoiceField(
                    choices=choices,
                    required=False,
                    initial=held.get(at),
                    widget=forms.Select({"aria-label": f"What {header or at + 1} holds"}),
                )

    def previews(self) -> Iterator[FilePreview]:
        for file, recognised in self._readings.items():
            reading = recognised.restated(self._chosen(file))
            kinds = [each.name.replace("_", " ") for each in reading.kinds]
            if reading.is_unrated:
                kinds[-1] = reading.unrated_kind or "readers’ books with no ratings"
            header = reading.layout.header
            columns = [(name, self[f"column-{file}-{at}"]) for at, name in enumerate(header)]
            rows = reading.sample[:PREVIEW_ROWS]
            yield FilePreview(reading.name, kinds, columns, rows, reading.left_out_columns)

    def _chosen(self, file: int) -> dict[int, str]:
        """What was sent for each of a file's columns, by its position from 0."""
        data = getattr(self, "cleaned_data", {})
        names = (f"column-{file}-{at}" for at in range(len(self._readings[file].layout.header)))
        return {
            at: data[name] for at, name in enumerate(names) if name in self.data and name in data
        }

    def clean(self) -> None:
        data = self.cleaned_data
        self.questions = {}
        if self.errors:
            return
        columns = dict(self.payload["columns"])
        for file, reading in self._readings.items():
            chosen = self._chosen(file)
            used = [column for column in chosen.values() if column]
            if len(used) > len(set(used)):
                raise forms.ValidationError(f"{reading.name} has two columns that hold the same.")
            if chosen:
                columns[str(file)] = {str(at + 1): column for at, column in chosen.items()}
        self.payload = self.payload | {"columns": columns}
        self.payload |= {name: data[name] for name in ImportOptionsForm.base_fields if name in data}
        # The button that says yes carries the keys of the questions that its page showed.
        answered = [*self.payload.get("answered", ()), *self.data.get("answered", "").splitlines()]
        self.payload["answered"] = answered
        try:
            contents = read_import(self.payload, Progress(), heads_only=True)
            is_matched = contents.is_whole and not data["background"]
            unmatched = find_unmatched(contents) if is_matched else []
            questions = questions_about(contents, unmatched, self.payload)
        except JobError as refusal:
            raise forms.ValidationError(without_options(str(refusal))) from None
        if unanswered(questions, self.payload):
            self.questions = _for_page(questions)


def readings_of(payload: dict[str, Any]) -> tuple[dict[int, RecognisedFile], list[str]]:
    """The tables, by position among the upload's parts, and the names of all that is no table."""
    readings, others = {}, list(payload.get("unopened", ()))
    with open_parts(payload["files"]) as parts:
        for at, part in enumerate(parts):
            others += part.unopened
            try:
                readings[at] = recognise_as_stated(
                    part.name, decode_lines(part.head(), part.encoding), at, payload
                )
            except NotATable:
                if not part.is_optional:
                    raise
                others.append(part.name)
    return readings, others


def _for_page(questions: Questions) -> Questions:
    return {key: without_options(text) for key, text in questions.items()}
