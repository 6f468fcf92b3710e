"""Querysets that are compiled once and run many times.

Building a queryset costs more than running it. With `Slot`s in place of values, the hot path runs the very
filters that every other read uses, at the price of plain SQL.
"""

from collections import namedtuple
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import cached_property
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
        if connection.vendor == "postgresql" and self.kind is not int:
            return list(value)
        listed = orjson.dumps(list(value)).decode()
        # psycopg would write an array number by number, in Python.
        return listed if connection.vendor == "sqlite" else f"{{{listed[1:-1]}}}"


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


class _Compiled(NamedTuple):
    sql: str
    # The same in the driver's own form.
    native: str
    constants: dict[str, Any]
    slots: dict[str, Slot]
    converters: list[tuple[int, Callable[[Any], Any]]]
    row_type: Any


class Prepared:
    """Wraps a function that returns a `values_list` queryset; calling it returns named rows."""

    def __init__(self, build: Callable[[], QuerySet[Any, Any]]) -> None:
        self._build = build

    def __call__(self, **values: Any) -> list[Any]:
        converters, row_type = self._compiled.converters, self._compiled.row_type
        rows = self._run(values)
        if converters:
            rows = list(map(list, rows))
            for position, convert in converters:
                for row in rows:
                    if row[position] is not None:
                        row[position] = convert(row[position])
        return list(map(row_type._make, rows))

    def count(self, **values: Any) -> int:
        size: int = self._run(values, "SELECT COUNT(*) FROM ({}) AS counted")[0][0]
        return size

    def _run(self, values: Mapping[str, Any], around: str = "") -> list[Any]:
        """Goes past Django's cursor, which rewrites each statement and has PostgreSQL plan it every time."""
        connection: Any = connections[DEFAULT_DB_ALIAS]
        sql, native, constants, slots, *_ = self._compiled
        if around:
            sql, native = around.format(sql), around.format(native)
        bound = {name: slot.bind(values[name], connection) for name, slot in slots.items()}
        if connection.connection is None or connection.queries_logged:
            with connection.cursor() as cursor:
                cursor.execute(sql, constants | bound)
                return list(cursor.fetchall())
        if connection.vendor == "postgresql":
            connection.close_if_health_check_failed()
            connection.ensure_connection()
        with connection.wrap_database_errors:
            return list(_cursor(connection, native).execute(native, constants | bound).fetchall())

    @cached_property
    def _compiled(self) -> _Compiled:
        queryset: Any = self._build()
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        names = [param.name if isinstance(param, Slot) else f"_{n}" for n, param in enumerate(params)]
        named = dict(zip(names, params, strict=True))
        constants = {name: param for name, param in named.items() if not isinstance(param, Slot)}
        # Named, so that a slot used twice is bound once.
        sql = sql.replace("%%", "%%%%") % tuple(f"%({name})s" for name in names)
        known = CONVERTERS[compiler.connection.vendor]
        kinds = [column[0].output_field.get_internal_type() for column in compiler.select]
        return _Compiled(
            sql=sql,
            native=_native(sql, names, constants, compiler.connection),
            constants=constants,
            slots={name: param for name, param in named.items() if isinstance(param, Slot)},
            converters=[(position, known[kind]) for position, kind in enumerate(kinds) if kind in known],
            row_type=namedtuple("Row", queryset._fields),
        )


def _cursor(connection: Any, sql: str) -> Any:
    """One is kept for each statement, as psycopg's then keeps its parsed query and its loaders."""
    cursors = vars(connection).setdefault("driver_cursors", {})
    if sql not in cursors or cursors[sql].connection is not connection.connection:
        driver = connection.Database
        cursors[sql] = driver.Cursor(connection.connection)
        if connection.vendor == "postgresql":
            # Django's loader is in Python, for the sake of time zones that we do not use.
            time = driver.adapters.types["timestamptz"].oid
            cursors[sql].adapters.register_loader(
                time, driver.adapters.get_loader(time, driver.pq.Format.TEXT)
            )
    return cursors[sql]


def _native(sql: str, names: list[str], constants: Mapping[str, Any], connection: Any) -> str:
    if connection.vendor == "sqlite":
        return sql % {name: f":{name}" for name in names}
    # Written out, so that a plan that is kept can still use an index that depends on them.
    literals = {
        name: connection.Database.sql.quote(value).replace("%", "%%") for name, value in constants.items()
    }
    return sql.replace("%%", "%%%%") % {name: literals.get(name, f"%({name})s") for name in names}
