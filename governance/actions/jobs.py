"""The queue of background work, with its leases and retries. `kbportal.runner` works through it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from governance.db.writing import insert_values, writing
from governance.errors import Unavailable
from governance.models import Job
from governance.models.spaces import new_stamp

LEASE = timedelta(seconds=30)
_IF_KNOWN = f"ON CONFLICT (kind, space_id) DO UPDATE SET queued = TRUE WHERE NOT {Job._meta.db_table}.queued"


def queue(kind: str, space_id: int = 0) -> None:
    """Call it in the transaction that causes the work."""
    columns = ("kind", "space_id", "queued", "worker", "failures")
    insert_values(Job, columns, [(kind, space_id, True, "", 0)], _IF_KNOWN)


def schedule(kinds: Collection[str]) -> None:
    """Gives periodic work that has never run a job."""
    known = Job.objects.filter(kind__in=kinds, space_id=0).values_list("kind", flat=True)
    if missing := set(kinds) - set(known):
        with writing():
            for kind in missing:
                queue(kind)


def due() -> QuerySet[Job]:
    now = timezone.now()
    # The margin allows for machines whose clocks differ a little.
    waited = Q(waits_until=None) | Q(waits_until__lte=now) | Q(waits_since__gt=now + LEASE)
    return Job.objects.filter(waited | Q(queued=True, worker="", failures=0))


def take(kind: str, space_id: int, worker: str) -> Job | None:
    with writing():
        job = due().filter(kind=kind, space_id=space_id).first()
        if job:
            Job.objects.filter(id=job.id).update(worker=worker, queued=False, **_wait(LEASE))
            job.worker = worker
        return job


def renew(ids: Collection[int], worker: str) -> set[int]:
    """Extends the leases of these jobs, and returns those that the worker still holds."""
    with writing():
        held = Job.objects.filter(id__in=ids, worker=worker)
        held.update(**_wait(LEASE))
        return set(held.values_list("id", flat=True))


def finish(job: Job, again_after: timedelta | None = None) -> None:
    with writing():
        if not again_after:
            _held(job).filter(queued=False).delete()
        _held(job).update(worker="", failures=0, **_wait(again_after or timedelta(0)))


def retry(job: Job, longest_pause: timedelta) -> None:
    pause = min(timedelta(seconds=2 ** min(job.failures, 16)), longest_pause)
    with writing():
        _held(job).update(worker="", failures=F("failures") + 1, **_wait(pause))


def release(worker: str | None = None) -> None:
    """Ends a worker's leases or, for a process that knows it is the only one, everybody's."""
    held = Job.objects.filter(worker=worker) if worker else Job.objects.exclude(worker="")
    if held.exists():
        with writing():
            held.update(worker="", queued=True, waits_until=None)


@contextmanager
def doing_now(kind: str, space_id: int = 0) -> Iterator[None]:
    """For a request that does a queued job's work itself. If the block fails, the job stays for the workers."""
    job = take(kind, space_id, new_stamp())
    if not job:
        raise Unavailable("A worker is at it, or will be shortly.")
    try:
        yield
    except Exception:
        retry(job, LEASE)
        raise
    finish(job)


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(id=job.id, worker=job.worker)


def _wait(length: timedelta) -> dict[str, datetime]:
    now = timezone.now()
    return {"waits_since": now, "waits_until": now + length}
