"""Compiling a query once. Django takes ten times longer to compile most than a database to run it.

A function that builds a QuerySet is called once, with stand-ins for its arguments. Later calls put
the real values in their places in the SQL. So it must only hand these on, and never look at them:
whole numbers, texts, collections of ids, and saved models, of which only the id is real. Any other
argument, such as None, a slice or a tuple, is real, and gets a compilation of its own.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeAlias, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connections
from django.db.models import Model, QuerySet

P = ParamSpec("P")
T = TypeVar("T")
Span: TypeAlias = "slice[int | None, int | None, None]"

# Within a small integer's range, or Django would know the answer to be empty.
_FIRST_STAND_IN, _NO_ID = 31_417, -1
_COLLECTIONS = (list, set, dict, frozenset)


def prepared(build: Callable[P, QuerySet[Any, T]]) -> Callable[P, list[T]]:
    @lru_cache(maxsize=512)
    def compiled(*kinds: Hashable) -> _Statement:
        return _Statement(build, kinds)

    @wraps(build)
    def run(*arguments: Any) -> list[T]:
        return compiled(*map(_kind, arguments)).run(arguments)

    return run  # type: ignore[return-value]


def _kind(argument: Any) -> Any:
    if type(argument) in (int, str):
        return type(argument)
    if isinstance(argument, Model):
        # Not type(), which for a request's user is a lazy wrapper's.
        return argument.__class__
    if isinstance(argument, slice):
        return slice, argument.start, argument.stop
    return list if isinstance(argument, _COLLECTIONS) else argument


def _stand_in(kind: Any, number: int) -> Any:
    if kind in (int, str):
        return kind(number)
    if isinstance(kind, type):
        return [number] if kind is list else kind(pk=number)
    return slice(*kind[1:]) if isinstance(kind, tuple) and kind[:1] == (slice,) else kind


class _Statement:
    def __init__(self, build: Callable[..., Any], kinds: tuple[Hashable, ...]) -> None:
        numbers = range(_FIRST_STAND_IN, _FIRST_STAND_IN + len(kinds))
        self._rows = build(*map(_stand_in, kinds, numbers))
        self._compiler = self._rows.query.get_compiler("default")
        try:
            sql, params = self._compiler.as_sql()
        except EmptyResultSet:
            sql, params = "", ()
        columns = [column for column, *_ in self._compiler.select]
        converters = self._compiler.get_converters(columns)
        self._compiler.get_converters = lambda _: converters
        places = {each: at for at, number in enumerate(numbers) for each in (number, str(number))}
        self._first, *after = sql.split("%s")
        self._slots = [
            (places.get(param) if isinstance(param, int | str) else None, param, text)
            for param, text in zip(params, after, strict=True)
        ]

    def run(self, arguments: tuple[Any, ...]) -> list[Any]:
        if not self._first:
            return []
        sql, params = [self._first], []
        for at, param, text in self._slots:
            value = param if at is None else arguments[at]
            if at is not None and isinstance(value, _COLLECTIONS):
                ids = list(value) or [_NO_ID]
                sql.append("%s," * (len(ids) - 1))
                params += ids
            elif isinstance(value, Model):
                params.append(value.pk)
            else:
                params.append(_NO_ID if type(value) is int and abs(value) >= 2**63 else value)
            sql.append("%s" + text)
        # Django then makes the rows as usual, through a compiler that has its answer ready.
        compiler, rows = _shallow_copy(self._compiler), _shallow_copy(self._rows)
        compiler.connection, compiler.as_sql = (
            connections["default"],
            lambda: ("".join(sql), params),
        )
        rows._query = _shallow_copy(rows._query)
        rows._query.get_compiler = lambda *_, **__: compiler
        return list(rows._iterable_class(rows))


def _shallow_copy(original: Any) -> Any:
    """`copy.copy` would run a QuerySet."""
    twin = object.__new__(type(original))
    twin.__dict__ = original.__dict__.copy()
    return twin
