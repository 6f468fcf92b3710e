"""Querysets that are compiled once and run many times.

Building a queryset costs more than running it. With `Slot`s in place of values, the hot path runs the very
filters that every other read uses, at the price of plain SQL.
"""

from collections import namedtuple
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import orjson
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import BigIntegerField, Case, DateTimeField, Expression, Q, QuerySet, TextField, When

# Django's own converters give the same values at several times the cost.
CONVERTERS: dict[str, dict[str, Callable[[Any], Any]]] = {
    "sqlite": {
        "JSONField": orjson.loads,
        "BooleanField": bool,
        "DateTimeField": lambda naive: datetime.combine(naive, naive.time(), UTC),
    },
    "postgresql": {"JSONField": orjson.loads},
}


class Slot(Expression):
    """A value that is supplied when the query runs."""

    def __init__(self, name: str, kind: type = int) -> None:
        super().__init__(output_field={int: BigIntegerField, str: TextField, datetime: DateTimeField}[kind]())
        self.name = name
        self.kind = kind

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self.parameter(connection)]

    def parameter(self, connection: Any) -> Any:
        return self

    def bind(self, value: Any, connection: Any) -> Any:
        return connection.ops.adapt_datetimefield_value(value) if self.kind is datetime else value


class Slots(Slot):
    """A list of values, for `__in`."""

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "(SELECT value FROM json_each(%s))", [self.parameter(connection)]

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return f"(SELECT unnest(%s::{'bigint' if self.kind is int else 'text'}[]))", [
            self.parameter(connection)
        ]

    def bind(self, value: Any, connection: Any) -> Any:
        return orjson.dumps(list(value)).decode() if connection.vendor == "sqlite" else list(value)


class Ids(Slots):
    """A long list for `__in` in an ordinary query, which Django would otherwise prepare value by value."""

    def __init__(self, ids: list[int]) -> None:
        super().__init__("ids")
        self._ids = ids

    def parameter(self, connection: Any) -> Any:
        return self.bind(self._ids, connection)


def checked(condition: Q) -> Case:
    """A filter that no index can serve, so the planner starts from the few ids given beside it."""
    return Case(When(condition, then=True), default=False)


@lru_cache(maxsize=1024)
def _for_sqlite(sql: str, *names: str) -> str:
    return sql % {name: f":{name}" for name in names}


class _Compiled(NamedTuple):
    sql: str
    constants: dict[str, Any]
    slots: dict[str, Slot]
    converters: list[tuple[int, Callable[[Any], Any]]]
    row_type: Any


class Prepared:
    """Wraps a function that returns a `values_list` queryset; calling it returns named rows."""

    def __init__(self, build: Callable[[], QuerySet[Any, Any]]) -> None:
        self._build = build

    def __call__(self, **values: Any) -> list[Any]:
        sql, _, _, converters, row_type = self._compiled
        rows = self._run(sql, values)
        if converters:
            rows = list(map(list, rows))
            for position, convert in converters:
                for row in rows:
                    if row[position] is not None:
                        row[position] = convert(row[position])
        return list(map(row_type._make, rows))

    def count(self, **values: Any) -> int:
        size: int = self._run(f"SELECT COUNT(*) FROM ({self._compiled.sql}) AS counted", values)[0][0]
        return size

    def _run(self, sql: str, values: Mapping[str, Any]) -> list[Any]:
        connection, compiled = connections[DEFAULT_DB_ALIAS], self._compiled
        bound = {name: slot.bind(values[name], connection) for name, slot in compiled.slots.items()}
        params = compiled.constants | bound
        if connection.vendor == "sqlite" and connection.connection and not connection.queries_logged:
            # Django's cursor rewrites the statement on every call, which costs a briefing 7% of its time.
            with connection.wrap_database_errors:
                return list(connection.connection.execute(_for_sqlite(sql, *params), params))
        with connection.cursor() as cursor:
            cursor.execute(sql, params)
            return list(cursor.fetchall())

    @cached_property
    def _compiled(self) -> _Compiled:
        queryset: Any = self._build()
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        names = [param.name if isinstance(param, Slot) else f"_{n}" for n, param in enumerate(params)]
        named = dict(zip(names, params, strict=True))
        known = CONVERTERS[compiler.connection.vendor]
        kinds = [column[0].output_field.get_internal_type() for column in compiler.select]
        return _Compiled(
            # Named, so that a slot used twice is bound once.
            sql=sql.replace("%%", "%%%%") % tuple(f"%({name})s" for name in names),
            constants={name: param for name, param in named.items() if not isinstance(param, Slot)},
            slots={name: param for name, param in named.items() if isinstance(param, Slot)},
            converters=[(position, known[kind]) for position, kind in enumerate(kinds) if kind in known],
            row_type=namedtuple("Row", queryset._fields),
        )
