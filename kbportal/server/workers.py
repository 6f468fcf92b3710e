"""A Celery worker and beat as threads: of the server on one machine, or of `kbportal worker` and `beat`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery import beat, signals
from celery.worker import WorkController, state
from django.conf import settings
from django.db import close_old_connections

from kbportal.celery import app
from retrieval import tasks

THREADS = 3
STOP_TIMEOUT_SECONDS = 5


def _renew_connections(task: Any, **details: Any) -> None:
    """As before a request: a connection that has broken since the last task is replaced."""
    if not task.request.is_eager:
        close_old_connections()


@contextmanager
def running_worker() -> Iterator[threading.Thread]:
    signals.task_prerun.connect(_renew_connections)
    worker: Any = WorkController(
        app=app,
        # Threads share one copy of the model, and nothing that was opened has to survive a fork.
        pool_cls="threads",
        concurrency=THREADS,
        # With a limit, the broker delivers nothing more for two seconds each time it is reached.
        prefetch_multiplier=0,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    )
    thread = threading.Thread(target=worker.start, name="worker", daemon=True)
    thread.start()
    try:
        yield thread
    finally:
        tasks.stopping.set()
        state.should_stop = 0  # type: ignore[assignment]
        if not settings.REDIS_URL:
            # The worker notices that only after a message, and then waits for one more.
            for _ in range(2):
                app.send_task(tasks.index_owed.name)
        thread.join(STOP_TIMEOUT_SECONDS)


@contextmanager
def running_beat() -> Iterator[threading.Thread]:
    scheduler: Any = beat.Service(app, max_interval=1, scheduler_cls=beat.Scheduler)
    thread = threading.Thread(target=scheduler.start, name="beat", daemon=True)
    thread.start()
    try:
        yield thread
    finally:
        scheduler.stop()


@contextmanager
def embedded_workers() -> Iterator[None]:
    with running_worker(), running_beat():
        yield
