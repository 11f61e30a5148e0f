"""Reading requests exactly as the schema describes them. DRF alone would take "9" or 9.0 for 9."""

import re
from datetime import UTC, datetime
from typing import Any

from django.http import QueryDict
from rest_framework import exceptions, serializers
from rest_framework.fields import Field, empty

from recommender.serving.personal import MOST_SEEN

Serializer = serializers.Serializer[Any]

_JSON_TYPES: dict[type[Field[Any, Any, Any, Any]], tuple[tuple[type, ...], str]] = {
    serializers.BooleanField: ((bool,), "true or false"),
    serializers.IntegerField: ((int, float), "a number"),
    serializers.CharField: ((str,), "a string"),
    serializers.ChoiceField: ((str,), "a string"),
}


class ZonedDateTimeField(serializers.DateTimeField):
    """A time with its zone. Without one, a device's local time would pass for the server's."""

    def to_internal_value(self, value: Any) -> datetime:
        try:
            if re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:[\d.]+(Z|[+-]\d\d:\d\d)", value.upper()):
                moment = datetime.fromisoformat(value.upper())
                return min(max(moment, _EARLIEST), _LATEST).astimezone(UTC)
        except AttributeError, ValueError:
            pass
        raise exceptions.ValidationError("Give a time such as 2027-01-02T10:30:00Z.")


_EARLIEST, _LATEST = datetime(1900, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)


class IdListField(serializers.RegexField):
    def __init__(self, what: str, most: int = MOST_SEEN, required: bool = True) -> None:
        super().__init__(
            rf"^[0-9]{{1,18}}(,[0-9]{{1,18}}){{0,{most - 1}}}$",
            required=required,
            help_text=f"{what}: up to {most} ids, with commas.",
            error_messages={"invalid": f"Give up to {most} ids, with commas."},
        )

    def run_validation(self, data: Any = empty) -> Any:
        return list(dict.fromkeys(map(int, super().run_validation(data).split(","))))


def parsed(kind: type[Serializer], data: object, partial: bool = False) -> dict[str, Any]:
    if isinstance(data, QueryDict):
        # As a form, DRF would take an empty value for none.
        serializer = kind(data=data.dict(), partial=partial)
        errors = _length_errors(serializer, data.dict())
    else:
        serializer = kind(data=data, partial=partial)
        errors = _type_errors(serializer, data) if type(data) is dict else {}
    if errors:
        raise exceptions.ValidationError(errors)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def _type_errors(serializer: Serializer, data: dict[str, Any]) -> dict[str, Any]:
    errors = _length_errors(serializer, data)
    for name, field in serializer.fields.items():
        value = data.get(name)
        if value is None or field.read_only:
            continue
        for kind, (types, wording) in _JSON_TYPES.items():
            if isinstance(field, kind) and type(value) not in types:
                errors[name] = [f"This must be {wording}."]
        if isinstance(field, serializers.ListSerializer) and isinstance(value, list):
            assert isinstance(field.child, serializers.Serializer)
            found = {
                at: _type_errors(field.child, each)
                for at, each in enumerate(value)
                if type(each) is dict
            }
            errors |= {f"{name}.{at}": each for at, each in found.items() if each}
        if value == "" and field.allow_null and not getattr(field, "allow_blank", False):
            errors[name] = ["Send null for none."]
    return errors


def _length_errors(serializer: Serializer, data: dict[str, Any]) -> dict[str, Any]:
    """DRF measures a text only after trimming it."""
    limits = {name: getattr(field, "max_length", None) for name, field in serializer.fields.items()}
    return {
        name: [f"This may have at most {limit:,} characters."]
        for name, limit in limits.items()
        if limit and isinstance(data.get(name), str) and len(data[name]) > limit
    }
