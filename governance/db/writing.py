"""How rows are written: by one writer at a time, and many in one statement."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache, lru_cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, OperationalError, connections, models, transaction

from governance.errors import Unavailable

LOCK_TIMEOUT_SECONDS = 60
ADVISORY_LOCK = int.from_bytes(b"kbportal")
BUSY = "A long write is in progress and nothing was stored. Try again shortly."
IDLE_HOLDER_SECONDS = 30
WAIT_STEP_SECONDS = 5
LOCK_NOT_AVAILABLE = "55P03"
# PostgreSQL's own idle_in_transaction_session_timeout misses a client that stops within a batch of statements.
END_IDLE_HOLDER = """
    SELECT pg_stat_clear_snapshot();
    SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND (classid::bigint << 32 | objid::bigint) = %s
        AND datname = current_database() AND usename = current_user
        AND wait_event_type = 'Client' AND state_change < clock_timestamp() - %s * interval '1 second'
"""
_PLAIN = frozenset({str, int, float, bool, type(None)})

# SQLite's own wait is a sleep loop that can starve a thread, so threads queue here first.
_lock = threading.RLock()


@contextmanager
def writing() -> Iterator[None]:
    """A transaction that no other writer overlaps, on either database.

    That settles every race in one place, and makes event ids rise in the order of their commits.
    """
    with write_lock(), transaction.atomic():
        connection = connections[DEFAULT_DB_ALIAS]
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [ADVISORY_LOCK])
                if not cursor.fetchone()[0]:
                    _wait_for_advisory_lock(cursor)
        yield


def _wait_for_advisory_lock(cursor: Any) -> None:
    """A holder whose process is paused or gone is disconnected, which rolls its transaction back."""
    cursor.execute("SET LOCAL lock_timeout = %s", [f"{WAIT_STEP_SECONDS}s"])
    for _ in range(LOCK_TIMEOUT_SECONDS // WAIT_STEP_SECONDS):
        try:
            with transaction.atomic():
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [ADVISORY_LOCK])
            return
        except OperationalError as error:
            if getattr(error.__cause__, "sqlstate", None) != LOCK_NOT_AVAILABLE:
                raise
        cursor.execute(END_IDLE_HOLDER, [ADVISORY_LOCK, IDLE_HOLDER_SECONDS])
    raise Unavailable(BUSY)


@contextmanager
def write_lock() -> Iterator[None]:
    if not _lock.acquire(timeout=LOCK_TIMEOUT_SECONDS):
        raise Unavailable(BUSY)
    try:
        yield
    finally:
        _lock.release()


def insert_rows(rows: Sequence[models.Model]) -> None:
    """Sets each row's id. For wide rows, Django's bulk_create spends most of its time building the statement."""
    connection = connections[DEFAULT_DB_ALIAS]
    with connection.cursor() as cursor:
        for row in rows:
            sql, fields = _insert_statement(type(row))
            cursor.execute(sql, _values(row, fields, connection))
            [(row.pk,)] = cursor.fetchall()
            row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


@cache
def _insert_statement(model: type[models.Model]) -> tuple[str, list[Any]]:
    fields: list[Any] = [field for field in model._meta.concrete_fields if not field.primary_key]
    names = ", ".join(f'"{field.column}"' for field in fields)
    slots = ", ".join(["%s"] * len(fields))
    return f'INSERT INTO "{model._meta.db_table}" ({names}) VALUES ({slots}) RETURNING "id"', fields


def update_rows(rows: Sequence[models.Model], names: tuple[str, ...]) -> None:
    """Django's bulk_update builds a CASE for every value, which is many times slower."""
    if not rows:
        return
    connection = connections[DEFAULT_DB_ALIAS]
    sql, fields = _update_statement(type(rows[0]), names)
    _execute_many(sql, [_values(row, fields, connection) for row in rows])


def _values(row: models.Model, fields: Sequence[Any], connection: Any) -> list[Any]:
    """Our JSON columns hold only lists and objects, so a plain value is stored as it is."""
    return [
        value
        if (kind := type(value := getattr(row, field.attname))) in _PLAIN
        else _stored_time(value)
        if kind is datetime
        else field.get_db_prep_save(value, connection)
        for field in fields
    ]


@lru_cache(maxsize=64)
def _stored_time(value: datetime) -> Any:
    """An action gives most of its rows the same few times."""
    return connections[DEFAULT_DB_ALIAS].ops.adapt_datetimefield_value(value)


def insert_values(
    model: type[models.Model], columns: tuple[str, ...], rows: Sequence[Sequence[Any]], on_conflict: str = ""
) -> None:
    """For rows of plain numbers and strings, which need no model instances."""
    names, slots = ", ".join(f'"{column}"' for column in columns), ", ".join(["%s"] * len(columns))
    _execute_many(f'INSERT INTO "{model._meta.db_table}" ({names}) VALUES ({slots}) {on_conflict}', rows)


def delete_values(model: type[models.Model], columns: tuple[str, ...], rows: Sequence[Sequence[Any]]) -> None:
    matches = " AND ".join(f'"{column}" = %s' for column in columns)
    _execute_many(f'DELETE FROM "{model._meta.db_table}" WHERE {matches}', rows)


def add_to_column(model: type[models.Model], column: str, amounts: Mapping[int, int]) -> None:
    """`amounts` is by row id."""
    sql = f'UPDATE "{model._meta.db_table}" SET "{column}" = "{column}" + %s WHERE "id" = %s'
    _execute_many(sql, [(amount, pk) for pk, amount in amounts.items()])


def set_column(model: type[models.Model], column: str, values: Mapping[int, int]) -> None:
    """`values` is by row id."""
    sql = f'UPDATE "{model._meta.db_table}" SET "{column}" = %s WHERE "id" = %s'
    _execute_many(sql, [(value, pk) for pk, value in values.items()])


def _execute_many(sql: str, rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.executemany(sql, rows)


@cache
def _update_statement(model: type[models.Model], names: tuple[str, ...]) -> tuple[str, list[Any]]:
    fields: list[Any] = [model._meta.get_field(name) for name in names]
    key: Any = model._meta.pk
    assignments = ", ".join(f'"{field.column}" = %s' for field in fields)
    return f'UPDATE "{model._meta.db_table}" SET {assignments} WHERE "{key.column}" = %s', [*fields, key]
