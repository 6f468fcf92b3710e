"""Keeps many searches at once from slowing each other down, by fighting over the interpreter and the cores."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

PATIENCE_SECONDS = 0.5

_places = threading.Semaphore(min(4, os.cpu_count() or 1) + 1)


@contextmanager
def search_slot() -> Iterator[None]:
    """A search that has waited long goes ahead anyway, so that a stalled one holds up no others."""
    has_place = _places.acquire(timeout=PATIENCE_SECONDS)
    try:
        yield
    finally:
        if has_place:
            _places.release()
