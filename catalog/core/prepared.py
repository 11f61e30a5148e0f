"""Compiling a query once. Django takes ten times longer to compile most than a database to run it.

`@prepared` turns a function that returns a QuerySet into one that returns its rows. The function
is not run for each call. It is run with placeholder arguments, and each call puts its own values
in their places in the SQL.

Whole numbers, texts, collections of ids and saved models get placeholders, and of a model only
the id is real. The function must pass these to the QuerySet unchanged. If it computes with one,
as `year__lt=year + 1` and `title__icontains=text` do, `NotPreparable` is raised. Any other
argument, such as None, a boolean, a slice or a tuple, is passed as it is, and each of its values
is compiled apart.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, wraps
from typing import Any, NamedTuple

from django.core.exceptions import EmptyResultSet
from django.db import connections
from django.db.models import Model, QuerySet

type Span = slice[int | None, int | None, None]

# Two sets of placeholders start here. Beyond a small integer's range, Django would send no query.
_FIRST_NUMBER, _OTHER_FIRST_NUMBER = 31_417, 27_183
_NO_ID = -1
_COLLECTIONS = (list, set, dict, frozenset)


class NotPreparable(TypeError):
    pass


def prepared[**P, T](build: Callable[P, QuerySet[Any, T]]) -> Callable[P, list[T]]:
    checked: set[frozenset[Hashable]] = set()

    @lru_cache(maxsize=512)
    def compiled(*kinds: Hashable) -> Statement:
        statement = Statement(build, kinds)
        # A check is a second compilation, and one more argument of the same kind needs none.
        if frozenset(kinds) not in checked:
            statement.check(kinds)
            checked.add(frozenset(kinds))
        return statement

    @wraps(build)
    def run(*arguments: Any) -> list[T]:
        return compiled(*map(_kind, arguments)).run(arguments)

    return run  # type: ignore[return-value]


class _Slot(NamedTuple):
    """One `%s` of the SQL."""

    # The position of the argument that fills it, or None for a constant.
    argument: int | None
    constant: Any
    sql_after: str


class Statement:
    def __init__(self, build: Callable[..., Any], kinds: tuple[Hashable, ...]) -> None:
        self.build = build
        self._compiler, sql, params, places = _compile(build, kinds, _FIRST_NUMBER)
        self._sql_before, *pieces = sql.split("%s")
        self._slots = [
            _Slot(places.get(param), param, piece)
            for param, piece in zip(params, pieces, strict=True)
        ]
        # One that never connects. This thread's own would be kept open after the thread had ended.
        self._compiler.connection = connections.create_connection("default")
        converters = self._compiler.get_converters([each for each, *_ in self._compiler.select])
        self._compiler.get_converters = lambda _: converters

    def check(self, kinds: tuple[Hashable, ...]) -> None:
        """With other placeholders, nothing but the placeholders may differ."""
        _, sql, params, places = _compile(self.build, kinds, _OTHER_FIRST_NUMBER)
        name = self.build.__qualname__
        if sql.split("%s") != [self._sql_before, *(slot.sql_after for slot in self._slots)]:
            raise NotPreparable(f"The SQL of {name} depends on its arguments.")
        for slot, param in zip(self._slots, params, strict=True):
            is_constant = slot.argument is None and param == slot.constant
            is_argument = slot.argument is not None and slot.argument == places.get(param)
            if not (is_constant or is_argument):
                raise NotPreparable(f"{name} computes {param!r} from an argument.")

    def as_sql(self, arguments: Sequence[Any]) -> tuple[str, list[Any]]:
        sql, params = [self._sql_before], []
        for slot in self._slots:
            value = slot.constant if slot.argument is None else arguments[slot.argument]
            if slot.argument is not None and isinstance(value, _COLLECTIONS):
                ids = list(value) or [_NO_ID]
                sql.append("%s, " * (len(ids) - 1))
                params += ids
            elif isinstance(value, Model):
                params.append(value.pk)
            elif type(value) is int and abs(value) >= 2**63:
                params.append(_NO_ID)
            else:
                params.append(value)
            sql.append("%s" + slot.sql_after)
        return "".join(sql), params

    def run(self, arguments: Sequence[Any]) -> list[Any]:
        if not self._sql_before:
            return []
        # Django makes the rows as usual, through a compiler that has its answer ready.
        compiler, rows = _shallow_copy(self._compiler), _shallow_copy(self._compiler.rows)
        compiler.connection = connections["default"]
        compiler.as_sql = lambda: self.as_sql(arguments)
        rows._query = _shallow_copy(rows._query)
        rows._query.get_compiler = lambda *_, **__: compiler
        return list(rows._iterable_class(rows))


def _kind(argument: Any) -> Any:
    """What decides which compilation an argument needs."""
    if type(argument) in (int, str):
        return type(argument)
    if isinstance(argument, Model):
        # Not type(), which for a request's user is a lazy wrapper's.
        return argument.__class__
    if isinstance(argument, slice):
        return slice, argument.start, argument.stop
    return list if isinstance(argument, _COLLECTIONS) else argument


def _compile(
    build: Callable[..., Any], kinds: tuple[Any, ...], first_number: int
) -> tuple[Any, str, Sequence[Any], dict[Any, int]]:
    """The compiler, the SQL, its parameters, and which argument each placeholder stands for."""
    arguments: list[Any] = []
    places: dict[Any, int] = {}
    for position, kind in enumerate(kinds):
        number = first_number + position
        # Trimming this, or changing its case, makes it another text.
        text = f" Text {number} "
        places |= {number: position, text: position}
        if kind is str:
            arguments.append(text)
        elif kind is int:
            arguments.append(number)
        elif kind is list:
            arguments.append([number])
        elif isinstance(kind, type):
            arguments.append(kind(pk=number))
        elif isinstance(kind, tuple) and kind[:1] == (slice,):
            arguments.append(slice(*kind[1:]))
        else:
            arguments.append(kind)
    rows = build(*arguments)
    compiler: Any = rows.query.get_compiler("default")
    compiler.rows = rows
    try:
        sql, params = compiler.as_sql()
    except EmptyResultSet:
        sql, params = "", ()
    return compiler, sql, params, places


def _shallow_copy(original: Any) -> Any:
    """`copy.copy` would run a QuerySet."""
    twin = object.__new__(type(original))
    twin.__dict__ = original.__dict__.copy()
    return twin
