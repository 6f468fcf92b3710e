"""Shows the index catching up, and does the work itself when no server is there to."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from governance.errors import Unavailable
from retrieval.index import chroma, generations, indexing

POLL_SECONDS = 0.1
STALLED_SECONDS = 120
# While one loop writes to Chroma and SQL, the other embeds.
LOOPS = 2


def progress_bars() -> Progress:
    console = Console(stderr=True)
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        disable=not console.is_terminal,
    )


@contextmanager
def indexing_alongside(bars: Progress) -> Iterator[None]:
    """Indexes what the block makes owed while it runs, and afterwards waits until nothing is."""
    finished = threading.Event()
    with ThreadPoolExecutor(LOOPS) as threads:
        try:
            loops = [threads.submit(_keep_paying, finished) for _ in range(LOOPS if _may_index() else 0)]
            yield
            _watch(bars, loops)
        finally:
            finished.set()


def _may_index() -> bool:
    try:
        chroma.client()
    except chroma.HeldElsewhere:
        return False
    if not settings.CHROMA_URL:
        indexing.release_leases()
    generations.audit()
    return True


def _keep_paying(finished: threading.Event) -> None:
    try:
        while not finished.is_set():
            if not indexing.index_batch():
                finished.wait(POLL_SECONDS)
    finally:
        connection.close()


def _watch(bars: Progress, loops: list[Future[None]]) -> None:
    total = left = indexing.backlog()
    bar, moved_at = bars.add_task("Indexing", total=total), time.monotonic()
    while left:
        time.sleep(POLL_SECONDS)
        for loop in (loop for loop in loops if loop.done()):
            loop.result()
        before, left = left, indexing.backlog()
        bars.update(bar, completed=max(0, total - left))
        if left != before:
            moved_at = time.monotonic()
        elif time.monotonic() - moved_at > STALLED_SECONDS:
            raise Unavailable(
                f"Everything is stored, but indexing has stalled with {left:,} claims to go. See /healthz."
            )
