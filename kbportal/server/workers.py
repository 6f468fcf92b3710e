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
        # With a limit, the memory broker delivers nothing more for two seconds each time it is reached.
        prefetch_multiplier=0,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    )
    scheduler: Any = beat.Service(app, max_interval=1, scheduler_cls=beat.Scheduler)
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
        # The worker notices that only between messages.
        app.send_task(tasks.index_owed.name)
        threads[0].join(STOP_TIMEOUT_SECONDS)
