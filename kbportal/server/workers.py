"""A Celery worker and beat as threads of the server, for the set-up on one machine."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery import beat
from celery.worker import WorkController, state

from kbportal.celery import app
from retrieval import tasks

THREADS = 3
STOP_TIMEOUT_SECONDS = 15


@contextmanager
def embedded_workers() -> Iterator[None]:
    worker: Any = WorkController(
        app=app,
        pool_cls="threads",
        concurrency=THREADS,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    )
    scheduler: Any = beat.Service(app, max_interval=1)
    threads = [
        threading.Thread(target=worker.start, name="worker", daemon=True),
        threading.Thread(target=scheduler.start, name="beat", daemon=True),
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        tasks.stopping.set()
        scheduler.stop()
        state.should_stop = 0  # type: ignore[assignment]
        for thread in threads:
            thread.join(STOP_TIMEOUT_SECONDS)
