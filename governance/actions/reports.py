"""Counting and verifying whole spaces, which workers do so that pages need not."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import islice

from django.db.models import F
from django.utils import timezone

from governance.actions import jobs
from governance.db.writing import writing
from governance.models import DailyFigures, HistoryCheck, Space
from governance.queries import figures, verification
from governance.rules.access import Caller

RECOUNT_AFTER = timedelta(hours=1)
RECHECK_AFTER = timedelta(days=1)
MAX_FAULTS_KEPT = 20


def record_figures() -> Iterator[None]:
    now = timezone.now()
    current = DailyFigures.objects.filter(
        day=now.date(), head_number=F("space__head_number"), counted_at__range=(now - RECOUNT_AFTER, now)
    )
    for space in list(Space.objects.exclude(id__in=current.values("space_id"))):
        counted = {"counted_at": now, "head_number": space.head_number, **figures.count(space.id, now)}
        with writing():
            DailyFigures.objects.update_or_create(space=space, day=now.date(), defaults=counted)
        yield


def ask_for_history_check(space: str, *, by: Caller) -> None:
    space_id = by.membership(space, "reviewer").space_id
    with writing():
        jobs.queue(HistoryCheck.JOB, space_id)


def queue_history_checks() -> None:
    """For each space that has gone a day unchecked."""
    now = timezone.now()
    recent = HistoryCheck.objects.filter(checked_at__range=(now - RECHECK_AFTER, now))
    with writing():
        for space in Space.objects.exclude(id__in=recent.values("space_id")):
            jobs.queue(HistoryCheck.JOB, space.id)


def check_history(space_id: int) -> None:
    events = Space.objects.get(id=space_id).head_number
    faults = list(islice(verification.faults(space_id), MAX_FAULTS_KEPT))
    with writing():
        result = {"checked_at": timezone.now(), "events": events, "faults": faults}
        HistoryCheck.objects.update_or_create(space_id=space_id, defaults=result)
