from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections

# Not `atomic`, which on SQLite takes the write lock.
BEGIN = {"sqlite": "BEGIN DEFERRED", "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"}


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query in the block sees the database as the first one did. It never waits, and must not write."""
    connection: Any = connections[DEFAULT_DB_ALIAS]
    if connection.in_atomic_block or getattr(connection, "in_snapshot", False):
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute(BEGIN[connection.vendor])
        connection.in_snapshot = True
        try:
            yield
        finally:
            connection.in_snapshot = False
            # After a ROLLBACK, psycopg would forget its prepared statements.
            cursor.execute("COMMIT")
