"""Forms that edit something saved, which may have changed since the form was opened.

A form that stays open in a second tab must not put back the values that it showed. So it carries
a digest of each, and only the fields that the reader changed are saved. Where a field was also
changed elsewhere, the form comes back with both values.
"""

import hashlib
from typing import Any
from urllib.parse import parse_qs, urlencode

from django import forms
from django.http import QueryDict
from django.utils.html import format_html
from django.utils.safestring import SafeString

NOTHING_CHANGED = "Nothing was changed."
OPENED = "opened"


class EditForm(forms.Form):
    """`initial` holds what is saved now. Once the form is valid, `changes` holds what to save."""

    def full_clean(self) -> None:
        self._conflicts: list[str] = []
        if self.is_bound:
            self._merge_with_saved()
        super().full_clean()
        for name in self._conflicts:
            self.add_error(name, self._describe_conflict(name))

    @property
    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}

    def opened_field(self) -> SafeString:
        digests = urlencode({name: self._saved(name) for name in self.fields}, doseq=True)
        return format_html('<input type="hidden" name="{}" value="{}">', OPENED, digests)

    def was_changed_elsewhere(self, name: str) -> bool:
        return self._shown(name) != self._saved(name)

    def hides_more(self, name: str, sent: Any) -> bool:
        """Whether this value is more private than the saved one.

        The reader wrote in that belief, so it is never dropped without asking.
        """
        return False

    def _merge_with_saved(self) -> None:
        """Bring the fields that the reader left alone up to date."""
        assert isinstance(self.data, QueryDict)
        data = self.data.copy()
        for name, field in self.fields.items():
            sent = self[name].data
            mine, shown, saved = _digest(sent), self._shown(name), self._saved(name)
            if name not in data and OPENED not in data:
                mine = shown
            if isinstance(field, forms.MultipleChoiceField):
                # Each choice stands alone, so there is never a conflict.
                ticked, unticked = set(mine) - set(shown), set(shown) - set(mine)
                chosen = (set(saved) | ticked) - unticked
                data.setlist(name, [each for each in sorted(chosen) if field.valid_value(each)])
            elif mine == shown and not (name in data and self.hides_more(name, sent)):
                data[name] = self[name].initial or ""
            elif shown != saved and mine != saved:
                self._conflicts.append(name)
        self.data = data

    def _shown(self, name: str) -> list[str]:
        if OPENED not in self.data:
            return self._saved(name)
        return parse_qs(self.data[OPENED]).get(name, [])

    def _saved(self, name: str) -> list[str]:
        return _digest(self[name].initial)

    def _describe_conflict(self, name: str) -> str:
        field, saved = self.fields[name], self[name].initial
        if isinstance(field, forms.BooleanField):
            saved = "ticked" if saved else "not ticked"
        elif isinstance(field, forms.ChoiceField):
            saved = dict(field.widget.choices).get(saved or "")
        return (
            "This was changed somewhere else after you opened the form. Yours is below, and "
            f"saving again will keep it. What is saved now: {saved or 'nothing'}"
        )


def _digest(value: Any) -> list[str]:
    """The same for a saved value and for what a browser sends back. Choices stay as they are."""
    if isinstance(value, list):
        return sorted(map(str, value))
    lines = str(value or "").strip().splitlines()
    return [hashlib.blake2b("\n".join(lines).encode(), digest_size=8).hexdigest()]
