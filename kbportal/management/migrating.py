"""The lock that lets one process migrate, however many start together."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from filelock import FileLock

from kbportal.management.prerequisites import fetch_row

ADVISORY_LOCK = int.from_bytes(b"kbmigrat")


@contextmanager
def sole_migrator() -> Iterator[None]:
    if connection.vendor != "postgresql":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    # Polled, as a migration may take longer than the connection's lock_timeout.
    while not fetch_row(f"SELECT pg_try_advisory_lock({ADVISORY_LOCK})")[0]:
        time.sleep(0.1)
    try:
        yield
    finally:
        fetch_row(f"SELECT pg_advisory_unlock({ADVISORY_LOCK})")
