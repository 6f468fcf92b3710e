"""Shows the index catching up, and does the work itself when no server is there to."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from governance.actions import erasures, jobs
from governance.errors import Unavailable
from kbportal.jobs import KINDS
from kbportal.runner import Runner
from retrieval.index import checks, chroma, indexing, state

POLL_SECONDS = 0.1
STALLED_SECONDS = 120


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
    """Does the index's jobs while the block runs, and afterwards waits until none is left."""
    runner = Runner({kind: KINDS[kind] for kind in (state.JOB, *erasures.WORK)})
    with ThreadPoolExecutor(1) as threads:
        try:
            if _may_index():
                threads.submit(_keep_running, runner)
            yield
            _watch(bars)
        finally:
            runner.stopping.set()


def wait_for_index() -> None:
    with progress_bars() as bars, indexing_alongside(bars):
        pass


def _may_index() -> bool:
    try:
        chroma.take_folder()
    except chroma.HeldElsewhere:
        return False
    if not settings.CHROMA_URL:
        jobs.release()
    list(checks.quick_check())
    return True


def _keep_running(runner: Runner) -> None:
    try:
        while not runner.stopping.wait(POLL_SECONDS):
            runner.run()
    finally:
        runner.hand_back()
        connection.close()


def _watch(bars: Progress) -> None:
    total = left = indexing.backlog()
    bar, moved_at = bars.add_task("Indexing", total=total), time.monotonic()
    while left:
        time.sleep(POLL_SECONDS)
        before, left = left, indexing.backlog()
        total = max(total, left)
        bars.update(bar, total=total, completed=total - left)
        if left != before:
            moved_at = time.monotonic()
        elif time.monotonic() - moved_at > STALLED_SECONDS:
            raise Unavailable(
                f"Everything is stored, but indexing has stalled with {left:,} to go. See /healthz."
            )
