"""A Celery worker and beat as threads: of the server on one machine, or of `kbportal worker` and `beat`."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from celery.worker import WorkController, state
from django.db import close_old_connections

from governance.actions.jobs import LEASE
from kbportal.celery import QUEUE, RUN_JOBS, app
from kbportal.jobs import KINDS
from kbportal.runner import Runner

log = logging.getLogger(__name__)

THREADS = 3
BEAT_SECONDS = 0.5
MOST_MESSAGES_WAITING = 3
STOP_SECONDS = 2

_runner = Runner(KINDS)
_free_threads = threading.Semaphore(THREADS)


@app.task(name=RUN_JOBS)
def run_jobs() -> None:
    if _free_threads.acquire(blocking=False):
        try:
            close_old_connections()  # As before a request: one that has broken since is replaced.
            _runner.run()
        finally:
            _free_threads.release()


@contextmanager
def running_worker() -> Iterator[threading.Thread]:
    worker: Any = WorkController(
        app=app,
        # Threads share one copy of the model, and nothing that was opened has to survive a fork.
        pool_cls="threads",
        # One more, which discards the messages that come while the others are busy.
        concurrency=THREADS + 1,
        # With a limit, the broker delivers nothing more for two seconds each time it is reached.
        prefetch_multiplier=0,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    )
    thread = threading.Thread(target=worker.start, name="worker", daemon=True)
    thread.start()
    try:
        with _repeating("leases", LEASE.total_seconds() / 4, _renew_leases):
            yield thread
    finally:
        state.should_stop = 0  # type: ignore[assignment]
        _runner.stopping.set()
        # In a thread, as it needs the write lock. Leases that it has no time to end run out by themselves.
        stopping = threading.Thread(target=_hand_back, name="stopping", daemon=True)
        stopping.start()
        stopping.join(STOP_SECONDS)


@contextmanager
def running_beat() -> Iterator[threading.Thread]:
    """Celery's own beat goes by the wall clock, and stops for as long as that is put back."""
    was_up = True

    def beat() -> None:
        nonlocal was_up
        try:
            with app.producer_or_acquire() as producer:
                waiting = producer.channel.queue_declare(QUEUE).message_count
                if waiting < MOST_MESSAGES_WAITING:
                    app.send_task(RUN_JOBS, producer=producer, retry=False)
            was_up = True
        except Exception as error:  # Each broker has errors of its own.
            if was_up:
                log.warning("Redis is not answering (%s), so background work waits.", type(error).__name__)
            was_up = False

    with _repeating("beat", BEAT_SECONDS, beat) as thread:
        yield thread


@contextmanager
def embedded_workers() -> Iterator[None]:
    with running_worker(), running_beat():
        yield


def _renew_leases() -> None:
    close_old_connections()
    _runner.renew_leases()


def _hand_back() -> None:
    deadline = time.monotonic() + STOP_SECONDS / 2
    for _ in range(THREADS):
        _free_threads.acquire(timeout=max(0, deadline - time.monotonic()))
    _runner.hand_back()


@contextmanager
def _repeating(name: str, seconds: float, action: Callable[[], None]) -> Iterator[threading.Thread]:
    ended = threading.Event()

    def repeat() -> None:
        while not ended.is_set():
            try:
                action()
            except Exception:
                log.exception("The %s thread failed, and goes on.", name)
            ended.wait(seconds)

    thread = threading.Thread(target=repeat, name=name, daemon=True)
    thread.start()
    try:
        yield thread
    finally:
        ended.set()
