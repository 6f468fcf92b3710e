"""Counts that gather in memory for a moment, so that a read never waits on a write."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from django.conf import settings
from django.db import DatabaseError, connection

from governance.db.writing import writing
from governance.errors import Unavailable

log = logging.getLogger(__name__)

Key = TypeVar("Key")


class BufferedCounts(Generic[Key]):
    def __init__(self, store: Callable[[Counter[Key]], None]) -> None:
        """`store` is called inside `writing()`."""
        self._store = store
        self._guard = threading.Lock()
        self._counts: Counter[Key] = Counter()
        self._timer: threading.Timer | None = None

    def add(self, keys: Iterable[Key]) -> None:
        with self._guard:
            self._counts.update(keys)
            if settings.TALLY_FLUSH_SECONDS and self._counts and not self._timer:
                self._timer = threading.Timer(settings.TALLY_FLUSH_SECONDS, self._flush_in_background)
                self._timer.daemon = True
                self._timer.start()
        if not settings.TALLY_FLUSH_SECONDS:
            self.flush()

    def waiting(self) -> list[Key]:
        with self._guard:
            return list(self._counts)

    def flush(self) -> None:
        if not self._counts:
            return
        # Taken under the write lock, so that they stay in memory if a long write keeps it.
        with writing():
            with self._guard:
                counts, self._counts = self._counts, Counter()
            self._store(counts)

    def _flush_in_background(self) -> None:
        try:
            self.flush()
        except (DatabaseError, Unavailable) as error:
            log.warning("A moment's counts could not be stored: %s", type(error).__name__)
        finally:
            connection.close()
            with self._guard:
                self._timer = None
            self.add(())
