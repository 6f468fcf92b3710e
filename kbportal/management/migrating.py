"""The lock that lets one process migrate, however many start together."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from filelock import FileLock

ADVISORY_LOCK = int.from_bytes(b"kbmigrat")


@contextmanager
def sole_migrator() -> Iterator[None]:
    if connection.vendor != "postgresql":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    # Polled, as a migration may take longer than the connection's lock_timeout.
    while not _ask("SELECT pg_try_advisory_lock(%s)"):
        time.sleep(0.1)
    try:
        yield
    finally:
        _ask("SELECT pg_advisory_unlock(%s)")


def _ask(sql: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(sql, [ADVISORY_LOCK])
        return bool(cursor.fetchone()[0])
