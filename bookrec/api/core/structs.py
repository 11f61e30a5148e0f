"""A response is a msgspec Struct. The one class gives both its JSON and its OpenAPI schema."""

from collections.abc import Iterable
from copy import deepcopy
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import msgspec
import numpy as np
from django.utils.functional import Promise
from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.plumbing import build_choice_field, resolve_type_hint, safe_ref
from msgspec import Meta, Struct, UnsetType
from rest_framework.renderers import JSONRenderer
from rest_framework.serializers import ChoiceField


def doc(description: str = "", **keywords: Any) -> Meta:
    """What the schema says of a field: a description, and keywords such as `example`."""
    if description:
        keywords["description"] = description
    return Meta(extra_json_schema=keywords)


def one_of(choices: Iterable[Any], allow_blank: bool = False) -> Meta:
    """The same enum as a request's ChoiceField with these choices has."""
    return doc(**build_choice_field(ChoiceField(list(choices), allow_blank=allow_blank)))


Url = Annotated[str, doc(format="uri")]


def _as_builtin(value: object) -> object:
    """msgspec takes only the exact built-in types."""
    if isinstance(value, str | Promise):
        return str.__str__(str(value))
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError(f"{type(value)} has no form in JSON.")


encode = msgspec.json.Encoder(enc_hook=_as_builtin).encode


class StructRenderer(JSONRenderer):
    def render(self, data: Any, *args: Any, **kwargs: Any) -> bytes:
        return b"" if data is None else encode(data)


class StructExtension(OpenApiSerializerExtension):  # type: ignore[no-untyped-call]
    """msgspec's own schemas are for OpenAPI 3.1, and would rename the enums of the released API."""

    target_class = Struct
    match_subclasses = True

    def get_name(self, auto_schema: Any, direction: Any) -> str:
        """`BookResponse` is the component `Book`, unless it has a `component_name`."""
        name: str = getattr(self.target, "component_name", self.target.__name__)
        return name.removesuffix("Response")

    def map_serializer(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        fields = msgspec.structs.fields(self.target)
        schema = {
            "type": "object",
            "properties": {each.name: safe_ref(_schema(each.type, auto_schema)) for each in fields},
            "required": sorted(each.name for each in fields if each.required),
        }
        if self.target.__doc__:
            schema["description"] = self.target.__doc__
        return schema


def _schema(hint: Any, auto_schema: Any) -> dict[str, Any]:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        inner, *metas = arguments
        schema = _schema(inner, auto_schema)
        for meta in metas:
            schema |= deepcopy(meta.extra_json_schema)
        return schema
    if origin in (Union, UnionType):
        [inner] = [each for each in arguments if each not in (NoneType, UnsetType)]
        schema = _schema(inner, auto_schema)
        if NoneType in arguments:
            schema["nullable"] = True
            if "enum" in schema:
                schema["enum"].append(None)
        return schema
    if origin is list:
        return {"type": "array", "items": _schema(arguments[0], auto_schema)}
    if origin is None and issubclass(hint, Struct):
        return auto_schema.resolve_serializer(hint, "response").ref  # type: ignore[no-any-return]
    return resolve_type_hint(hint)  # type: ignore[no-any-return, no-untyped-call]
