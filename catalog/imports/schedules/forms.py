from typing import Any

from django import forms
from django.utils import timezone

from catalog.imports.forms import ImportOptionsForm
from catalog.imports.models import OPTIONS, Schedule
from catalog.imports.reading.limits import ImportRefused
from catalog.imports.schedules.places import MASK, check_place, masked


class ScheduleForm(ImportOptionsForm):
    location = forms.CharField(
        label="Folder or address",
        max_length=2000,
        widget=forms.TextInput({"class": "location", "autocomplete": "off"}),
        help_text="The full path of a folder on the server, or the http(s) address of one file. "
        "An address may hold a login, as in https://name:password@host/books.csv. Its login and "
        "its query are never shown again.",
    )
    every_hours = forms.TypedChoiceField(label="Repeat", choices=Schedule.Interval, coerce=int)
    next_run_at = forms.DateTimeField(
        label="Next run",
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
        help_text="In the site’s time zone. Later runs keep to it. Empty means at once.",
    )
    field_order = ["location", "every_hours", "next_run_at"]

    def __init__(self, data: Any, schedule: Schedule) -> None:
        own = {name: getattr(schedule, name) for name in self.field_order}
        super().__init__(data and data.copy(), initial=schedule.options | own)
        self.schedule = schedule

    def clean_location(self) -> str:
        location: str = self.cleaned_data["location"]
        # If the form is shown again, it must not hold the password.
        self.data["location"] = masked(location)  # type: ignore[index]
        if location == self.schedule.location:
            return self.schedule.secret_address or location
        if MASK in location:
            raise forms.ValidationError(f"Enter the whole address, with what {MASK} stands for.")
        try:
            check_place(location)
        except ImportRefused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        if Schedule.objects.filter(location=masked(location), secret_address__in=("", location)):
            raise forms.ValidationError("There is a schedule for this already.")
        return location

    def save(self) -> None:
        data, schedule = self.cleaned_data, self.schedule
        schedule.location = masked(data["location"])
        schedule.secret_address = "" if data["location"] == schedule.location else data["location"]
        schedule.every_hours = data["every_hours"]
        schedule.next_run_at = data["next_run_at"] or timezone.now()
        options = {name: data[name] for name in OPTIONS}
        if options != schedule.options or "location" in self.changed_data:
            schedule.options, schedule.seen, schedule.problem = options, {}, ""
        schedule.save()
