"""An outage needs no retry here: the work stays owed in SQL, and the schedule comes round again."""

import threading
from contextlib import suppress

from celery import shared_task

from governance.errors import Unavailable
from retrieval.index import generations, indexing
from retrieval.resolver import batches

# One indexing loop a process leaves its other threads, and cores, to requests and other tasks.
_indexing = threading.Lock()
stopping = threading.Event()


@shared_task
def index_owed() -> None:
    if not _indexing.acquire(blocking=False):
        return
    try:
        with suppress(Unavailable):
            while not stopping.is_set() and indexing.index_batch():
                pass
    finally:
        _indexing.release()


@shared_task
def audit_index() -> None:
    with suppress(Unavailable):
        generations.audit()


@shared_task
def answer_batches() -> None:
    batches.answer_waiting()


@shared_task
def forget_old_batches() -> None:
    batches.forget_old()
