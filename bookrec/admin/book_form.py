"""The form in which the staff edit a book."""

from typing import Any

from django import forms

from catalog.books.codes import is_genuine, normalise_code
from catalog.books.contributors import Contributor, parse_contributors
from catalog.books.languages import language_code
from catalog.books.models import MAX_NAME, MAX_PAGES, MAX_TITLE, Book, Role
from catalog.books.writes import StoredCredit, author_with, save_edited_book
from catalog.workflows.editing import change_isbns, check_isbns_are_free, save_credits

MOST_LINES = 1000

FIELDSETS: Any = [
    (None, {"fields": ["title", "other_titles", "author", "role", "contributors"]}),
    ("Contents", {"fields": ["series", "volume", "subjects", "audience", "description"]}),
    ("Publication", {"fields": ["isbns", "year", "pages", "language", "format"]}),
    ("Holdings", {"fields": ["call_number", "class_numbers", "is_available", "is_withdrawn"]}),
]


def _lines(text: str) -> list[str]:
    lines = list(dict.fromkeys(filter(None, map(str.strip, text.splitlines()))))
    if len(lines) > MOST_LINES:
        raise forms.ValidationError(f"Give at most {MOST_LINES:,} lines.")
    return lines


def _few_rows() -> forms.Textarea:
    return forms.Textarea({"rows": 4, "class": "vLargeTextField"})


class LinesField(forms.CharField):
    """A browser sends line breaks as CR LF, which is no change to the text."""

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.to_python(initial), data)


class BookForm(forms.ModelForm[Book]):
    role = forms.ChoiceField(
        choices=Role,
        required=False,
        help_text="What that person did. An anthology’s may be its editor.",
    )
    contributors = LinesField(
        label="Other contributors",
        required=False,
        widget=_few_rows(),
        help_text="One on each line, in order. Put any role but author in brackets, as in "
        f"“Ivo Marsh [translator]”. The roles are {', '.join(Role.values)}.",
    )
    isbns = LinesField(
        label="ISBNs",
        required=False,
        widget=_few_rows(),
        help_text="One on each line. Imported ratings come and go with their ISBN.",
    )
    language = forms.CharField(required=False, help_text="A name or a code, such as French or fr.")
    pages = forms.IntegerField(required=False, min_value=1, max_value=MAX_PAGES)

    class Meta:
        field_classes = dict.fromkeys(["other_titles", "description"], LinesField)
        one_line = forms.TextInput({"class": "vLargeTextField"})
        widgets = dict.fromkeys(["title", "series", "subjects", "class_numbers"], one_line) | {
            "other_titles": _few_rows()
        }
        help_texts = {
            "subjects": "Separated by semicolons. Two hyphens set off a subdivision.",
            "is_available": "Imports keep this current until you choose. Unknown hands it back.",
            "is_withdrawn": "It leaves search and lists, and stays on readers’ shelves.",
        }

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        book = self.instance
        stored = list(book.contributions.select_related("author")) if book.pk else []
        # A line that is left as it was keeps its person, even one who has been renamed.
        self.credited = {
            each.author.name + ("" if each.role == Role.AUTHOR else f" [{each.role}]"): each
            for each in stored[1:]
        }
        self.codes = [each.code for each in book.editions.printed()] if book.pk else []
        self.initial = {
            **self.initial,
            "role": stored[0].role if stored else Role.AUTHOR.value,
            "contributors": "\n".join(self.credited),
            "isbns": "\n".join(self.codes),
        }
        # The page sends back what it showed, so that one left open undoes no later change.
        for name, field in self.fields.items():
            field.show_hidden_initial = self.is_sent_back(name)
        if book.is_added:
            self.initial["isbns"] = book.isbn
            for name in self.fields.keys() & {"isbns", "is_withdrawn"}:
                self.fields[name].disabled = True

    def is_sent_back(self, name: str) -> bool:
        is_watched = name in ("isbns", "is_available", "is_withdrawn")
        return is_watched and (not self.is_bound or self.add_initial_prefix(name) in self.data)

    def clean_role(self) -> str:
        return str(self.cleaned_data["role"] or Role.AUTHOR.value)

    def clean_language(self) -> str:
        text: str = self.cleaned_data["language"]
        if text in ("", self.instance.language):
            return text
        if code := language_code(text):
            return code
        raise forms.ValidationError(f"“{text}” is not the name or the code of a language.")

    def clean_other_titles(self) -> str:
        titles = _lines(self.cleaned_data["other_titles"])
        if any(len(title) > MAX_TITLE for title in titles):
            raise forms.ValidationError(f"A title has at most {MAX_TITLE} characters.")
        return "\n".join(titles)

    def clean_contributors(self) -> list[StoredCredit | Contributor]:
        people: list[StoredCredit | Contributor] = []
        for line in _lines(self.cleaned_data["contributors"]):
            if known := self.credited.get(line):
                people.append(StoredCredit(known.author_id, known.role))
            elif len(line) <= MAX_NAME and (found := parse_contributors(line)):
                people += found
            else:
                raise forms.ValidationError(f"“{line[:MAX_NAME]}” is not a name.")
        return people

    def clean_isbns(self) -> tuple[list[str], list[str]]:
        """Those that were added, and those that were removed."""
        if self.instance.is_added:
            return [], []
        shown = self.data.get(self.add_initial_prefix("isbns"), "").split()
        typed = self.cleaned_data["isbns"].replace(";", "\n").replace(",", "\n")
        codes = []
        for line in _lines(typed):
            if line not in shown and line not in self.codes and not is_genuine(line):
                raise forms.ValidationError(f"“{line[:40]}” is not a valid ISBN.")
            codes.append(normalise_code(line))
        added = [code for code in dict.fromkeys(codes) if code not in shown]
        check_isbns_are_free(self.instance, added)
        return added, [code for code in shown if code not in codes]

    def clean(self) -> dict[str, Any] | None:
        for name in {"is_available", "is_withdrawn"} - set(self.changed_data):
            self.cleaned_data[name] = getattr(self.instance, name)
        return super().clean()

    def write(self) -> None:
        book, data = self.instance, self.cleaned_data
        changed = set(self.changed_data)
        if changed - {"isbns"}:
            save_edited_book(book)
        if changed & {"author", "role", "contributors"}:
            first = [StoredCredit(book.author_id, data["role"])] if book.author_id else []
            save_credits(book, first + [_stored(each) for each in data["contributors"]])
        added, removed = data["isbns"]
        if added or removed:
            change_isbns(book, added, removed)


def _stored(person: StoredCredit | Contributor) -> StoredCredit:
    if isinstance(person, StoredCredit):
        return person
    return StoredCredit(author_with(person.name).id, person.role)
