"""Runs jobs a step at a time, sharing the steps out evenly between kinds of work and, within a kind, spaces."""

import logging
import threading
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import count

from django.db import InterfaceError, OperationalError
from django.utils import timezone

from governance.actions import jobs
from governance.errors import Unavailable
from governance.models import Job
from governance.models.spaces import new_stamp

log = logging.getLogger(__name__)

PAUSE_IN_AN_OUTAGE = timedelta(seconds=5)
PAUSE_AFTER_A_CRASH = timedelta(minutes=10)
OUTAGES = (Unavailable, OperationalError, InterfaceError)


@dataclass(frozen=True)
class Kind:
    # Takes the job's space, if it has one. Long work is a generator that yields between short steps, holding no
    # cursor or transaction. It may be cut off anywhere and started again. `Unavailable` means "try again soon".
    work: Callable[..., object]
    every: timedelta | None = None


@dataclass
class _Started:
    job: Job
    steps: Generator[object, None, None]


def _log_crash(kind: str) -> None:
    log.exception("The job %s failed, and will be tried again.", kind)


class Runner:
    """Any number of threads may call `run`. A process takes one step of a kind at a time, so none can hog them."""

    def __init__(self, kinds: Mapping[str, Kind], on_crash: Callable[[str], None] = _log_crash) -> None:
        self.stopping = threading.Event()
        self._kinds, self._on_crash = kinds, on_crash
        self._name = new_stamp()
        self._guard = threading.Lock()
        self._busy: set[str] = set()
        self._started: dict[tuple[str, int], _Started] = {}
        self._renewed_at = timezone.now()
        self._clock = count(1)
        self._last_step: dict[str | tuple[str, int], int] = {}

    def run(self) -> None:
        """Returns when nothing is due that this thread could work on."""
        with suppress(*OUTAGES):
            jobs.schedule([name for name, kind in self._kinds.items() if kind.every])
            while not self.stopping.is_set() and self.step():
                self.renew_leases()

    def step(self) -> bool:
        due = list(jobs.due().filter(kind__in=self._kinds).values_list("kind", "space_id"))
        with self._guard:
            choices = [key for key in (*self._started, *due) if key[0] not in self._busy]
            if not choices:
                return False
            key = min(choices, key=lambda key: (self._last_step.get(key[0], 0), self._last_step.get(key, 0)))
            self._last_step[key[0]] = self._last_step[key] = next(self._clock)
            self._busy.add(key[0])
        try:
            self._advance(*key)
        finally:
            with self._guard:
                self._busy.remove(key[0])
        return True

    def renew_leases(self) -> None:
        """`run` does this between steps. Call it from another thread too, if one step can outlast a lease."""
        with self._guard:
            if abs(timezone.now() - self._renewed_at) < jobs.LEASE / 5:
                return
            self._renewed_at = timezone.now()
            started = dict(self._started)
        with suppress(*OUTAGES):
            held = jobs.renew([each.job.id for each in started.values()], self._name) if started else set()
            with self._guard:
                for key, each in started.items():
                    # Another worker took it over, as when this one was paused or the clock jumped ahead.
                    if each.job.id not in held and self._started.get(key) is each:
                        del self._started[key]

    def hand_back(self) -> None:
        """After `stopping` is set: lets other workers, or the next start, go on at once."""
        with self._guard:
            idle = [each for (kind, _), each in self._started.items() if kind not in self._busy]
        with suppress(*OUTAGES):
            for each in idle:
                each.steps.close()
            jobs.release(self._name)

    def _advance(self, name: str, space_id: int) -> None:
        key, kind = (name, space_id), self._kinds[name]
        if not (started := self._started.get(key)):
            if not (job := jobs.take(name, space_id, self._name)):
                return
            with self._guard:
                started = self._started[key] = _Started(job, _steps(kind, space_id))
        try:
            next(started.steps)
        except Exception as end:
            with self._guard:
                self._started.pop(key, None)
            if isinstance(end, StopIteration):
                jobs.finish(started.job, kind.every)
            elif isinstance(end, OUTAGES):
                jobs.retry(started.job, PAUSE_IN_AN_OUTAGE)
            else:
                self._on_crash(name)
                jobs.retry(started.job, PAUSE_AFTER_A_CRASH)


def _steps(kind: Kind, space_id: int) -> Generator[object, None, None]:
    result = kind.work(space_id) if space_id else kind.work()
    if isinstance(result, Iterator):
        yield from result
